"""AMDGPU's floating-point intrinsics.

Those that are rare or intricate call `semantics.floats` for each distinct operand. Those in the inner loops
of real kernels are computed by NumPy, and a test holds them to `semantics.floats`.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from wavelens.ir.floats import FLOAT, FloatBits
from wavelens.semantics import floats as exact
from wavelens.semantics.arrays import floats
from wavelens.semantics.arrays.elementwise import Compute, approximate, elementwise, lanewise
from wavelens.semantics.arrays.floats import float_operation, flushed, in_doubles
from wavelens.semantics.arrays.forms import BFLOAT16, Builder, Request
from wavelens.semantics.arrays.group import Cause, Group, Operation
from wavelens.semantics.arrays.rounding import rounded, rounded_towards
from wavelens.semantics.arrays.values import UNDEFINED, Array, LaneValue, Marked, as_bits, data_of, rearranged
from wavelens.semantics.errors import NotModelled

_MOST_TURNS = 256


def _by_exact_function(function: Callable[..., FloatBits | None], request: Request) -> Compute:
    forms, result = request.operands, request.result

    def of_bits(row: list[int]) -> int:
        value = function(
            *(FloatBits(f.format, bits) if f.format else bits for f, bits in zip(forms, row, strict=True))
        )
        if value is None:
            raise NotModelled(f"`{request.name}` of these operands on this GPU")
        return value.bits

    def compute(*operands: Array) -> Array:
        columns = np.broadcast_arrays(*(as_bits(each).astype(np.uint64) for each in operands))
        rows, places = np.unique(
            np.stack(columns, axis=-1).reshape(-1, len(forms)), axis=0, return_inverse=True
        )
        results = np.array([of_bits(row) for row in rows.tolist()], f"u{result.dtype.itemsize}")
        return results[places].reshape(columns[0].shape).view(result.dtype)

    return compute


def _exactly(function: Callable[..., FloatBits | None], request: Request) -> Operation:
    return float_operation(request, _by_exact_function(function, request))


def _segment_of_two_over_pi(request: Request) -> Operation:
    """Whatever an undefined operand holds, the result lies from 0 to 1, so its top two bits are clear."""
    plain = _exactly(exact.segment_of_two_over_pi, request)

    def operation(group: Group, *operands: LaneValue) -> LaneValue:
        result = plain(group, *operands)
        if type(result) is not Marked:
            return result
        return Marked(result.data, result.marks, np.full(result.marks.shape, (1 << 62) - 1, np.uint64))

    return operation


def _transcendental(function: Compute, request: Request) -> Operation:
    """That unit takes a denormal float for zero, and gives none, in every mode."""
    compute = in_doubles(function)
    if request.result.format == FLOAT:
        operation = float_operation(request, lambda values: flushed(compute(flushed(values, FLOAT)), FLOAT))
    else:
        operation = float_operation(request, compute)
    return approximate(request.name, operation)


def _reciprocal_root(values: Array) -> Array:
    return 1 / np.sqrt(values)


def _clamped_reciprocal_root(request: Request) -> Operation:
    largest = float(np.finfo(request.result.dtype).max)
    return _transcendental(lambda values: _reciprocal_root(values).clip(-largest, largest), request)


def sine_of_turns(turns: Array, quarters_ahead: int = 0) -> Array:
    """Exact at each quarter turn, where the sine of a rounded 2*pi would not be."""
    quarters = np.rint(4 * turns)
    angle = (turns - quarters / 4) * 2 * np.pi
    quadrant = (quarters + quarters_ahead) % 4
    size = np.where(quadrant % 2 == 0, np.sin(angle), np.cos(angle))
    result = np.where(quadrant < 2, size, 0 - size)
    return result if quarters_ahead else np.where(turns == 0, turns, result)


def _sine(quarters_ahead: int, request: Request) -> Operation:
    operation = approximate(
        request.name,
        float_operation(request, in_doubles(partial(sine_of_turns, quarters_ahead=quarters_ahead))),
    )
    processor = request.setting.target.processor
    if processor and processor.has_full_range_sine:
        return operation

    def limited(group: Group, turns: LaneValue) -> LaneValue:
        is_too_far = np.isfinite(data_of(turns)) & (np.abs(data_of(turns)) > _MOST_TURNS)
        return group.spoil(operation(group, turns), is_too_far, Cause.UNSPECIFIED, UNDEFINED)

    return limited


def _fractional_part(values: Array) -> Array:
    just_below_one = (as_bits(np.ones(1, values.dtype)) - 1).view(values.dtype)
    return np.minimum(values - np.floor(values), just_below_one)


def _median(request: Request) -> Operation:
    with_nan = _by_exact_function(
        partial(exact.median, tells_nans_apart=request.setting.tells_nans_apart), request
    )

    def compute(a: Array, b: Array, c: Array) -> Array:
        result = floats.maximum(floats.minimum(a, b), floats.minimum(floats.maximum(a, b), c))
        if np.count_nonzero(has_nan := np.isnan(result)):
            result[has_nan] = with_nan(*(each[has_nan] for each in np.broadcast_arrays(a, b, c)))
        return result

    return float_operation(request, compute)


def _unfused_flushing(request: Request) -> Operation:
    format = request.result.format
    assert format

    def compute(*operands: Array) -> Array:
        a, b, c = (flushed(each, format) for each in operands)
        return flushed(flushed(a * b, format) + c, format)

    return float_operation(request, compute)


def _packing(convert: Compute, request: Request) -> Operation:
    """Converts each of two floats to an element of the result."""
    each = lanewise(floats.flushing(request, convert))

    def operation(group: Group, low: LaneValue, high: LaneValue) -> LaneValue:
        return rearranged(
            lambda *halves: np.stack(np.broadcast_arrays(*halves), axis=1),
            each(group, low),
            each(group, high),
        )

    return operation


def _normalized(lowest: int, largest: int, values: Array) -> Array:
    numbers = np.rint(np.nan_to_num(values.astype(np.float64)).clip(lowest, 1) * largest)
    return numbers.astype(np.int32).astype(np.uint16)


def _dot_product(request: Request) -> Operation:
    result = request.result

    def numbers(array: Array) -> Array:
        # Before LLVM had `bfloat`, these took i16.
        return (array.view(BFLOAT16) if array.dtype.kind == "u" else array).astype(np.float64)

    def compute(a: Array, b: Array, addend: Array, clamps: Array | None = None) -> Array:
        total = (numbers(a) * numbers(b)).sum(axis=1) + numbers(addend)
        request.require(clamps is None or not clamps.any(), "with clamping")
        return rounded(total, result.dtype if result.format else BFLOAT16).view(result.dtype)

    return approximate(request.name, lanewise(compute))


_TRANSCENDENTAL: dict[str, Compute] = {
    "rcp": np.reciprocal,
    "rsq": _reciprocal_root,
    "sqrt": np.sqrt,
    "exp2": np.exp2,
    "log": np.log2,
    "tanh": np.tanh,
}
_EXACT = ("fmul.legacy", "fma.legacy", "cubeid", "cubema", "cubesc", "cubetc", "cvt.off.f32.i4")
_DOT_PRODUCTS = ("fdot2", "fdot2.f16.f16", "fdot2.bf16.bf16", "fdot2.f32.bf16", "fdot2c.f32.bf16")

BUILDERS: dict[str, Builder] = {
    **{name: partial(_transcendental, function) for name, function in _TRANSCENDENTAL.items()},
    **{name: partial(_exactly, exact.INTRINSICS[name]) for name in _EXACT},
    **dict.fromkeys(_DOT_PRODUCTS, _dot_product),
    "trig.preop": _segment_of_two_over_pi,
    "rsq.clamp": _clamped_reciprocal_root,
    "sin": partial(_sine, 0),
    "cos": partial(_sine, 1),
    "fract": lambda request: float_operation(request, _fractional_part),
    "frexp.mant": lambda request: float_operation(request, floats.mantissas),
    "frexp.exp": lambda request: float_operation(request, partial(floats.exponents, form=request.result)),
    "fmed3": _median,
    "fmad.ftz": _unfused_flushing,
    "fdiv.fast": lambda request: approximate(request.name, elementwise(request, np.divide)),
    "cvt.pkrtz": partial(_packing, partial(rounded_towards, dtype=np.dtype(np.float16), direction="zero")),
    "cvt.pknorm.i16": partial(_packing, partial(_normalized, -1, 0x7FFF)),
    "cvt.pknorm.u16": partial(_packing, partial(_normalized, 0, 0xFFFF)),
}
