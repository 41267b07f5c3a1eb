from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.analysis.values.known_bits import KnownBitsAnalysis
from wavelens.ir.constants import Constant, IntConstant, Undefined, VectorConstant
from wavelens.ir.instructions import Instruction
from wavelens.ir.opcodes import DIVISIONS
from wavelens.ir.values import Value
from wavelens.rules.cost.support.reporting import and_the_rest, runs_optimised
from wavelens.rules.rule import Finding, Note, Severity, function_check
from wavelens.rules.shared.indexes import instructions_with
from wavelens.syntax import types

_EXTENSIONS = ("sext", "zext")
_ARITHMETIC = frozenset({"add", "sub", "mul", "shl", "or", "freeze", *DIVISIONS})
_MOST_STEPS = 64
_DEEPEST = 6
_MOST_NOTES = 12


@function_check(Severity.INFO, needs=DIVISIONS)
def wide_division(facts: Facts) -> Iterator[Finding]:
    """A 64-bit division or remainder by a variable becomes more than a hundred instructions.

    The GPU has no integer division. llc builds one from a reciprocal, and for 64 bits that is several times
    as long as for 32. A `size_t` or `long` index is the usual cause. If the values fit, divide in `i32`.
    llc tests for that at run time too, but both versions and the branch between them stay in the code.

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
    divisions = [
        each
        for each in instructions_with(facts, *sorted(DIVISIONS))
        if each.type.scalar is types.I64 and _is_expanded(each, facts) and runs_optimised(each, facts)
    ]
    for alike in _by_cause(divisions):
        first, widening = alike[0], _widening_behind(alike[0])
        message = (
            f"a 64-bit `{first.opcode}` by a variable becomes over 100 instructions{and_the_rest(alike)}"
        )
        notes = [Note(widening.span, "the dividend becomes 64 bits wide here")] if widening else []
        notes += (Note(each.span, "the same here") for each in alike[1 : 1 + _MOST_NOTES])
        yield Finding(first, f"{message}; if the values fit in 32 bits, divide in `i32`", notes=notes)


def _by_cause(divisions: list[Instruction]) -> list[list[Instruction]]:
    """Those that share a divisor, or whose dividends come from one widened value, have one cure."""
    groups: list[list[Instruction]] = []
    group_of: dict[Value, list[Instruction]] = {}
    for division in sorted(divisions, key=lambda each: each.index):
        causes = [each for each in (division.operands[1].value, _widening_behind(division)) if each]
        group = next((group_of[each] for each in causes if each in group_of), [])
        if not group:
            groups.append(group)
        group.append(division)
        group_of |= dict.fromkeys(causes, group)
    return groups


def _widening_behind(division: Instruction) -> Instruction | None:
    """The first extension that the dividend is worked out from."""
    pending = [division.local_operand(0)]
    for value in pending:
        if isinstance(value, Instruction) and value.opcode in _ARITHMETIC and len(pending) < _MOST_STEPS:
            pending += (each for each in value.inputs if each not in pending)
    found = (each for each in pending if isinstance(each, Instruction) and each.opcode in _EXTENSIONS)
    return min(found, key=lambda each: each.index, default=None)


def _is_expanded(division: Instruction, facts: Facts) -> bool:
    dividend, divisor = (each.value for each in division.operands)
    if isinstance(divisor, Constant) or (isinstance(dividend, Constant) and not _numbers_in(dividend)):
        return False
    if isinstance(divisor, Instruction) and divisor.opcode in ("shl", "select"):
        fixed = divisor.operands[:1] if divisor.opcode == "shl" else divisor.operands[1:]
        if all(isinstance(each.value, Constant) for each in fixed):
            return False
    return not (_fits_32_bits(dividend, facts) and _fits_32_bits(divisor, facts))


def _fits_32_bits(value: Value, facts: Facts, depth: int = 0) -> bool:
    """Known bits cover scalars alone, so the usual ways to make a vector narrow are spelled out."""
    if numbers := _numbers_in(value):
        return all(-(1 << 31) <= each < 1 << 32 for each in numbers)
    bits = facts.get(KnownBitsAnalysis).of(value)
    if bits is not None and bits.max < 1 << 32:
        return True
    if not isinstance(value, Instruction) or depth == _DEEPEST:
        return False
    operands = [each.value for each in value.operands]
    last = _numbers_in(operands[-1]) if operands else []
    if value.opcode in ("and", "urem") and last and all(0 <= each < 1 << 32 for each in last):
        return True
    if value.opcode in ("lshr", "ashr") and last and min(last) >= 32:
        return True
    if value.opcode in ("or", "xor", "select", "freeze", "insertelement", "shufflevector", "extractelement"):
        wide = (
            each for each in operands if each.type.scalar is types.I64 and not isinstance(each, Undefined)
        )
        return all(_fits_32_bits(each, facts, depth + 1) for each in wide)
    return value.opcode in _EXTENSIONS


def _numbers_in(value: Value) -> list[int]:
    """Empty unless it is an integer constant, or a vector of them."""
    elements = value.elements if isinstance(value, VectorConstant) else [value]
    numbers = [each.signed for each in elements if isinstance(each, IntConstant)]
    return numbers if len(numbers) == len(elements) else []
