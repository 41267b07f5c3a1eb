"""Integer operations on a value for every lane at once. Flags are ignored: they only add poison."""

from wavelens.analysis.lanes.integers import OPERAND_COUNTS, operations
from wavelens.caches import bounded_cache
from wavelens.ir.opcodes import DIVISIONS, SHIFTS

Lanes = tuple[int, ...]
"""An unsigned value for each lane of the wave."""

_FIRST_LANE_COUNTED = {"mbcnt.lo": 0, "mbcnt.hi": 32}

OPERATIONS = {**OPERAND_COUNTS, **dict.fromkeys(_FIRST_LANE_COUNTED, 2), "freeze": 1}
"""Opcodes, `icmp` predicates and intrinsic names, each with its number of operands."""


@bounded_cache(4096)
def compute(operation: str, operand_bits: int, result_bits: int, *operands: Lanes) -> Lanes | None:
    """None if the result is undefined in some lane, or is not known for operands of that width."""
    if operation in SHIFTS and max(operands[1]) >= operand_bits:
        return None
    if operation == "ubfe" and operand_bits != 32:
        return None
    if operation in DIVISIONS and 0 in operands[1]:
        return None
    if operation in _FIRST_LANE_COUNTED:
        first = _FIRST_LANE_COUNTED[operation]
        results = [
            base + ((mask << first) % (1 << lane)).bit_count()
            for lane, (mask, base) in enumerate(zip(*operands, strict=True))
        ]
    elif operation == "freeze":
        results = list(operands[0])
    else:
        results = list(map(operations(operand_bits)[operation], *operands))
    mask = (1 << result_bits) - 1
    return tuple([each & mask for each in results])
