"""Integer operations on known bits. Operands that would give poison or undefined behaviour are left out."""

from collections.abc import Callable
from functools import reduce

from wavelens.analysis.values.bits import KnownBits

Binary = Callable[[KnownBits, KnownBits], KnownBits]
_MOST_SHIFTS_TRIED = 128


def add(a: KnownBits, b: KnownBits, carry: int = 0) -> KnownBits:
    # Carries only grow with the operands, so one that is the same in the least and greatest sum is known.
    least, greatest = a.min + b.min + carry, a.max + b.max + carry
    known = a.known & b.known & ~((least ^ a.min ^ b.min) ^ (greatest ^ a.max ^ b.max))
    return KnownBits(a.width, ~least & known, least & known)


def subtract(a: KnownBits, b: KnownBits) -> KnownBits:
    return add(a, b.inverted(), 1)


def multiply(a: KnownBits, b: KnownBits) -> KnownBits:
    low = min(a.trailing_known + b.trailing_zeros, b.trailing_known + a.trailing_zeros)
    return _low_bits(KnownBits.exactly(a.width, a.min * b.min), low).both(
        KnownBits.between(a.width, a.min * b.min, a.max * b.max)
    )


def divide(a: KnownBits, b: KnownBits) -> KnownBits:
    if b.constant and b.constant.bit_count() == 1:
        return _logical_right(a, b.trailing_zeros)
    return KnownBits.between(a.width, a.min // max(b.max, 1), a.max // max(b.min, 1))


def remainder(a: KnownBits, b: KnownBits) -> KnownBits:
    if a.constant is not None and b.constant:
        return KnownBits.exactly(a.width, a.constant % b.constant)
    return _low_bits(a, b.trailing_zeros).both(KnownBits.between(a.width, 0, min(a.max, b.max - 1)))


def bitwise_and(a: KnownBits, b: KnownBits) -> KnownBits:
    return KnownBits(a.width, a.zeros | b.zeros, a.ones & b.ones)


def bitwise_or(a: KnownBits, b: KnownBits) -> KnownBits:
    return KnownBits(a.width, a.zeros & b.zeros, a.ones | b.ones)


def bitwise_xor(a: KnownBits, b: KnownBits) -> KnownBits:
    known, bits = a.known & b.known, a.ones ^ b.ones
    return KnownBits(a.width, ~bits & known, bits & known)


def unsigned_min(a: KnownBits, b: KnownBits) -> KnownBits:
    return a.either(b).both(KnownBits.between(a.width, min(a.min, b.min), min(a.max, b.max)))


def unsigned_max(a: KnownBits, b: KnownBits) -> KnownBits:
    return unsigned_min(a.inverted(), b.inverted()).inverted()


def zero_extend(a: KnownBits, width: int) -> KnownBits:
    """Truncates if `width` is the smaller."""
    mask = (1 << width) - 1
    return KnownBits(width, (a.zeros | ~a.mask) & mask, a.ones & mask)


def sign_extend(a: KnownBits, width: int) -> KnownBits:
    mask = (1 << width) - 1
    zeros, ones = (bits | -(bits >> a.width - 1) << a.width for bits in (a.zeros, a.ones))
    return KnownBits(width, zeros & mask, ones & mask)


def compare(predicate: str, a: KnownBits, b: KnownBits) -> KnownBits:
    if predicate in ("eq", "ne"):
        holds, fails = a.constant is not None and a == b, bool(a.zeros & b.ones or a.ones & b.zeros)
    else:
        if predicate[0] == "s":
            a, b = _flip_sign(a), _flip_sign(b)
        if predicate[1:] in ("gt", "le"):
            a, b = b, a
        holds, fails = a.max < b.min, a.min >= b.max
    result = KnownBits(1, int(fails), int(holds))
    return result.inverted() if predicate[-1] == "e" else result


def _low_bits(a: KnownBits, count: int) -> KnownBits:
    mask = (1 << count) - 1
    return KnownBits(a.width, a.zeros & mask, a.ones & mask)


def _flip_sign(a: KnownBits) -> KnownBits:
    """Turns the signed order into the unsigned one, and back."""
    return bitwise_xor(a, KnownBits.exactly(a.width, 1 << a.width - 1))


def _left(a: KnownBits, count: int) -> KnownBits:
    return KnownBits(a.width, ((a.zeros + 1 << count) - 1) & a.mask, a.ones << count & a.mask)


def _logical_right(a: KnownBits, count: int) -> KnownBits:
    return KnownBits(a.width, (a.zeros | ~a.mask) >> count & a.mask, a.ones >> count)


def _arithmetic_right(a: KnownBits, count: int) -> KnownBits:
    return sign_extend(KnownBits(a.width - count, a.zeros >> count, a.ones >> count), a.width)


def _by_any_amount(shift: Callable[[KnownBits, int], KnownBits]) -> Binary:
    def apply(a: KnownBits, amount: KnownBits) -> KnownBits:
        counts = range(amount.min, min(amount.max + 1, a.width))
        if not counts or len(counts) > _MOST_SHIFTS_TRIED:
            return KnownBits(a.width)
        return reduce(KnownBits.either, (shift(a, count) for count in counts if amount.allows(count)))

    return apply


def _if_non_negative(unsigned: Binary) -> Binary:
    return lambda a, b: unsigned(a, b) if a.is_non_negative and b.is_non_negative else KnownBits(a.width)


def _in_signed_order(unsigned: Binary) -> Binary:
    return lambda a, b: _flip_sign(unsigned(_flip_sign(a), _flip_sign(b)))


OPERATORS: dict[str, Binary] = {
    "add": add,
    "sub": subtract,
    "mul": multiply,
    "udiv": divide,
    "urem": remainder,
    "sdiv": _if_non_negative(divide),
    "srem": _if_non_negative(remainder),
    "and": bitwise_and,
    "or": bitwise_or,
    "xor": bitwise_xor,
    "shl": _by_any_amount(_left),
    "lshr": _by_any_amount(_logical_right),
    "ashr": _by_any_amount(_arithmetic_right),
}
EXTREMES: dict[str, Binary] = {
    "umin": unsigned_min,
    "umax": unsigned_max,
    "smin": _in_signed_order(unsigned_min),
    "smax": _in_signed_order(unsigned_max),
}
