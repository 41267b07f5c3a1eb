"""LLVM's floating-point operations on the bits of one lane's numbers, for the analyses.

Python's doubles do the work. They have over twice the digits of any narrower type, so a sum, product,
quotient or root that is rounded a second time is still right. Denormals are kept, and a NaN has no payload.
"""

import math
import operator
import struct
from collections.abc import Callable
from fractions import Fraction

from wavelens.ir.floats import BFLOAT, DOUBLE, FLOAT, HALF, FloatBits, FloatFormat

_PACKINGS = {format: struct.Struct(code) for format, code in ((HALF, "<e"), (FLOAT, "<f"), (DOUBLE, "<d"))}

EQUAL, GREATER, LESS, UNORDERED = 1, 2, 4, 8
PREDICATES = (
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
    "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
)  # fmt: skip
"""Those of `fcmp`. Each one's index is LLVM's number for it, with a bit for each outcome that it accepts."""


def number_of(bits: int, format: FloatFormat) -> float:
    if format is BFLOAT:
        return number_of(bits << (FLOAT.width - BFLOAT.width), FLOAT)
    packing = _PACKINGS[format]
    return float(packing.unpack(bits.to_bytes(packing.size, "little"))[0])


def bits_of(number: float, format: FloatFormat) -> int:
    """Rounded to the nearest."""
    if math.isnan(number):
        return FloatBits.quiet_nan(format).bits
    if format is BFLOAT:
        return FloatBits(DOUBLE, bits_of(number, DOUBLE)).converted(BFLOAT).bits
    try:
        return int.from_bytes(_PACKINGS[format].pack(number), "little")
    except OverflowError:
        return FloatBits.infinity(format, negative=number < 0).bits


def compare(predicate: str, format: FloatFormat, a: int, b: int) -> int:
    x, y = number_of(a, format), number_of(b, format)
    outcome = EQUAL if x == y else GREATER if x > y else LESS if x < y else UNORDERED
    return 1 if PREDICATES.index(predicate) & outcome else 0


def fused_multiply_add(format: FloatFormat, a: int, b: int, c: int) -> int:
    x, y, z = (number_of(each, format) for each in (a, b, c))
    if not (math.isfinite(x) and math.isfinite(y) and x and y):
        return bits_of(x * y + z, format)
    if not math.isfinite(z):
        return bits_of(z, format)
    return FloatBits.from_fraction(format, Fraction(x) * Fraction(y) + Fraction(z)).bits


def _quotient(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _to_whole(rounding: Callable[[float], int]) -> Callable[[float], float]:
    return lambda a: math.copysign(rounding(a), a) if math.isfinite(a) else a


def _extreme(choose: Callable[..., float], prefers_number: bool) -> Callable[[float, float], float]:
    def compute(a: float, b: float) -> float:
        if math.isnan(a) or math.isnan(b):
            return (b if math.isnan(a) else a) if prefers_number else math.nan
        return choose(a, b, key=lambda each: (each, math.copysign(1, each)))

    return compute


ON_NUMBERS: dict[str, Callable[..., float]] = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    "fdiv": _quotient,
    "llvm.sqrt": lambda a: math.sqrt(a) if a >= 0 else math.nan,
    "llvm.floor": _to_whole(math.floor),
    "llvm.ceil": _to_whole(math.ceil),
    "llvm.trunc": _to_whole(math.trunc),
    **dict.fromkeys(("llvm.rint", "llvm.nearbyint", "llvm.roundeven"), _to_whole(round)),
    **dict.fromkeys(("llvm.minnum", "llvm.minimumnum"), _extreme(min, prefers_number=True)),
    **dict.fromkeys(("llvm.maxnum", "llvm.maximumnum"), _extreme(max, prefers_number=True)),
    "llvm.minimum": _extreme(min, prefers_number=False),
    "llvm.maximum": _extreme(max, prefers_number=False),
}
ON_BITS: dict[str, Callable[..., int]] = {
    "fneg": lambda format, a: a ^ format.sign_bit,
    "llvm.fabs": lambda format, a: a & ~format.sign_bit,
    "llvm.copysign": lambda format, a, b: a & ~format.sign_bit | b & format.sign_bit,
    "llvm.fma": fused_multiply_add,
    "llvm.fmuladd": fused_multiply_add,
}
"""These take the format first."""
