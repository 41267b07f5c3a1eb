"""Floating-point constants as their bits, so that signed zeros and NaN payloads survive."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction


class Rounding(Enum):
    NEAREST_EVEN = auto()
    TOWARD_ZERO = auto()


@dataclass(frozen=True, slots=True)
class FloatFormat:
    """An IEEE 754 binary layout, named as its LLVM type."""

    name: str
    exponent_bits: int
    fraction_bits: int

    @property
    def width(self) -> int:
        return 1 + self.exponent_bits + self.fraction_bits

    @property
    def bias(self) -> int:
        return (1 << (self.exponent_bits - 1)) - 1

    @property
    def sign_bit(self) -> int:
        return 1 << (self.width - 1)

    @property
    def quiet_bit(self) -> int:
        return 1 << (self.fraction_bits - 1)

    @property
    def infinity_bits(self) -> int:
        return ((1 << self.exponent_bits) - 1) << self.fraction_bits


HALF = FloatFormat("half", 5, 10)
BFLOAT = FloatFormat("bfloat", 8, 7)
FLOAT = FloatFormat("float", 8, 23)
DOUBLE = FloatFormat("double", 11, 52)
FORMATS: dict[str, FloatFormat] = {format.name: format for format in (HALF, BFLOAT, FLOAT, DOUBLE)}


@dataclass(frozen=True, slots=True)
class FloatBits:
    """One constant. Equality compares bits: -0.0 differs from +0.0, and a NaN equals itself."""

    format: FloatFormat
    bits: int

    @classmethod
    def zero(cls, format: FloatFormat, negative: bool = False) -> FloatBits:
        return cls._signed(format, 0, negative)

    @classmethod
    def infinity(cls, format: FloatFormat, negative: bool = False) -> FloatBits:
        return cls._signed(format, format.infinity_bits, negative)

    @classmethod
    def quiet_nan(cls, format: FloatFormat, negative: bool = False) -> FloatBits:
        return cls._signed(format, format.infinity_bits | format.quiet_bit, negative)

    @classmethod
    def from_fraction(
        cls, format: FloatFormat, value: Fraction | int, rounding: Rounding = Rounding.NEAREST_EVEN
    ) -> FloatBits:
        """`value`, rounded once. An exact 0 gives +0.0; a negative value that underflows gives -0.0."""
        size = abs(Fraction(value))
        if not size:
            return cls.zero(format)
        exponent = max(_floor_log2(size), 1 - format.bias)
        units = size / Fraction(2) ** (exponent - format.fraction_bits)
        nearest = rounding is Rounding.NEAREST_EVEN
        significand = round(units) if nearest else math.floor(units)
        # The significand's leading bit adds the last 1 to the exponent field; denormals have none.
        magnitude = ((exponent + format.bias - 1) << format.fraction_bits) + significand
        largest = format.infinity_bits if nearest else format.infinity_bits - 1
        return cls._signed(format, min(magnitude, largest), value < 0)

    @classmethod
    def _signed(cls, format: FloatFormat, magnitude: int, negative: bool) -> FloatBits:
        return cls(format, magnitude | format.sign_bit if negative else magnitude)

    @property
    def _magnitude(self) -> int:
        return self.bits & ~self.format.sign_bit

    @property
    def biased_exponent(self) -> int:
        return self._magnitude >> self.format.fraction_bits

    @property
    def fraction_field(self) -> int:
        return self.bits & ((1 << self.format.fraction_bits) - 1)

    @property
    def is_nan(self) -> bool:
        return self._magnitude > self.format.infinity_bits

    @property
    def is_signaling(self) -> bool:
        return self.is_nan and not self.bits & self.format.quiet_bit

    @property
    def is_infinite(self) -> bool:
        return self._magnitude == self.format.infinity_bits

    @property
    def is_finite(self) -> bool:
        return self._magnitude < self.format.infinity_bits

    @property
    def is_denormal(self) -> bool:
        return self.biased_exponent == 0 and not self.is_either_zero

    @property
    def is_negative(self) -> bool:
        """Whether the sign bit is set, as it is in -0.0 and in some NaNs."""
        return bool(self.bits & self.format.sign_bit)

    @property
    def is_positive_zero(self) -> bool:
        return self.bits == 0

    @property
    def is_either_zero(self) -> bool:
        return self._magnitude == 0

    @property
    def value(self) -> Fraction:
        """The exact value of a finite constant."""
        if not self.is_finite:
            raise ValueError("an infinity or a NaN has no exact value")
        format = self.format
        leading = 1 << format.fraction_bits if self.biased_exponent else 0
        scale = max(self.biased_exponent, 1) - format.bias - format.fraction_bits
        size = (leading | self.fraction_field) * Fraction(2) ** scale
        return -size if self.is_negative else size

    def quieted(self) -> FloatBits:
        return FloatBits(self.format, self.bits | self.format.quiet_bit) if self.is_nan else self

    def negated(self) -> FloatBits:
        return FloatBits(self.format, self.bits ^ self.format.sign_bit)

    def absolute(self) -> FloatBits:
        return FloatBits(self.format, self._magnitude)

    def converted(self, format: FloatFormat, rounding: Rounding = Rounding.NEAREST_EVEN) -> FloatBits:
        """What fpext or fptrunc computes: a NaN is quieted and keeps the top of its payload."""
        return self.quieted()._carried(format, rounding)

    def exactly(self, format: FloatFormat) -> FloatBits | None:
        """The same constant in `format`, or None if a bit would be lost. A signalling NaN stays one."""
        result = self._carried(format, Rounding.NEAREST_EVEN)
        return result if result._carried(self.format, Rounding.NEAREST_EVEN) == self else None

    def _carried(self, format: FloatFormat, rounding: Rounding) -> FloatBits:
        if self.is_finite:
            magnitude = FloatBits.from_fraction(format, abs(self.value), rounding).bits
        else:
            payload = (self.fraction_field << format.fraction_bits) >> self.format.fraction_bits
            magnitude = format.infinity_bits | payload
        return FloatBits._signed(format, magnitude, self.is_negative)

    def __lt__(self, other: FloatBits) -> bool:
        """IEEE's total order within one format: -0.0 < +0.0, and NaNs lie beyond the infinities."""
        if self.format != other.format:
            raise ValueError(f"cannot order a {self.format.name} against a {other.format.name}")
        return self._rank < other._rank

    def __le__(self, other: FloatBits) -> bool:
        return not other < self

    @property
    def _rank(self) -> int:
        return ~self._magnitude if self.is_negative else self._magnitude

    def __str__(self) -> str:
        """For people: the shortest decimal that rounds to this constant, or the name of a special one."""
        sign = "-" if self.is_negative else ""
        if self.is_finite:
            return sign + self.absolute()._shortest_decimal()
        if self.is_infinite:
            return f"{sign}inf"
        payload = self.fraction_field & ~self.format.quiet_bit
        return sign + ("sNaN" if self.is_signaling else "NaN") + (f"(0x{payload:X})" if payload else "")

    def _shortest_decimal(self) -> str:
        value = self.value
        if value and self.format != DOUBLE:
            step = Fraction(10) ** math.ceil(math.log10(value))
            # Both neighbours are tried: at a power of two, only the farther one may round back.
            while not (
                fits := [
                    near
                    for near in (round(value / step) * step, math.ceil(value / step) * step)
                    if FloatBits.from_fraction(self.format, near) == self
                ]
            ):
                step /= 10
            value = fits[0]
        return repr(float(value))


def _floor_log2(size: Fraction) -> int:
    estimate = size.numerator.bit_length() - size.denominator.bit_length()
    return estimate if size >= Fraction(2) ** estimate else estimate - 1
