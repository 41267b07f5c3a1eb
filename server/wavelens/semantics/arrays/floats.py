"""LLVM's floating-point instructions and intrinsics.

Where LLVM lets a result be one of several, such as a NaN's payload or whatever `fast` allows, this gives the
one that IEEE 754 does.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from wavelens.ir.floats import HALF, FloatFormat
from wavelens.semantics.arrays.elementwise import Compute, approximate, elementwise
from wavelens.semantics.arrays.forms import FLOAT_DTYPES, Builder, Form, Request, integer_form
from wavelens.semantics.arrays.group import Group, Operation
from wavelens.semantics.arrays.integers import from_numbers, signed
from wavelens.semantics.arrays.rounding import fused_multiply_add, rounded
from wavelens.semantics.arrays.values import Array, LaneValue, as_bits, data_of, marked, marks_of
from wavelens.syntax.types import StructType

_WITH_POLE_AT_ZERO = ("fdiv", "rcp", "rsq", "log", "llvm.log", "llvm.log2", "llvm.log10")
_FARTHEST_EXPONENT = 5000
"""Scaling any double by more than this overflows or underflows alike."""


def float_operation(request: Request, compute: Compute, *, flushes: bool = True) -> Operation:
    """Adds what the fast-math flags and the function's denormal mode mean."""
    forms = [*request.operands, request.result]
    if flushes:
        compute = flushing(request, compute)
    excluded = [test for flag, test in _EXCLUDED_BY_FLAG.items() if {flag, "fast"} & set(request.flags)]
    if not excluded:
        return clamping(request, elementwise(request, compute))

    def breaks_promise(*operands: Array) -> Array:
        where = np.zeros(1, np.bool_)
        for form, array in zip(forms, (*operands, compute(*operands)), strict=True):
            for test in excluded if form.format else ():
                where = where | test(array)
        return where

    return clamping(request, elementwise(request, compute, [breaks_promise]))


def clamping(request: Request, operation: Operation) -> Operation:
    """Under MODE.FP16_OVFL, a half that overflows becomes the largest finite one. True infinities stay."""
    if request.result.format is not HALF:
        return operation

    def clamped(group: Group, *operands: LaneValue) -> LaneValue:
        result = operation(group, *operands)
        if group.clamps_overflow is None:
            return result
        data = data_of(result)
        overflows = np.isinf(data) & group.clamps_overflow.reshape(-1, *[1] * (data.ndim - 1))
        for number in map(data_of, operands):
            if number.dtype.kind not in "ubO":
                overflows = overflows & np.isfinite(number)
        if request.name in _WITH_POLE_AT_ZERO:
            overflows = overflows & (data_of(operands[-1]) != 0)
        largest = np.copysign(np.finfo(np.float16).max, data)
        return marked(np.where(overflows, largest, data), marks_of(result))

    return clamped


_EXCLUDED_BY_FLAG = {"nnan": np.isnan, "ninf": np.isinf}


def flushed(values: Array, format: FloatFormat) -> Array:
    """With each denormal replaced by a zero of its sign."""
    sizes = np.abs(values)
    # Denormals are rare. A NaN counts as the least here, and fails the test.
    if sizes.item(sizes.argmin()) >= 2.0 ** (1 - format.bias):
        return values
    bits = as_bits(values)
    return np.where(bits & format.infinity_bits == 0, bits & format.sign_bit, bits).view(values.dtype)


def flushing(request: Request, compute: Compute) -> Compute:
    """With denormal operands and results taken for zero, where the function's mode says so."""
    formats = {FLOAT_DTYPES[format.name]: format for format in request.setting.flushed}

    def flush(array: Array) -> Array:
        return flushed(array, formats[array.dtype]) if array.dtype in formats else array

    return (lambda *arrays: flush(compute(*map(flush, arrays)))) if formats else compute


def in_doubles(function: Compute) -> Compute:
    """Computes with doubles, and rounds to the type of the first operand."""
    return lambda *operands: rounded(
        function(*(each.astype(np.float64) for each in operands)), operands[0].dtype
    )


def from_math(function: Callable[..., float], pole: float = math.nan) -> Compute:
    """For a function that NumPy lacks. `pole` is its result where Python finds none."""

    def total(*numbers: float) -> float:
        try:
            return function(*numbers)
        except OverflowError:
            return math.inf
        except ValueError:
            return pole

    return np.vectorize(total, otypes=[np.float64])


