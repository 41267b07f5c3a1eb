"""Integer operations on a value for every lane at once. Flags are ignored: they only add poison."""

import operator
from collections.abc import Callable

from wavelens.caches import bounded_cache
from wavelens.ir.opcodes import DIVISIONS, SHIFTS

Lanes = tuple[int, ...]
"""An unsigned value for each lane of the wave."""

_Operation = Callable[..., int]


def _quotient(dividend: int, divisor: int) -> int:
    """Rounded toward zero."""
    return abs(dividend) // abs(divisor) * (-1 if (dividend < 0) != (divisor < 0) else 1)


_ORDERS = {"gt": operator.gt, "ge": operator.ge, "lt": operator.lt, "le": operator.le}
_UNSIGNED: dict[str, _Operation] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "udiv": operator.floordiv,
    "urem": operator.mod,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": operator.lshift,
    "lshr": operator.rshift,
    "zext": int,
    "trunc": int,
    "freeze": int,
    "select": lambda condition, chosen, otherwise: chosen if condition else otherwise,
    "eq": operator.eq,
    "ne": operator.ne,
    "umin": min,
    "umax": max,
    **{f"u{name}": order for name, order in _ORDERS.items()},
}
_SIGNED: dict[str, _Operation] = {
    "sdiv": _quotient,
    "srem": lambda dividend, divisor: dividend - divisor * _quotient(dividend, divisor),
    "ashr": operator.rshift,
    "sext": int,
    "smin": min,
    "smax": max,
    **{f"s{name}": order for name, order in _ORDERS.items()},
}
_FIRST_LANE_COUNTED = {"mbcnt.lo": 0, "mbcnt.hi": 32}

OPERATIONS = frozenset({*_UNSIGNED, *_SIGNED, *_FIRST_LANE_COUNTED})
"""Opcodes, `icmp` predicates and intrinsic names."""


@bounded_cache(4096)
def compute(operation: str, operand_bits: int, result_bits: int, *operands: Lanes) -> Lanes | None:
    """None if the result is undefined in some lane."""
    if operation in SHIFTS and max(operands[1]) >= operand_bits:
        return None
    if operation in DIVISIONS and 0 in operands[1]:
        return None
    if operation in _FIRST_LANE_COUNTED:
        first = _FIRST_LANE_COUNTED[operation]
        results = [
            base + ((mask << first) % (1 << lane)).bit_count()
            for lane, (mask, base) in enumerate(zip(*operands, strict=True))
        ]
    elif operation in _SIGNED:
        sign = 1 << operand_bits - 1
        results = list(map(_SIGNED[operation], *([(x ^ sign) - sign for x in each] for each in operands)))
    else:
        results = list(map(_UNSIGNED[operation], *operands))
    mask = (1 << result_bits) - 1
    return tuple([each & mask for each in results])
