"""Rounds once, where NumPy alone would round twice or not in the direction asked for."""

from fractions import Fraction
from typing import Any

import numpy as np

from wavelens.ir.floats import DOUBLE, FloatBits, FloatFormat
from wavelens.semantics.arrays.forms import BFLOAT16, FLOAT_DTYPES
from wavelens.semantics.arrays.values import Array, as_bits

_SPLITTER = 2.0**27 + 1
_SAFE_RANGE = (2.0**-400, 2.0**400)
"""Products of such doubles, and the errors of those products, neither overflow nor underflow."""


def rounded(values: Array, dtype: np.dtype[Any]) -> Array:
    """To the nearest number of that type, with ties to even."""
    if dtype == BFLOAT16 and values.dtype == np.float64:
        single = values.astype(np.float32)
        values = _to_odd(single, values - single)
    return values.astype(dtype, copy=False)


def rounded_towards(values: Array, dtype: np.dtype[Any], direction: str) -> Array:
    """`direction` is `zero`, `up` or `down`."""
    nearest = rounded(values, dtype)
    wide, exact = nearest.astype(np.float64), values.astype(np.float64)
    bits = as_bits(nearest)
    is_outside, is_inside = np.abs(wide) > np.abs(exact), np.abs(wide) < np.abs(exact)
    is_negative = np.signbit(exact)
    goes_outward = {"zero": np.False_, "up": ~is_negative, "down": is_negative}[direction]
    return np.select([is_inside & goes_outward, is_outside & ~goes_outward], [bits + 1, bits - 1], bits).view(
        dtype
    )


def from_exact(numbers: Array, format: FloatFormat) -> Array:
    """Rounds integers or fractions of any size, slowly."""
    dtype = FLOAT_DTYPES[format.name]
    bits = [FloatBits.from_fraction(format, each).bits for each in numbers.astype(object).flat]
    return np.array(bits, f"u{dtype.itemsize}").view(dtype).reshape(numbers.shape)


def fused_multiply_add(a: Array, b: Array, c: Array) -> Array:
    if a.dtype == np.float64:
        return _fused_doubles(a, b, c)
    # A double holds the product exactly.
    total, error = _sum_and_error(a.astype(np.float64) * b.astype(np.float64), c.astype(np.float64))
    return rounded(_to_odd(total, error) if np.count_nonzero(error) else total, a.dtype)


def _to_odd(nearest: Array, error: Array) -> Array:
    """Of the two neighbours of `nearest + error`, the one whose last bit is set.

    That bit then stands for all that was lost, so rounding again to a narrower type gives what rounding the
    exact number would.
    """
    bits = as_bits(nearest)
    must_move = (error != 0) & np.isfinite(error) & (bits & 1 == 0)
    moved = np.where(np.signbit(error) == np.signbit(nearest), bits + 1, bits - 1)
    return np.where(must_move, moved, bits).view(nearest.dtype)


def _sum_and_error(a: Array, b: Array) -> tuple[Array, Array]:
    """Knuth's two-sum: the two results add up to exactly `a + b`."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def _product_and_error(a: Array, b: Array) -> tuple[Array, Array]:
    """Dekker's product, from halves whose products are exact."""
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    product = a * b
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


def _halves(values: Array) -> tuple[Array, Array]:
    scaled = values * _SPLITTER
    high = scaled - (scaled - values)
    return high, values - high


def _fused_doubles(a: Array, b: Array, c: Array) -> Array:
    """Boldo and Melquiond's emulation, with exact fractions for numbers near the ends of the range."""
    a, b, c = np.broadcast_arrays(a, b, c)
    product, product_error = _product_and_error(a, b)
    total, sum_error = _sum_and_error(c, product)
    result = total + _to_odd(*_sum_and_error(sum_error, product_error))
    has_ordinary_factors = np.isfinite(a) & np.isfinite(b) & (a != 0) & (b != 0)
    result = np.where(has_ordinary_factors, np.where(np.isfinite(c), result, c), product + c)
    is_safe = _is_safe(a) & _is_safe(b) & (_is_safe(c) | (c == 0))
    for place in map(tuple, np.argwhere(has_ordinary_factors & np.isfinite(c) & ~is_safe)):
        exact = Fraction(a[place]) * Fraction(b[place]) + Fraction(c[place])
        as_bits(result)[place] = FloatBits.from_fraction(DOUBLE, exact).bits
    return result


def _is_safe(values: Array) -> Array:
    size = np.abs(values)
    return (size > _SAFE_RANGE[0]) & (size < _SAFE_RANGE[1])
