"""Floats of 8, 6 and 4 bits, which IR holds packed in integers, and the intrinsics that convert them."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np

from wavelens.ir.floats import FLOAT
from wavelens.semantics.arrays.elementwise import approximate, lanewise
from wavelens.semantics.arrays.forms import Builder, Form, Request, integer_form
from wavelens.semantics.arrays.group import Group, Operation
from wavelens.semantics.arrays.packing import reinterpreter
from wavelens.semantics.arrays.rounding import rounded
from wavelens.semantics.arrays.values import (
    Array,
    LaneValue,
    add_marks,
    data_of,
    immediate,
    in_every_lane,
    lane_marks,
    marked,
    marks_of,
    rearranged,
)
from wavelens.semantics.arrays.vectors import freeze

_NOT_A_SCALE = 0xFF


class SmallFormat(NamedTuple):
    bits: int
    dtype: Any


_OCP_FORMATS = {
    "fp8": SmallFormat(8, ml_dtypes.float8_e4m3fn),
    "bf8": SmallFormat(8, ml_dtypes.float8_e5m2),
    "fp6": SmallFormat(6, ml_dtypes.float6_e2m3fn),
    "bf6": SmallFormat(6, ml_dtypes.float6_e3m2fn),
    "fp4": SmallFormat(4, ml_dtypes.float4_e2m1fn),
}
_FNUZ_FORMATS = {
    "fp8": SmallFormat(8, ml_dtypes.float8_e4m3fnuz),
    "bf8": SmallFormat(8, ml_dtypes.float8_e5m2fnuz),
}
FORMAT_NAMES = tuple(_OCP_FORMATS)
"""In the order of the numbers by which matrix intrinsics choose one."""


def small_format(name: str, request: Request) -> SmallFormat:
    """gfx940 to gfx942 have formats of their own under the same names. They lack the scaled instructions."""
    processor = request.setting.target.processor
    if "scale" in request.name or "f8f6f4" in request.name:
        return _OCP_FORMATS[name]
    request.require(processor, "on an unknown GPU, which decides the format")
    assert processor
    return (_FNUZ_FORMATS if processor.has_fnuz_floats else _OCP_FORMATS)[name]


@cache
def _numbers(format: SmallFormat) -> Array:
    return np.arange(1 << format.bits, dtype=np.uint8).view(format.dtype).astype(np.float32)


def unpacker(source: Form, format: SmallFormat) -> Callable[[LaneValue], LaneValue]:
    """From packed bits to a vector of floats, which hold each number exactly."""
    split = reinterpreter(source, integer_form(format.bits, (source.total_bits // format.bits,)))
    numbers = _numbers(format)

    def unpack(value: LaneValue) -> LaneValue:
        codes = split(value)
        return marked(numbers.take(data_of(codes)), marks_of(codes))

    return unpack


def powers_of_two(exponents: Array) -> Array:
    """The scales that these biased 8-bit exponents stand for, as doubles."""
    return np.where(exponents == _NOT_A_SCALE, np.nan, np.ldexp(1.0, exponents.astype(np.int32) - FLOAT.bias))


def _scale_of(value: LaneValue) -> Array:
    """Only the exponent of the float counts."""
    return powers_of_two(data_of(value).view(np.uint32) >> FLOAT.fraction_bits & _NOT_A_SCALE)[:, None]


def _with_marks_of(result: LaneValue, *operands: LaneValue) -> LaneValue:
    marks = lane_marks(*operands)
    return result if marks is None else add_marks(result, marks)


def _widening(format_name: str, request: Request) -> Operation:
    """The operands are the packed bits, a scale if the name says so, and perhaps which part to convert."""
    result, is_scaled = request.result, "scalef32" in request.name
    format = small_format(format_name, request)
    unpack = unpacker(request.operand(0), format)
    part_count = request.operand(0).total_bits // (format.bits * result.elements)

    def operation(group: Group, packed: LaneValue, *rest: LaneValue) -> LaneValue:
        scale, selector = (rest[:1], rest[1:]) if is_scaled else ((), rest)
        start = immediate(selector[0]) % part_count * result.elements if selector else 0
        part = rearranged(lambda array: array[:, start : start + result.elements], unpack(packed))
        numbers = data_of(part) * _scale_of(scale[0]) if scale else data_of(part)
        converted = _with_marks_of(marked(rounded(numbers, result.dtype), marks_of(part)), *scale)
        return converted if result.shape else rearranged(lambda array: array[:, 0], converted)

    return operation


def _narrowing(format_name: str, request: Request) -> Operation:
    """Converts the float operands. If they fill only part of the result, an integer operand has the rest."""
    result, forms, format = request.result, request.operands, small_format(format_name, request)
    inputs = [index for index, form in enumerate(forms) if form.format]
    scale = inputs.pop() if "scalef32" in request.name else None
    others = [index for index, form in enumerate(forms) if not form.format]
    fields = integer_form(format.bits, (result.total_bits // format.bits,))
    largest = float(_numbers(format)[np.isfinite(_numbers(format))].max())
    split, join = reinterpreter(result, fields), reinterpreter(fields, result)

    def operation(group: Group, *operands: LaneValue) -> LaneValue:
        values = rearranged(_columns, *(operands[index] for index in inputs))
        numbers = data_of(values).astype(np.float64)
        if scale is not None:
            numbers = numbers / _scale_of(operands[scale])
        if group.clamps_overflow is not None:
            is_clamped = np.isfinite(numbers) & group.clamps_overflow[:, None]
            numbers = np.where(is_clamped, numbers.clip(-largest, largest), numbers)
        codes = marked(numbers.astype(np.float32).astype(format.dtype).view(np.uint8), marks_of(values))
        if scale is not None:
            codes = _with_marks_of(codes, operands[scale])
        if not others:
            return join(codes)
        old, selector = (operands[index] for index in others)
        start = immediate(selector) * numbers.shape[1] % fields.elements
        end = start + numbers.shape[1]
        # Code fills a word part by part, starting from `poison`.
        kept = split(freeze(group, old))
        return join(rearranged(lambda a, b: _columns(a[:, :start], b, a[:, end:]), kept, codes))

    return operation


def _columns(*arrays: Array) -> Array:
    lanes = max(map(len, arrays))
    return np.column_stack([in_every_lane(array, lanes) for array in arrays])


def _dot_product(first: str, second: str, request: Request) -> Operation:
    unpack_a, unpack_b = (
        unpacker(request.operand(0), small_format(each, request)) for each in (first, second)
    )

    def compute(a: Array, b: Array, addend: Array) -> Array:
        return ((unpack_a(a).astype(np.float64) * unpack_b(b)).sum(axis=1) + addend).astype(np.float32)

    return approximate(request.name, lanewise(compute))


_SMALL, _WIDE = "(fp[468]|bf[68])", "(?:f32|f16|bf16)"
_CONVERSION = r"cvt(?:\.pk|\.scalef32\.pk\d*)"
_BUILDERS_BY_PATTERN: dict[str, Callable[..., Operation]] = {
    rf"(?:{_CONVERSION}\.{_WIDE}|cvt\.f(?:16|32)|cvt\.scalef32\.f32)\.{_SMALL}": _widening,
    rf"{_CONVERSION}\.{_SMALL}\.{_WIDE}": _narrowing,
    rf"dot4\.f32\.{_SMALL}\.{_SMALL}": _dot_product,
}


def builder_for(name: str) -> Builder | None:
    for pattern, build in _BUILDERS_BY_PATTERN.items():
        if found := re.fullmatch(pattern, name):
            return partial(build, *found.groups())
    return None
