"""LLVM's integer instructions and intrinsics, each written once for Python ints and for arrays.

A formula takes a `Width` and unsigned operands. Where the result is poison it still gives some number.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from wavelens.semantics.width import Bits, Truth, Width

Formula = Callable[..., Any]


def _amount(width: Width, amount: Bits) -> Bits:
    """Keeps a shift that is poison anyway from building a huge number."""
    return amount % width.bits


def _shift_left(width: Width, value: Bits, amount: Bits) -> Bits:
    return width.wrap(value << _amount(width, amount))


def _shift_right(width: Width, value: Bits, amount: Bits) -> Bits:
    return value >> _amount(width, amount)


def shift_right_signed(width: Width, value: Bits, amount: Bits) -> Bits:
    return width.unsigned(width.signed(value) >> width.signed(_amount(width, amount)))


def is_negative(width: Width, value: Bits) -> Truth:
    return value >= width.sign_bit


def _negated_if(width: Width, condition: Truth, value: Bits) -> Bits:
    return width.choose(condition, width.wrap(0 - value), value)


def _magnitude(width: Width, value: Bits) -> Bits:
    return _negated_if(width, is_negative(width, value), value)


def _divisor(width: Width, value: Bits) -> Bits:
    return width.choose(value == 0, 1, value)


def _signed_quotient(width: Width, a: Bits, b: Bits) -> Bits:
    """Rounded towards zero, unlike Python's."""
    quotient = _magnitude(width, a) // _divisor(width, _magnitude(width, b))
    return _negated_if(width, is_negative(width, a ^ b), quotient)


def _signed_remainder(width: Width, a: Bits, b: Bits) -> Bits:
    remainder = _magnitude(width, a) % _divisor(width, _magnitude(width, b))
    return _negated_if(width, is_negative(width, a), remainder)


def leading_zeros(width: Width, value: Bits) -> Bits:
    """Copies the highest set bit into all below it, and counts what is left."""
    step = 1
    while step < width.bits:
        value = value | value >> step
        step *= 2
    return width.count_ones(value ^ width.mask)


def trailing_zeros(width: Width, value: Bits) -> Bits:
    return width.count_ones(width.wrap(value - 1) & (value ^ width.mask))


def _reversed(width: Width, value: Bits, unit: int) -> Bits:
    """With its fields of `unit` bits in the opposite order."""
    result = value & 0
    for start in range(0, width.bits, unit):
        field = (value >> start) & ((1 << unit) - 1)
        result = result | field << (width.bits - unit - start)
    return result


def _funnel_left(width: Width, high: Bits, low: Bits, amount: Bits) -> Bits:
    amount = amount % width.bits
    # Two shifts, since one by the whole width is not defined for arrays.
    return width.wrap(high << amount) | (low >> 1) >> (width.bits - 1 - amount)


def funnel_right(width: Width, high: Bits, low: Bits, amount: Bits) -> Bits:
    amount = amount % width.bits
    return width.wrap((high << 1) << (width.bits - 1 - amount)) | low >> amount


def _signed_sum_overflows(width: Width, a: Bits, b: Bits) -> Truth:
    total = width.wrap(a + b)
    return is_negative(width, (a ^ total) & (b ^ total))


def _signed_difference_overflows(width: Width, a: Bits, b: Bits) -> Truth:
    return is_negative(width, (a ^ b) & (a ^ width.wrap(a - b)))


def _signed_product_overflows(width: Width, a: Bits, b: Bits) -> Truth:
    product = width.exact_signed(a) * width.exact_signed(b)
    return (product < -width.sign_bit) | (product >= width.sign_bit)


UNSIGNED_OVERFLOWS: dict[str, Formula] = {
    "add": lambda width, a, b: width.wrap(a + b) < a,
    "sub": lambda width, a, b: a < b,
    "mul": lambda width, a, b: width.exact(a) * width.exact(b) > width.mask,
    "shl": lambda width, a, b: _shift_right(width, _shift_left(width, a, b), b) != a,
}
SIGNED_OVERFLOWS: dict[str, Formula] = {
    "add": _signed_sum_overflows,
    "sub": _signed_difference_overflows,
    "mul": _signed_product_overflows,
    "shl": lambda width, a, b: shift_right_signed(width, _shift_left(width, a, b), b) != a,
}


def _saturating(opcode: str, is_signed: bool) -> Formula:
    def formula(width: Width, a: Bits, b: Bits) -> Bits:
        wrapped = OPERATIONS[opcode](width, a, b)
        if is_signed:
            limit = width.choose(is_negative(width, a), width.sign_bit, width.sign_bit - 1)
            return width.choose(SIGNED_OVERFLOWS[opcode](width, a, b), limit, wrapped)
        limit = 0 if opcode == "sub" else width.mask
        return width.choose(UNSIGNED_OVERFLOWS[opcode](width, a, b), limit, wrapped)

    return formula


def _unsigned_test(test: Callable[[Any, Any], Truth]) -> Formula:
    return lambda width, a, b: test(a, b)


def _signed_test(test: Callable[[Any, Any], Truth]) -> Formula:
    return lambda width, a, b: test(width.signed(a), width.signed(b))