def _sign_bit(array: Array) -> int:
    return 1 << (8 * int(array.itemsize) - 1)


def negated(values: Array) -> Array:
    return (as_bits(values) ^ _sign_bit(values)).view(values.dtype)


def _absolute(values: Array) -> Array:
    return (as_bits(values) & (_sign_bit(values) - 1)).view(values.dtype)


def _with_sign_of(size: Array, sign: Array) -> Array:
    return (as_bits(_absolute(size)) | as_bits(sign) & _sign_bit(sign)).view(size.dtype)


def _extreme(choose: Compute, of_zeros: Compute, a: Array, b: Array) -> Array:
    """NumPy takes either of two zeros, but -0.0 is the lesser. Equal numbers differ in no other bit."""
    result = choose(a, b)
    are_equal = a == b
    if np.count_nonzero(are_equal):
        return np.where(are_equal, of_zeros(as_bits(a), as_bits(b)).view(a.dtype), result)
    return result


def _preferring_number(choose: Compute) -> Compute:
    """NumPy's own `fmin` and `fmax` treat a signalling NaN differently on different processors."""

    def compute(a: Array, b: Array) -> Array:
        result = choose(a, b)
        if np.count_nonzero(np.isnan(result)):
            return np.where(np.isnan(a), b, np.where(np.isnan(b), a, result))
        return result

    return compute


minimum = partial(_extreme, np.minimum, np.bitwise_or)
maximum = partial(_extreme, np.maximum, np.bitwise_and)
minimum_number = _preferring_number(minimum)
maximum_number = _preferring_number(maximum)


def _rounded_away(values: Array) -> Array:
    """To the nearest integer, with ties away from zero."""
    whole = np.trunc(values)
    return np.where(np.abs(values - whole) >= 0.5, whole + np.sign(values), whole)


def classes(values: Array, format: FloatFormat) -> Array:
    """The bit of each element's class, as `llvm.is.fpclass` and `class` number them.

    From bit 0: signalling NaN, quiet NaN, -inf, -normal, -denormal, -0, +0, +denormal, +normal, +inf.
    """
    bits = as_bits(values)
    size = bits & (format.sign_bit - 1)
    starts = np.array([1, 1 << format.fraction_bits, format.infinity_bits], bits.dtype)
    distance_from_zero = np.searchsorted(starts, size, side="right")
    place = np.where(bits >= format.sign_bit, 5 - distance_from_zero, 6 + distance_from_zero)
    place = np.where(size > format.infinity_bits, np.where(size & format.quiet_bit, 1, 0), place)
    return (1 << place).astype(np.uint32)


def _unordered(test: Compute) -> Compute:
    return lambda a, b: ~test(a, b)


def _is_ordered(a: Array, b: Array) -> Array:
    return ~(np.isnan(a) | np.isnan(b))


def _less_or_greater(a: Array, b: Array) -> Array:
    return (a < b) | (a > b)


def _never(a: Array, b: Array) -> Array:
    return np.zeros(np.broadcast_shapes(a.shape, b.shape), np.bool_)


COMPARISONS: dict[str, Compute] = {
    "false": _never,
    "oeq": np.equal,
    "ogt": np.greater,
    "oge": np.greater_equal,
    "olt": np.less,
    "ole": np.less_equal,
    "one": _less_or_greater,
    "ord": _is_ordered,
    "uno": _unordered(_is_ordered),
    "ueq": _unordered(_less_or_greater),
    "ugt": _unordered(np.less_equal),
    "uge": _unordered(np.less),
    "ult": _unordered(np.greater_equal),
    "ule": _unordered(np.greater),
    "une": np.not_equal,
    "true": _unordered(_never),
}

_ON_SIGN_BITS: dict[str, Compute] = {"fneg": negated, "llvm.fabs": _absolute, "llvm.copysign": _with_sign_of}

