from wavelens.analysis.facts import Facts
from wavelens.analysis.float_modes import tells_nans_apart
from wavelens.analysis.values.float_classes import may_signal
from wavelens.ir.constants import Constant
from wavelens.ir.instructions import Call, Operand
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.math.support.median import is_open_to_rewrites, known_operands, reduction_of
from wavelens.rules.rule import Finding, combine


@combine("fmed3")
def fmed3_operand_order(call: Call, facts: Facts) -> Finding | None:
    """A median of three has a constant before a variable.

    LLVM puts the constants last, in their order, and its later patterns, such as the one for a clamp, expect
    them there. The median does not depend on the order, and nor does the minimum that a quiet NaN leads to.

    GPUs: all.

    Not when: the call is `strictfp`, has a constant NaN, or is one for `reducible-fmed3`. In IEEE mode
    before gfx12, a signalling NaN treats the third operand apart. So unless that is ruled out, or no operand
    can be such a NaN, only the first two are swapped. LLVM 22 moves the third too, which can change the
    result.

    Before:
        define float @clamp(float %x) {
          %r = call float @llvm.amdgcn.fmed3.f32(float 0.0, float %x, float 1.0)
          ret float %r
        }

    After:
        define float @clamp(float %x) {
          %r = call float @llvm.amdgcn.fmed3.f32(float %x, float 0.0, float 1.0)
          ret float %r
        }
    """
    operands = call.arguments
    ordered = sorted(operands, key=_is_constant)
    if ordered == operands or not is_open_to_rewrites(call) or reduction_of(call, facts):
        return None
    if any(each and each.is_nan for each in known_operands(call)):
        return None
    if tells_nans_apart(facts) is not False and may_signal(operands, facts):
        ordered = [*sorted(operands[:2], key=_is_constant), operands[2]]
    if ordered == operands:
        return None
    rewrite = Rewriter(facts)
    rewrite.change_call(call, "fmed3", ordered)
    return Finding(
        call, "a constant operand comes before a variable one", rewrite.fix("Move constants right")
    )


def _is_constant(operand: Operand) -> bool:
    return isinstance(operand.value, Constant)