_ORDERINGS = {"gt": operator.gt, "ge": operator.ge, "lt": operator.lt, "le": operator.le}
COMPARISONS: dict[str, Formula] = {
    "eq": _unsigned_test(operator.eq),
    "ne": _unsigned_test(operator.ne),
    **{f"u{name}": _unsigned_test(test) for name, test in _ORDERINGS.items()},
    **{f"s{name}": _signed_test(test) for name, test in _ORDERINGS.items()},
}
"""The predicates of `icmp`, in the order of LLVM's numbers for them."""

OPERATIONS: dict[str, Formula] = {
    "add": lambda width, a, b: width.wrap(a + b),
    "sub": lambda width, a, b: width.wrap(a - b),
    "mul": lambda width, a, b: width.wrap(a * b),
    "and": lambda width, a, b: a & b,
    "or": lambda width, a, b: a | b,
    "xor": lambda width, a, b: a ^ b,
    "shl": _shift_left,
    "lshr": _shift_right,
    "ashr": shift_right_signed,
    "udiv": lambda width, a, b: a // _divisor(width, b),
    "urem": lambda width, a, b: a % _divisor(width, b),
    "sdiv": _signed_quotient,
    "srem": _signed_remainder,
    "llvm.umin": lambda width, a, b: width.choose(a < b, a, b),
    "llvm.umax": lambda width, a, b: width.choose(a < b, b, a),
    "llvm.smin": lambda width, a, b: width.choose(width.signed(a) < width.signed(b), a, b),
    "llvm.smax": lambda width, a, b: width.choose(width.signed(a) < width.signed(b), b, a),
    "llvm.abs": lambda width, a, _: _magnitude(width, a),
    "llvm.uadd.sat": _saturating("add", is_signed=False),
    "llvm.usub.sat": _saturating("sub", is_signed=False),
    "llvm.ushl.sat": _saturating("shl", is_signed=False),
    "llvm.sadd.sat": _saturating("add", is_signed=True),
    "llvm.ssub.sat": _saturating("sub", is_signed=True),
    "llvm.sshl.sat": _saturating("shl", is_signed=True),
    "llvm.ctpop": lambda width, a: width.count_ones(a),
    "llvm.ctlz": lambda width, a, _: leading_zeros(width, a),
    "llvm.cttz": lambda width, a, _: trailing_zeros(width, a),
    "llvm.bitreverse": lambda width, a: _reversed(width, a, 1),
    "llvm.bswap": lambda width, a: _reversed(width, a, 8),
    "llvm.fshl": _funnel_left,
    "llvm.fshr": funnel_right,
}
"""Those whose result is as wide as their first operand."""


def _shifts_too_far(width: Width, _: Bits, amount: Bits) -> Truth:
    return amount >= width.bits


def _is_flagged_zero(_: Width, value: Bits, zero_is_poison: Bits) -> Truth:
    return (value == 0) & (zero_is_poison != 0)


def _shifts_out_ones(width: Width, value: Bits, amount: Bits) -> Truth:
    return _shift_left(width, _shift_right(width, value, amount), amount) != value


_ALWAYS_POISON_IF: dict[str, Formula] = {
    **dict.fromkeys(("shl", "lshr", "ashr", "llvm.ushl.sat", "llvm.sshl.sat"), _shifts_too_far),
    "llvm.ctlz": _is_flagged_zero,
    "llvm.cttz": _is_flagged_zero,
    "llvm.abs": lambda width, a, lowest_is_poison: (a == width.sign_bit) & (lowest_is_poison != 0),
}
_POISON_BY_FLAG: dict[str, dict[str, Formula]] = {
    "nuw": UNSIGNED_OVERFLOWS,
    "nsw": SIGNED_OVERFLOWS,
    "disjoint": {"or": lambda width, a, b: a & b != 0},
    "exact": {
        "lshr": _shifts_out_ones,
        "ashr": _shifts_out_ones,
        "udiv": lambda width, a, b: a % _divisor(width, b) != 0,
        "sdiv": lambda width, a, b: _signed_remainder(width, a, b) != 0,
    },
    "samesign": dict.fromkeys(COMPARISONS, lambda width, a, b: is_negative(width, a ^ b)),
    "nneg": dict.fromkeys(("zext", "uitofp"), is_negative),
}


def poison_conditions(name: str, flags: Iterable[str] = ()) -> list[Formula]:
    """The result is poison if any of these holds of the operands."""
    conditions = [_POISON_BY_FLAG.get(flag, {}).get(name) for flag in flags]
    return [each for each in (_ALWAYS_POISON_IF.get(name), *conditions) if each]


def division_is_undefined(opcode: str, width: Width, a: Bits, b: Bits) -> Truth:
    if opcode in ("udiv", "urem"):
        return b == 0
    return (b == 0) | ((a == width.sign_bit) & (b == width.mask))


def truncation_is_poison(flag: str, source: Width, result: Width, value: Bits) -> Truth:
    """Whether `trunc nuw` or `trunc nsw` changes the number."""
    if flag == "nuw":
        return value > result.mask
    return (source.signed(value) < -result.sign_bit) | (source.signed(value) >= result.sign_bit)
