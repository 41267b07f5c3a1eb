from wavelens.analysis.facts import Facts
from wavelens.analysis.float_modes import (
    DENORMAL_DIFFERS,
    extension_may_flush,
    is_strict,
    may_be_flushed,
)
from wavelens.ir.constants import Constant, FloatConstant, Poison, Undef
from wavelens.ir.floats import HALF, Rounding
from wavelens.ir.instructions import Call
from wavelens.ir.values import Value
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.narrow_values import extended_16_bits
from wavelens.rules.shared.replacing import replaced
from wavelens.rules.shared.vector_building import constant_part, insertion_text
from wavelens.syntax import types


@combine("cvt.pkrtz")
def packing_of_halves(call: Call, facts: Facts) -> Finding | None:
    """`cvt.pkrtz` converts two values whose halves are already known.

    A float that was extended from half converts back exactly, and a constant can be rounded toward zero
    here. What is left is to put the two halves in a vector. `undef` and `poison` stay what they are.

    The fix is unsafe if the function may flush denormal halves: the extension would turn one into zero.

    GPUs: all.

    Not when: either operand is any other float, the call is `strictfp`, or a constant becomes a denormal
    that the function may flush.

    Before:
        define <2 x half> @pair(half %x) {
          %wide = fpext half %x to float
          %r = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %wide, float 1.0)
          ret <2 x half> %r
        }

    After:
        define <2 x half> @pair(half %x) {
          %r = insertelement <2 x half> <half poison, half 1.000000e+00>, half %x, i64 0
          ret <2 x half> %r
        }
    """
    halves = [half for each in call.arguments if (half := _as_half(each.value, facts))]
    if len(halves) < 2 or is_strict(call):
        return None
    vector = constant_part(halves)
    variables = [(at, each) for at, each in enumerate(halves) if not isinstance(each, Constant)]
    if not variables:
        return replaced(call, facts, vector, "both halves are constant")
    rewrite = Rewriter(facts)
    for variable in variables:
        position, half = variable
        insertion = insertion_text(vector, half, position)
        if variable is variables[-1]:
            rewrite.redefine(call, insertion)
        else:
            vector = rewrite.insert(call, "low", call.type, insertion)
    flushes = any(extension_may_flush(facts, each.value) for each in call.arguments)
    fix = rewrite.fix("Build the vector directly", DENORMAL_DIFFERS if flushes else None)
    return Finding(call, "both halves are known without converting", fix)


def _as_half(value: Value, facts: Facts) -> Value | None:
    if isinstance(value, Poison | Undef):
        return type(value)(types.HALF)
    if isinstance(value, FloatConstant):
        bits = value.value.converted(HALF, Rounding.TOWARD_ZERO)
        return None if may_be_flushed(facts, bits) else FloatConstant(types.HALF, bits)
    return extended_16_bits(value)
