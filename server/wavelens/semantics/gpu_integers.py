"""AMDGPU's intrinsics on the bits of integers, written like those in `integers`."""

from functools import partial
from typing import Any

from wavelens.semantics import integers
from wavelens.semantics.integers import Formula
from wavelens.semantics.width import Bits, Width

_BYTE = 0xFF
_QUAD = 0xF
_FIRST_SIGN_SELECTOR = 8
_ZERO_SELECTOR = 12


def _field(value: Bits, start: Bits, size: int) -> Bits:
    return (value >> start) & ((1 << size) - 1)


def _exact_field(width: Width, value: Bits, start: int, size: int, is_signed: bool) -> Any:
    field = width.exact_signed(_field(value, start, size))
    sign_bit = 1 << (size - 1)
    return (field ^ sign_bit) - sign_bit if is_signed else field


def _bit_field(width: Width, source: Bits, offset: Bits, size: Bits, *, is_signed: bool) -> Bits:
    """Offset and size count modulo the width. A field that would pass the top bit ends there."""
    offset, size = offset % width.bits, size % width.bits
    above = width.choose(offset + size < width.bits, width.bits - offset - size, 0)
    shift_right = integers.OPERATIONS["ashr" if is_signed else "lshr"]
    field = shift_right(width, integers.OPERATIONS["shl"](width, source, above), above + offset)
    return width.choose(size == 0, 0, field)


def _permuted_bytes(width: Width, high: Bits, low: Bits, selectors: Bits) -> Bits:
    """Each selector byte picks a source byte (0 to 7), an odd byte's sign (8 to 11), 0 (12) or 255."""

    def source_byte(index: Bits) -> Bits:
        return _field(width.choose(index % 8 < 4, low, high), index % 4 * 8, 8)

    result = 0
    for start in range(0, 32, 8):
        selector = _field(selectors, start, 8)
        sign = width.choose(source_byte(selector % 4 * 2 + 1) > 0x7F, _BYTE, 0)
        special = width.choose(
            selector < _ZERO_SELECTOR, sign, width.choose(selector > _ZERO_SELECTOR, _BYTE, 0)
        )
        result = (
            result | width.choose(selector < _FIRST_SIGN_SELECTOR, source_byte(selector), special) << start
        )
    return result


