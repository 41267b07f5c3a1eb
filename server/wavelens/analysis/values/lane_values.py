"""Evaluates, for every lane, an integer that depends on nothing but the lane's number.

With `%lane = mbcnt.lo(-1, 0)` in wave32, `xor %lane, 1` is (1, 0, 3, 2, ..., 31, 30). The table holds in
every wave of every launch, so a fix may rest on it.
"""

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.analysis.facts import Facts
from wavelens.analysis.values.solver import Formula, Solver
from wavelens.caches import bounded_cache
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call, Instruction, Local
from wavelens.ir.values import Value
from wavelens.semantics.scalars import OPERAND_COUNTS, integer_function, mbcnt
from wavelens.syntax.types import IntType

Lanes = tuple[int, ...]
"""An unsigned value for each lane of the wave."""

_MAX_BITS = 128
_LANE_COUNTS = ("mbcnt.lo", "mbcnt.hi")
_OPERAND_COUNTS = {**OPERAND_COUNTS, **dict.fromkeys(_LANE_COUNTS, 2), "wavefrontsize": 0}
_NOT_FIXED: Lanes = ()


def lane_values(value: Value, facts: Facts) -> Lanes | None:
    """None if the wave size is unknown, or the value depends on anything else or is undefined in a lane."""
    return facts.get(_solver).of(value) or None if facts.target.wave_size else None


def _solver(facts: Facts) -> Solver[Lanes]:
    assert facts.target.wave_size
    return Solver(_Tables(facts.target.wave_size))


class _Tables:
    def __init__(self, wave_size: int) -> None:
        self._wave_size = wave_size

    def formula(self, value: Local) -> Formula[Lanes]:
        if not isinstance(value, Instruction) or not (operation := _operation_of(value)):
            return Formula((), lambda: _NOT_FIXED)
        if operation == "wavefrontsize":
            return Formula((), lambda: (self._wave_size,) * self._wave_size)
        result, operand = value.type, value.operands[1 if operation == "select" else 0].type
        if not (isinstance(result, IntType) and isinstance(operand, IntType)):
            return Formula((), lambda: _NOT_FIXED)

        def evaluate(*inputs: Lanes) -> Lanes:
            return _computed(operation, operand.bits, result.bits, *inputs) if all(inputs) else _NOT_FIXED

        return Formula([each.value for each in value.operands], evaluate)

    def of_constant(self, value: Value) -> Lanes:
        return (value.value,) * self._wave_size if isinstance(value, IntConstant) else _NOT_FIXED

    def unknown(self, value: Local) -> Lanes:
        return _NOT_FIXED

    def merge(self, first: Lanes, second: Lanes) -> Lanes:
        return first if first == second else _NOT_FIXED


@bounded_cache(4096)
def _computed(operation: str, operand_bits: int, result_bits: int, *operands: Lanes) -> Lanes:
    """Flags are ignored, since they only add poison."""
    if operation in _LANE_COUNTS:
        return tuple(mbcnt(operation, lane, *pair) for lane, pair in enumerate(zip(*operands, strict=True)))
    results = list(map(integer_function(operation, operand_bits, result_bits), *operands))
    return _NOT_FIXED if None in results else tuple(each or 0 for each in results)


def _operation_of(instruction: Instruction) -> str | None:
    if not isinstance(instruction.type, IntType) or instruction.type.bits > _MAX_BITS:
        return None
    name = instruction.predicate if instruction.opcode == "icmp" else instruction.opcode
    if isinstance(instruction, Call):
        name = called_intrinsic(instruction) or ""
    count = _OPERAND_COUNTS.get(name)
    return name if count is not None and len(instruction.operands) == count else None
