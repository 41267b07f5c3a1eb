"""Intrinsics that work on the bits of 32- and 64-bit integers."""

from fractions import Fraction

from wavelens.ir.floats import FLOAT, FloatBits


def permuted_bytes(high: int, low: int, selectors: int) -> int:
    """Each selector byte picks a source byte (0 to 7), an odd byte's sign (8 to 11), 0 (12) or 255."""
    source = (high << 32 | low).to_bytes(8, "little")
    choices = [*source, *(255 * (byte >> 7) for byte in source[1::2]), 0, 255]
    return int.from_bytes([choices[min(each, 13)] for each in selectors.to_bytes(4, "little")], "little")


def sixteenths(nibble: int) -> FloatBits:
    """The low four bits, as a signed number of sixteenths."""
    return FloatBits.from_fraction(FLOAT, Fraction((nibble + 8) % 16 - 8, 16))


def bit_field(source: int, offset: int, width: int, bits: int, is_signed: bool) -> int:
    """A field that would pass the top bit ends there."""
    offset %= bits
    width = min(width % bits, bits - offset)
    field = (source >> offset) % (1 << width)
    return field - (1 << width) if is_signed and 2 * field >> width else field


def quad_mask(lanes: int) -> int:
    """A bit for each group of four lanes, set if any of them is."""
    return sum(1 << quad for quad in range(lanes.bit_length() // 4 + 1) if lanes >> 4 * quad & 15)


def whole_quads(lanes: int) -> int:
    return replicated_bits(quad_mask(lanes), 4)


def replicated_bits(source: int, copies: int = 2) -> int:
    return sum((1 << copies) - 1 << copies * bit for bit in range(source.bit_length()) if source >> bit & 1)
