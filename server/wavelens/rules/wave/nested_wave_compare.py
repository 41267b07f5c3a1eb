from wavelens.analysis.facts import Facts
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call, Operand
from wavelens.rewrite.rewriter import Rewriter, Source, typed
from wavelens.rules.rule import Finding, combine
from wavelens.rules.wave.support.comparisons import code_of
from wavelens.rules.wave.support.extended_conditions import condition_test, inner_comparison
from wavelens.syntax import types

_COMPARABLE_WIDTHS = (16, 32, 64)


@combine("icmp")
def nested_wave_compare(call: Call, facts: Facts) -> Finding | None:
    """A wave-wide `icmp` tests the extended result of an ordinary comparison.

    A comparison already yields a lane mask, so extending it to an integer and comparing again makes the
    same mask the long way. The intrinsic takes over the inner operands and predicate, negated if the test
    was for false. Integers are widened to 16, 32 or 64 bits, with their sign if the predicate is signed.

    GPUs: all. The rule does not need the GPU to be known.

    Not when: the inner operands are pointers, `i1`, `bfloat`, or wider than 64 bits; or the predicate is
    `true` or `false`, which the backend cannot compile in the intrinsic.

    Before:
        define i64 @below(float %x, float %y) {
          %below = fcmp olt float %x, %y
          %flag = zext i1 %below to i32
          %mask = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %flag, i32 0, i32 33)
          ret i64 %mask
        }

    After:
        define i64 @below(float %x, float %y) {
          %mask = call i64 @llvm.amdgcn.fcmp.i64.f32(float %x, float %y, i32 4)
          ret i64 %mask
        }
    """
    test = condition_test(call)
    found = inner_comparison(test) if test else None
    if found is None:
        return None
    inner, predicate = found
    rewrite = Rewriter(facts)
    operands = [
        _widened(rewrite, call, stem, operand, is_signed=predicate.startswith("s"))
        for stem, operand in zip(("left", "right"), inner.operands, strict=True)
    ]
    rewrite.change_call(call, inner.opcode, [*operands, code_of(inner.opcode, predicate)])
    return Finding(
        call,
        f"this only collects the outcome of the comparison `{inner.text}`",
        rewrite.fix(f"Compare the operands of {inner.text} directly"),
    )


def _widened(rewrite: Rewriter, call: Call, stem: str, operand: Operand, is_signed: bool) -> Source:
    value, type = operand.value, operand.type
    if not isinstance(type, types.IntType) or type.bits in _COMPARABLE_WIDTHS:
        return operand
    wide = types.integer(next(width for width in _COMPARABLE_WIDTHS if width > type.bits))
    if isinstance(value, IntConstant):
        return IntConstant(wide, value.signed if is_signed else value.value)
    return rewrite.insert(call, stem, wide, f"{'sext' if is_signed else 'zext'} {typed(operand)} to {wide}")
