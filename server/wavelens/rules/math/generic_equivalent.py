from wavelens.amdgpu.calls import intrinsic_of
from wavelens.analysis.facts import Facts
from wavelens.analysis.float_modes import is_strict
from wavelens.ir.constants import IntConstant, Undef
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter, Source, typed
from wavelens.rules.math.support.generic_names import generic_name
from wavelens.rules.math.support.operands import is_beyond_folding
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.scalar_results import MAY_LEAVE_SCALARS, is_scalar
from wavelens.syntax import types

_ALL_CLASSES = 0x3FF
_FIRST_LLVM_WITH_IS_FPCLASS = 15


@combine("sqrt", "class")
def generic_equivalent(call: Call, facts: Facts) -> Finding | None:
    """An AMDGPU intrinsic does just what one of LLVM's own operations does.

    Every pass understands the generic form, and the back end picks the same instruction for it, or a
    cheaper one.

    | Call | Becomes |
    |---|---|
    | `sqrt` in half, which is correctly rounded | `llvm.sqrt` |
    | `class` with a constant mask | `llvm.is.fpclass`, without the ignored bits above the tenth |
    | `class` of `undef` with a variable mask | a test of whether the mask has any of its ten bits set |

    The last fix is unsafe unless the mask is in a scalar register, because llc folds that call away.

    GPUs: all.

    Not when: `sqrt` is `strictfp` or in a wider type, or `llvm-version` is 14, which lacks
    `llvm.is.fpclass`. For `class` of `undef`, LLVM 22 tests the ignored bits too.

    Before:
        define i1 @is_nan(float %x) {
          %r = call i1 @llvm.amdgcn.class.f32(float %x, i32 3)
          ret i1 %r
        }

    After:
        define i1 @is_nan(float %x) {
          %r = call i1 @llvm.is.fpclass.f32(float %x, i32 3)
          ret i1 %r
        }
    """
    if is_beyond_folding(call) or isinstance(call.arguments[-1].value, Undef):
        return None
    if intrinsic_of(call) == "class":
        return _generic_class_test(call, facts)
    if call.type is not types.HALF or is_strict(call):
        return None
    rewrite = Rewriter(facts)
    rewrite.change_call(call, generic_name("sqrt", call.type))
    return Finding(call, "in half, this is an ordinary square root", rewrite.fix("Replace with llvm.sqrt"))


def _generic_class_test(call: Call, facts: Facts) -> Finding | None:
    tested, mask = call.arguments
    if not isinstance(tested.type, types.FloatType):
        return None
    rewrite = Rewriter(facts)
    if isinstance(mask.value, IntConstant):
        if facts.llvm_version and facts.llvm_version < _FIRST_LLVM_WITH_IS_FPCLASS:
            return None
        kept = IntConstant(mask.type, mask.value.value & _ALL_CLASSES)
        arguments: list[Source] = [tested, mask if kept == mask.value else kept]
        rewrite.change_call(call, generic_name("is.fpclass", tested.type), arguments)
        return Finding(call, "the class mask is constant", rewrite.fix("Replace with llvm.is.fpclass"))
    if not isinstance(tested.value, Undef):
        return None
    classes = rewrite.insert(call, "classes", mask.type, f"and {typed(mask)}, {_ALL_CLASSES}")
    rewrite.redefine(call, f"icmp ne {typed(classes)}, 0")
    fix = rewrite.fix("Test the mask alone", None if is_scalar(mask, facts) else MAY_LEAVE_SCALARS)
    return Finding(call, "`undef` may be of any class in the mask", fix)