# NumPy computes a half or a bfloat as a float. With over twice their digits, rounding twice is harmless.
EXACT: dict[str, Compute] = {
    "fadd": np.add,
    "fsub": np.subtract,
    "fmul": np.multiply,
    "fdiv": np.divide,
    "frem": in_doubles(np.fmod),
    "llvm.sqrt": np.sqrt,
    "llvm.fma": fused_multiply_add,
    "llvm.fmuladd": fused_multiply_add,
    "llvm.floor": np.floor,
    "llvm.ceil": np.ceil,
    "llvm.trunc": np.trunc,
    "llvm.rint": np.rint,
    "llvm.nearbyint": np.rint,
    "llvm.roundeven": np.rint,
    "llvm.round": in_doubles(_rounded_away),
    "llvm.canonicalize": lambda values: values * np.ones(1, values.dtype),
    "llvm.minnum": minimum_number,
    "llvm.maxnum": maximum_number,
    "llvm.minimumnum": minimum_number,
    "llvm.maximumnum": maximum_number,
    "llvm.minimum": minimum,
    "llvm.maximum": maximum,
}
TRANSCENDENTAL: dict[str, Compute] = {
    **{name: getattr(np, name) for name in "exp exp2 log log2 log10 sin cos tan sinh cosh tanh".split()},  # noqa: SIM905
    "exp10": partial(np.power, 10.0),
    "pow": np.power,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "atan2": np.arctan2,
}
"""On doubles. A GPU's results differ from these in the last bits."""
_OPERAND_COUNTS = {
    2: "fadd fsub fmul fdiv frem copysign minnum maxnum minimumnum maximumnum minimum maximum pow atan2",
    3: "fma fmuladd",
}


def _same_types(compute: Compute, request: Request) -> Operation:
    stem = request.name.removeprefix("llvm.")
    count = next((count for count, stems in _OPERAND_COUNTS.items() if stem in stems.split()), 1)
    request.require(request.result.format and request.operands == [request.result] * count)
    return float_operation(request, compute, flushes=request.name not in _ON_SIGN_BITS)


def _transcendental(function: Compute, request: Request) -> Operation:
    return approximate(request.name, _same_types(in_doubles(function), request))


def _comparison(request: Request) -> Operation:
    return float_operation(request, COMPARISONS[request.flags[-1]])


def _class_test(request: Request) -> Operation:
    format = request.operand(0).format
    assert format
    return elementwise(request, lambda values, mask: classes(values, format) & mask != 0)


def scaled(values: Array, exponents: Array) -> Array:
    """`values` times two to the power of signed integers."""
    exponents = np.clip(exponents, -_FARTHEST_EXPONENT, _FARTHEST_EXPONENT).astype(np.int32)
    return rounded(np.ldexp(values.astype(np.float64), exponents), values.dtype)


def _ldexp(request: Request) -> Operation:
    bits = request.operand(1).bits
    return float_operation(request, lambda values, by: scaled(values, signed(by, bits).astype(np.float64)))


def _integer_power(request: Request) -> Operation:
    bits, power = request.operand(1).bits, in_doubles(np.power)
    return approximate(request.name, float_operation(request, lambda x, n: power(x, signed(n, bits))))


def mantissas(values: Array) -> Array:
    return rounded(np.frexp(values.astype(np.float64))[0], values.dtype)


def exponents(values: Array, form: Form) -> Array:
    wide = values.astype(np.float64)
    return from_numbers(np.where(np.isfinite(wide), np.frexp(wide)[1], 0), form)


def _pair(request: Request, first: Compute, second: Compute) -> Operation:
    operations = [elementwise(request, each) for each in (first, second)]
    return lambda group, value: tuple(operation(group, value) for operation in operations)


def _frexp(request: Request) -> Operation:
    result = request.result_type
    assert isinstance(result, StructType)
    form = integer_form(request.setting.form(result.fields[1]).bits)
    return _pair(request, mantissas, partial(exponents, form=form))


def _modf(request: Request) -> Operation:
    return _pair(request, in_doubles(lambda values: np.modf(values)[0]), np.trunc)


def _sincos(request: Request) -> Operation:
    return approximate(request.name, _pair(request, in_doubles(np.sin), in_doubles(np.cos)))


BUILDERS: dict[str, Builder] = {
    **{name: partial(_same_types, compute) for name, compute in {**EXACT, **_ON_SIGN_BITS}.items()},
    **{f"llvm.{name}": partial(_transcendental, function) for name, function in TRANSCENDENTAL.items()},
    "fcmp instruction": _comparison,
    "llvm.is.fpclass": _class_test,
    "class": _class_test,
    "llvm.ldexp": _ldexp,
    "ldexp": _ldexp,
    "llvm.powi": _integer_power,
    "llvm.frexp": _frexp,
    "llvm.modf": _modf,
    "llvm.sincos": _sincos,
}
