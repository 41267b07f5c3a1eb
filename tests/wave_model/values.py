"""Types, and how their values are laid out in bits."""

import math
from fractions import Fraction
from typing import NamedTuple


class Type(NamedTuple):
    kind: str  # int, float, ptr, vector, array or void
    bits: int = 0
    fraction_bits: int = 0
    space: int = 0
    count: int = 0
    element: "Type | None" = None

    @property
    def scalar(self):
        return self.element or self

    @property
    def stored_bytes(self):
        return (self.bits + 7) // 8

    @property
    def stride(self):
        if self.kind == "array":
            return self.count * self.element.stride
        return 1 << (self.stored_bytes - 1).bit_length()

    def splat(self, scalar):
        return (scalar,) * self.count if self.kind == "vector" else scalar


VOID = Type("void")
FLOATS = {
    "half": Type("float", 16, 10),
    "bfloat": Type("float", 16, 7),
    "float": Type("float", 32, 23),
    "double": Type("float", 64, 52),
}
DOUBLE = FLOATS["double"]


def pointer(space):
    return Type("ptr", {2: 32, 3: 32, 5: 32, 6: 32, 7: 160, 8: 128, 9: 192}.get(space, 64), space=space)


def wrap(number, bits):
    return number & ((1 << bits) - 1)


def signed(number, bits):
    return number - (1 << bits) if number >> (bits - 1) else number


def elements(value):
    return value if isinstance(value, tuple) else (value,)


def regroup(parts, old_bits, new_bits, count):
    """Cuts little-endian `parts` into `count` pieces; a piece that overlaps poison is poison."""
    whole = sum((part or 0) << (n * old_bits) for n, part in enumerate(parts))
    poison = sum(wrap(-1, old_bits) << (n * old_bits) for n, part in enumerate(parts) if part is None)
    starts = range(0, count * new_bits, new_bits)
    return tuple(None if wrap(poison >> at, new_bits) else wrap(whole >> at, new_bits) for at in starts)


def assemble(parts, part_bits, type):
    pieces = regroup(parts, part_bits, type.scalar.bits, type.count or 1)
    return pieces if type.kind == "vector" else pieces[0]


def infinity(type):
    return wrap(-1, type.bits - 1) >> type.fraction_bits << type.fraction_bits


def _smallest_exponent(type):
    return 2 - (1 << (type.bits - type.fraction_bits - 2)) - type.fraction_bits


def to_number(bits, type):
    size = wrap(bits, type.bits - 1)
    if size >= infinity(type):
        number = math.inf if size == infinity(type) else math.nan
    else:
        binade = max((size >> type.fraction_bits) - 1, 0)
        number = math.ldexp(size - (binade << type.fraction_bits), binade + _smallest_exponent(type))
    return number if size == bits else -number


def from_number(number, type):
    """Rounds an int or a float to nearest even. Every NaN becomes the default quiet one."""
    if math.isnan(number):
        return infinity(type) | 1 << (type.fraction_bits - 1)
    if math.isinf(number):
        size = infinity(type)
    else:
        units = Fraction(abs(number)) * 2 ** -_smallest_exponent(type)
        binade = max(int(units).bit_length() - 1 - type.fraction_bits, 0)
        size = min((binade << type.fraction_bits) + round(units / 2**binade), infinity(type))
    return size | (math.copysign(1, number) < 0) << (type.bits - 1)
