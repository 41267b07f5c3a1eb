from wavelens.analysis.facts import Facts
from wavelens.ir.constants import FloatConstant
from wavelens.ir.floats import FloatBits
from wavelens.ir.instructions import Call, Operand
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.math.support.generic_names import generic_name
from wavelens.rules.math.support.median import is_open_to_rewrites, reduction_of, risk_of
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.replacing import replaced


@combine("fmed3")
def reducible_fmed3(call: Call, facts: Facts) -> Finding | None:
    """A median of three has an operand that is NaN, infinite or `undef`, or has only constants.

    Three numbers give their median, with -0.0 below +0.0. If any operand is a NaN, the hardware computes
    `min(min(x, y), z)` instead, and `undef` is free to be one. With `a` and `b` for the other operands:

    | Operand | IEEE mode on | IEEE mode off |
    |---|---|---|
    | quiet NaN or `undef` | `minnum(a, b)` | `minimumnum(a, b)` |
    | signalling NaN, first or second | the third operand | `minimumnum(a, b)` |
    | signalling NaN, third | that NaN, quieted | `minimumnum(a, b)` |
    | +infinity | `maxnum(a, b)` | `maximumnum(a, b)` |
    | -infinity | `minnum(a, b)` | `minimumnum(a, b)` |

    The `minnum` of the first row is unsafe if `a` or `b` may be a signalling NaN at run time: `minnum` is
    free to take it for a quiet one, and in IEEE mode `fmed3` does not. The result of arithmetic never is
    one, nor a value under `nnan` or `nofpclass(snan)`. Where denormals may be flushed, the third operand
    is unsafe too, and so are the minima and maxima unless the GPU is known to be gfx9 or later.

    GPUs: all. `"amdgpu-ieee"` sets the mode, which by default is off in shaders only. From gfx12 the
    instruction prefers a number to any NaN, so the NaN rows are those of the last column.

    Not when: the call is `strictfp`; a NaN row needs a mode or a GPU that is unknown; or a denormal constant
    may be flushed. The infinity rows need `nnan` or operands that cannot be NaN. LLVM 22 is wrong in four
    ways: it does not ask for that, it takes the maximum for a NaN in third place with IEEE mode off, it
    confuses the two zeros among three constants, and it treats a signalling NaN apart on gfx12.

    Before:
        define float @at_most_one(float %x) {
          %r = call nnan float @llvm.amdgcn.fmed3.f32(float %x, float 1.0, float 0xFFF0000000000000)
          ret float %r
        }

    After:
        define float @at_most_one(float %x) {
          %r = call nnan float @llvm.minnum.f32(float %x, float 1.0)
          ret float %r
        }
    """
    reduction = reduction_of(call, facts) if is_open_to_rewrites(call) else None
    if reduction is None:
        return None
    if isinstance(reduction, FloatBits):
        return replaced(call, facts, FloatConstant(call.type, reduction), f"the result is always {reduction}")
    risk = risk_of(reduction, facts)
    if isinstance(reduction, Operand):
        message = "after a signalling NaN, the result is the third operand"
        return replaced(call, facts, reduction, message, risk)
    rewrite = Rewriter(facts)
    rewrite.change_call(call, generic_name(reduction.intrinsic, call.type), reduction.operands)
    extreme = "minimum" if reduction.intrinsic.startswith("min") else "maximum"
    message = f"one operand is not a finite number, so the result is the {extreme} of the other two"
    return Finding(call, message, rewrite.fix(f"Replace with llvm.{reduction.intrinsic}", risk))
