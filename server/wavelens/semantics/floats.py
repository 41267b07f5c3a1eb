"""AMDGPU's floating-point intrinsics on single numbers. Each gives None where the result is not known."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from typing import Any, NamedTuple

from wavelens.ir.floats import BFLOAT, DOUBLE, FLOAT, HALF, FloatBits

# The table of 2/pi that `trig.preop` reads.
_SEGMENT_BITS = 53
_TABLE_BITS = 1216
_LAST_START = 1119


class Approximate(NamedTuple):
    """The rounded true value, which the hardware only comes near."""

    value: FloatBits


def reciprocal(x: FloatBits) -> FloatBits | Approximate | None:
    if x.is_nan:
        return x.quieted()
    if x.is_infinite:
        return FloatBits.zero(x.format, x.is_negative)
    if _reads_as_zero(x):
        return FloatBits.infinity(x.format, x.is_negative)
    result = FloatBits.from_fraction(x.format, 1 / x.value)
    if x.format == HALF or abs(x.value) == 1:
        return result
    if x.format == FLOAT and result.is_denormal:
        return Approximate(FloatBits.zero(FLOAT, x.is_negative))
    return Approximate(result)


def logarithm(x: FloatBits) -> FloatBits | None:
    if _reads_as_zero(x):
        return FloatBits.infinity(x.format, negative=True)
    if x.is_negative and not x.is_nan:
        return FloatBits.quiet_nan(x.format)
    return None if x.is_finite else x.quieted()


def power_of_two(x: FloatBits) -> FloatBits | None:
    if _reads_as_zero(x):
        return FloatBits.from_fraction(x.format, 1)
    if x.is_infinite and x.is_negative:
        return FloatBits.zero(x.format)
    return None if x.is_finite else x.quieted()


def binary_exponent(x: FloatBits) -> int:
    """The power of two that leaves a mantissa from 0.5 up to 1."""
    return math.frexp(x.value)[1] if x.is_finite else 0


def mantissa(x: FloatBits) -> FloatBits:
    if x.is_either_zero or not x.is_finite:
        return x.quieted()
    return FloatBits.from_fraction(x.format, x.value / Fraction(2) ** binary_exponent(x))


def fractional_part(x: FloatBits) -> FloatBits | None:
    if x.format == BFLOAT:
        return None
    if not x.is_finite:
        return x.quieted() if x.is_nan else FloatBits.quiet_nan(x.format)
    just_below_one = FloatBits(x.format, FloatBits.from_fraction(x.format, 1).bits - 1)
    return min(FloatBits.from_fraction(x.format, x.value % 1), just_below_one)


def sine(turns: FloatBits, is_cosine: bool = False) -> FloatBits | Approximate | None:
    # Generations differ in what they make of larger angles.
    if turns.format == BFLOAT or not turns.is_finite or abs(turns.value) > 256:
        return None
    quarters = 4 * turns.value
    if turns.is_either_zero and not is_cosine:
        return turns
    if quarters.denominator == 1:
        exact = FloatBits.from_fraction(
            turns.format, (0, 1, 0, -1)[(int(quarters) + (1 if is_cosine else 0)) % 4]
        )
        # The manuals give a zero's sign only for the sine of whole turns and the cosine of a quarter.
        is_documented = abs(quarters) == 1 if is_cosine else quarters % 4 == 0
        return exact if is_documented or not exact.is_either_zero else Approximate(exact)
    result = (math.cos if is_cosine else math.sin)(float(turns.value) * math.tau)
    return Approximate(FloatBits.from_fraction(turns.format, Fraction(result)))


def legacy_product(x: FloatBits, y: FloatBits, addend: FloatBits | None = None) -> FloatBits:
    """A zero factor makes the product +0.0, whatever the other is. The sum is rounded once."""
    format = x.format
    if x.is_either_zero or y.is_either_zero:
        x = y = FloatBits.zero(format)
    addend = addend or FloatBits.zero(format)
    if nan := next((each for each in (x, y, addend) if each.is_nan), None):
        return nan.quieted()
    if x.is_infinite or y.is_infinite:
        product = FloatBits.infinity(format, x.is_negative != y.is_negative)
        return FloatBits.quiet_nan(format) if addend == product.negated() else product
    return addend if addend.is_infinite else FloatBits.from_fraction(format, x.value * y.value + addend.value)


class CubeFace(NamedTuple):
    """Where a direction meets a cube map."""

    id: FloatBits
    ma: FloatBits
    """Twice the longest coordinate."""
    sc: FloatBits
    tc: FloatBits


def cube_face(x: FloatBits, y: FloatBits, z: FloatBits) -> CubeFace:
    if _is_no_shorter(z, x) and _is_no_shorter(z, y):
        axis, major, forward, backward = 2, z, (x, y.negated()), (x.negated(), y.negated())
    elif _is_no_shorter(y, x):
        axis, major, forward, backward = 1, y, (x, z), (x, z.negated())
    else:
        axis, major, forward, backward = 0, x, (z.negated(), y.negated()), (z, y.negated())
    is_backward = major.is_negative and not (major.is_either_zero or major.is_nan)
    is_fixed = major.is_either_zero or not major.is_finite
    return CubeFace(
        FloatBits.from_fraction(x.format, 2 * axis + (1 if is_backward else 0)),
        major.quieted() if is_fixed else FloatBits.from_fraction(x.format, 2 * major.value),
        *(backward if is_backward else forward),
    )


def segment_of_two_over_pi(x: FloatBits, segment: int) -> FloatBits | None:
    """A large `x` skips the leading bits, which would only add whole turns."""
    if x.format != DOUBLE:
        return None
    start = _SEGMENT_BITS * (segment % 32) + max(0, x.biased_exponent - 1077)
    if start > _LAST_START:
        return FloatBits.zero(DOUBLE)
    end = start + _SEGMENT_BITS
    bits = (_two_over_pi() >> (_TABLE_BITS - end)) % (1 << _SEGMENT_BITS)
    scale = 128 if x.biased_exponent >= 1968 else 0
    return FloatBits.from_fraction(DOUBLE, Fraction(bits << scale, 1 << end))


def sixteenths(nibble: int) -> FloatBits:
    """The low four bits, as a signed number of sixteenths."""
    return FloatBits.from_fraction(FLOAT, Fraction((nibble + 8) % 16 - 8, 16))


def median(a: FloatBits, b: FloatBits, c: FloatBits, tells_nans_apart: bool | None) -> FloatBits | None:
    """With a NaN among the operands, the hardware takes their minimum instead."""
    if not (a.is_nan or b.is_nan or c.is_nan):
        return sorted((a, b, c))[1]
    modes = (True, False) if tells_nans_apart is None else (tells_nans_apart,)
    results = {_minimum(_minimum(a, b, mode), c, mode).quieted() for mode in modes}
    return results.pop() if len(results) == 1 else None


INTRINSICS: dict[str, Callable[..., Any]] = {
    "rcp": reciprocal,
    "log": logarithm,
    "exp2": power_of_two,
    "frexp.mant": mantissa,
    "frexp.exp": binary_exponent,
    "fract": fractional_part,
    "sin": sine,
    "cos": partial(sine, is_cosine=True),
    "fmul.legacy": legacy_product,
    "fma.legacy": legacy_product,
    "cubeid": lambda *direction: cube_face(*direction).id,
    "cubema": lambda *direction: cube_face(*direction).ma,
    "cubesc": lambda *direction: cube_face(*direction).sc,
    "cubetc": lambda *direction: cube_face(*direction).tc,
    "trig.preop": segment_of_two_over_pi,
    "cvt.off.f32.i4": sixteenths,
}
"""Each takes `FloatBits` and ints, and gives one of those, an `Approximate`, or None."""


def _minimum(first: FloatBits, second: FloatBits, tells_nans_apart: bool) -> FloatBits:
    if tells_nans_apart and (first.is_signaling or second.is_signaling):
        return (first if first.is_signaling else second).quieted()
    return second if first.is_nan else first if second.is_nan else min(first, second)


def _reads_as_zero(x: FloatBits) -> bool:
    """The transcendental unit flushes a denormal float in every mode."""
    return x.is_either_zero or (x.is_denormal and x.format == FLOAT)


def _is_no_shorter(first: FloatBits, second: FloatBits) -> bool:
    return not (first.is_nan or second.is_nan) and second.absolute() <= first.absolute()


@cache
def _two_over_pi() -> int:
    """Its leading fraction bits, by Machin's formula with guard bits."""
    one = 1 << (_TABLE_BITS + 64)

    def arccotangent(n: int) -> int:
        return sum((-1) ** k * (one // (n ** (2 * k + 1) * (2 * k + 1))) for k in range(_TABLE_BITS // 4))

    return (2 * one << _TABLE_BITS) // (16 * arccotangent(5) - 4 * arccotangent(239))
