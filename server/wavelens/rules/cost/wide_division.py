from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.analysis.values.known_bits import KnownBitsAnalysis
from wavelens.ir.constants import Constant, IntConstant
from wavelens.ir.instructions import Instruction
from wavelens.ir.opcodes import DIVISIONS
from wavelens.ir.values import Value
from wavelens.rules.cost.support.reporting import and_the_rest, runs_optimised
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.shared.indexes import instructions_with
from wavelens.syntax import types


@function_check(Severity.INFO, needs=DIVISIONS)
def wide_division(facts: Facts) -> Iterator[Finding]:
    """A 64-bit division or remainder by a variable becomes more than a hundred instructions.

    The GPU has no integer division. llc builds one from a reciprocal, and for 64 bits that is several times
    as long as for 32. A `size_t` or `long` index is the usual cause. If the values fit, divide in `i32`.

    GPUs: all.

    Not when: the divisor is a constant, or a shift or choice of constants, which the optimiser simplifies;
    both operands are known to fit in 32 bits; or the function is `optnone`.

    Example:
        define amdgpu_kernel void @row(ptr addrspace(1) %p, i64 %index, i64 %width) {
          %row = udiv i64 %index, %width
          store i64 %row, ptr addrspace(1) %p
          ret void
        }
    """
    by_divisor: dict[Value, list[Instruction]] = {}
    for division in instructions_with(facts, *sorted(DIVISIONS)):
        if (
            division.type.scalar is types.I64
            and _is_expanded(division, facts)
            and runs_optimised(division, facts)
        ):
            by_divisor.setdefault(division.operands[1].value, []).append(division)
    for alike in by_divisor.values():
        first = min(alike, key=lambda each: each.index)
        message = (
            f"a 64-bit `{first.opcode}` by a variable becomes over 100 instructions{and_the_rest(alike)}"
        )
        yield Finding(first, f"{message}; if the values fit in 32 bits, divide in `i32`")


def _is_expanded(division: Instruction, facts: Facts) -> bool:
    dividend, divisor = (each.value for each in division.operands)
    if isinstance(divisor, Constant) or (
        isinstance(dividend, Constant) and not isinstance(dividend, IntConstant)
    ):
        return False
    if isinstance(divisor, Instruction) and divisor.opcode in ("shl", "select"):
        fixed = divisor.operands[:1] if divisor.opcode == "shl" else divisor.operands[1:]
        if all(isinstance(each.value, Constant) for each in fixed):
            return False
    return not (_fits_32_bits(dividend, facts) and _fits_32_bits(divisor, facts))


def _fits_32_bits(value: Value, facts: Facts) -> bool:
    if isinstance(value, IntConstant):
        return -(1 << 31) <= value.signed < 1 << 32
    if isinstance(value, Instruction) and value.opcode in ("sext", "zext", "ashr"):
        return True
    bits = facts.get(KnownBitsAnalysis).of(value)
    return bits is not None and bits.max < 1 << 32