def _quad_mask(width: Width, lanes: Bits) -> Bits:
    """A bit for each group of four lanes, set if any of them is."""
    return sum(width.choose(_field(lanes, 4 * quad, 4) != 0, 1 << quad, 0) for quad in range(width.bits // 4))


def _whole_quads(width: Width, lanes: Bits) -> Bits:
    return sum(width.choose(_field(lanes, at, 4) != 0, _QUAD << at, 0) for at in range(0, width.bits, 4))


def _doubled_bits(width: Width, source: Bits) -> Bits:
    return sum(_field(source, bit, 1) * (0b11 << 2 * bit) for bit in range(width.bits // 2))


def _product_of_24_bits(width: Width, a: Bits, b: Bits, *, is_signed: bool, shift: int) -> Bits:
    product = _exact_field(width, a, 0, 24, is_signed) * _exact_field(width, b, 0, 24, is_signed)
    return width.unsigned(product >> shift)


def _leading_sign_bits(width: Width, value: Bits) -> Bits:
    """All ones if every bit is the same."""
    flipped = width.choose(integers.is_negative(width, value), value ^ width.mask, value)
    return width.choose(flipped == 0, width.mask, integers.leading_zeros(width, flipped))


def _sum_of_differences(
    width: Width, a: Bits, b: Bits, base: Bits, *, size: int, shift: int = 0, skips_zeros: bool = False
) -> Bits:
    total = 0
    for start in range(0, 32, size):
        first, second = _field(a, start, size), _field(b, start, size)
        difference = width.choose(first < second, second - first, first - second)
        total = total + (width.choose(second == 0, 0, difference) if skips_zeros else difference)
    return width.wrap((total << shift) + base)


def _byte_averages(_: Width, a: Bits, b: Bits, rounding: Bits) -> Bits:
    return sum(
        (_field(a, at, 8) + _field(b, at, 8) + _field(rounding, at, 1)) >> 1 << at for at in range(0, 32, 8)
    )


def _truth_table(width: Width, a: Bits, b: Bits, c: Bits, table: Bits) -> Bits:
    """Bit 4a + 2b + c of the table is the result for the bits a, b and c."""
    result = 0
    for row in range(8):
        matches = width.mask
        for value, weight in ((a, 4), (b, 2), (c, 1)):
            matches = matches & (value if row & weight else value ^ width.mask)
        result = result | width.choose(_field(table, row, 1) != 0, matches, 0)
    return result


def _dot_product(
    width: Width, a: Bits, b: Bits, base: Bits, clamps: Bits, *, size: int, signs: tuple[bool, bool, bool]
) -> Bits:
    """`signs` says whether each of the two factors, and the sum, is signed."""
    total = _exact_field(width, base, 0, 32, is_signed=False)
    if signs[2]:
        total = width.exact_signed(base)
    for at in range(0, 32, size):
        total = total + _exact_field(width, a, at, size, signs[0]) * _exact_field(
            width, b, at, size, signs[1]
        )
    return width.choose(clamps != 0, _saturated(width, total, 32, signs[2]), width.unsigned(total))


def _mixed_dot_product(
    width: Width, a_is_signed: Bits, a: Bits, b_is_signed: Bits, b: Bits, *rest: Bits, size: int
) -> Bits:
    def given(first: bool) -> Bits:
        signed, unsigned = (
            _dot_product(width, a, b, *rest, size=size, signs=(first, second, True))
            for second in (True, False)
        )
        return width.choose(b_is_signed != 0, signed, unsigned)

    return width.choose(a_is_signed != 0, given(True), given(False))


def _saturated(width: Width, number: Any, size: int, is_signed: bool) -> Bits:
    lowest = -(1 << (size - 1)) if is_signed else 0
    highest = lowest + (1 << size) - 1
    capped = width.choose(number > highest, highest, width.unsigned(number))
    return width.choose(number < lowest, lowest & width.mask, capped)


def _packed_halves(width: Width, low: Bits, high: Bits, *, is_signed: bool) -> Bits:
    exact = width.exact_signed if is_signed else width.exact
    first, second = (_field(_saturated(width, exact(each), 16, is_signed), 0, 16) for each in (low, high))
    return first | second << 16


def count_below(width: Width, mask: Bits, base: Bits, lanes_below: Bits) -> Bits:
    """`mbcnt`. `lanes_below` has a bit for each lower lane in the half of the wave that is counted."""
    return width.wrap(base + width.count_ones(mask & lanes_below))


def lanes_below(intrinsic: str, lane: int) -> int:
    """The last operand of `count_below`, for `mbcnt.lo` or `mbcnt.hi`."""
    return int(_field((1 << lane) - 1, 32 if intrinsic == "mbcnt.hi" else 0, 32))


_DOT_SIZES = {"2": 16, "4": 8, "8": 4}

OPERATIONS: dict[str, Formula] = {
    "ubfe": partial(_bit_field, is_signed=False),
    "sbfe": partial(_bit_field, is_signed=True),
    "perm": _permuted_bytes,
    "s.quadmask": _quad_mask,
    "s.wqm": _whole_quads,
    "s.bitreplicate": _doubled_bits,
    "mul.u24": partial(_product_of_24_bits, is_signed=False, shift=0),
    "mul.i24": partial(_product_of_24_bits, is_signed=True, shift=0),
    "mulhi.u24": partial(_product_of_24_bits, is_signed=False, shift=32),
    "mulhi.i24": partial(_product_of_24_bits, is_signed=True, shift=32),
    "alignbit": integers.funnel_right,
    "alignbyte": lambda width, high, low, count: integers.funnel_right(width, high, low, count % 4 * 8),
    "sffbh": _leading_sign_bits,
    "sad.u8": partial(_sum_of_differences, size=8),
    "sad.hi.u8": partial(_sum_of_differences, size=8, shift=16),
    "sad.u16": partial(_sum_of_differences, size=16),
    "msad.u8": partial(_sum_of_differences, size=8, skips_zeros=True),
    "lerp": _byte_averages,
    "bitop3": _truth_table,
    "cvt.pk.i16": partial(_packed_halves, is_signed=True),
    "cvt.pk.u16": partial(_packed_halves, is_signed=False),
    **{f"sdot{n}": partial(_dot_product, size=size, signs=(True,) * 3) for n, size in _DOT_SIZES.items()},
    **{f"udot{n}": partial(_dot_product, size=size, signs=(False,) * 3) for n, size in _DOT_SIZES.items()},
    "sudot4": partial(_mixed_dot_product, size=8),
    "sudot8": partial(_mixed_dot_product, size=4),
}
"""Each computes in the width of its result. A `<2 x i16>` counts as the 32 bits that hold it."""
