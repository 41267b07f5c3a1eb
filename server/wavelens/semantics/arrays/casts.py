"""Conversions between integers, floats and pointers. A pointer is an integer of its width."""

from dataclasses import replace
from functools import partial

import numpy as np

from wavelens.ir.floats import BFLOAT
from wavelens.semantics import integers
from wavelens.semantics.arrays import floats
from wavelens.semantics.arrays.elementwise import Compute, elementwise
from wavelens.semantics.arrays.forms import Builder, Form, Request
from wavelens.semantics.arrays.group import Group, Operation
from wavelens.semantics.arrays.integers import as_numbers, from_numbers, on_arrays, signed, width_of
from wavelens.semantics.arrays.packing import reinterpreter
from wavelens.semantics.arrays.rounding import from_exact, rounded, rounded_towards
from wavelens.semantics.arrays.values import (
    Array,
    LaneValue,
    Marked,
    as_bits,
    undefined_bits,
    with_undefined_bits,
)
from wavelens.syntax.types import PointerType

_DIRECTIONS = {"round.towardzero": "zero", "round.upward": "up", "round.downward": "down"}
_DOUBLE_DIGITS = 53
_LARGEST_EXPONENT = 1023


def _bitcast(request: Request) -> Operation:
    request.require(request.operand(0).total_bits == request.result.total_bits)
    reinterpret = reinterpreter(request.operand(0), request.result)
    return lambda group, value: reinterpret(value)


def _resize(request: Request) -> Operation:
    source, result = request.operand(0), request.result
    dtype = result.dtype

    def compute(values: Array) -> Array:
        return from_numbers(
            signed(values, source.bits) if request.name == "sext" else as_numbers(values), result
        )

    def convert(values: Array) -> Array:
        return values.astype(dtype)

    is_plain = request.name != "sext" and result.fills_dtype and source.dtype.kind != "O"
    conditions = [
        on_arrays(each, source.bits) for each in integers.poison_conditions(request.name, request.flags)
    ]
    if request.name == "trunc":
        widths = width_of(source.bits), width_of(result.bits)
        conditions = [partial(integers.truncation_is_poison, flag, *widths) for flag in request.flags]
    plain = elementwise(request, convert if is_plain else compute, conditions)

    def operation(group: Group, value: LaneValue) -> LaneValue:
        resized = plain(group, value)
        if type(value) is not Marked:
            return resized
        bits = compute(undefined_bits(value) & width_of(source.bits).mask)
        return with_undefined_bits(resized.data, resized.marks, as_bits(bits))

    return operation


def _float_to_float(request: Request) -> Operation:
    dtype = request.result.dtype
    return floats.float_operation(request, lambda values: rounded(values, dtype))


def _half_in_integer(request: Request) -> Operation:
    """`llvm.convert.to.fp16` and its inverse hold the half in an i16."""
    dtype = request.result.dtype
    if request.result.format:
        return elementwise(request, lambda bits: bits.view(np.float16).astype(dtype))
    return elementwise(request, lambda values: as_bits(values.astype(np.float16)))


def _directed_truncation(request: Request) -> Operation:
    dtype, direction = request.result.dtype, _DIRECTIONS.get(request.metadata[0])
    plain = replace(request, operand_types=request.operand_types[:1])
    if request.metadata[0] in ("round.tonearest", "round.dynamic"):
        operation = _float_to_float(plain)
    else:
        request.require(direction, f"with `{request.metadata[0]}`")
        operation = floats.float_operation(
            plain, lambda values: rounded_towards(values, dtype, direction or "")
        )
    return lambda group, value, *_: operation(group, value)


def _integer_to_float(request: Request) -> Operation:
    source, result = request.operand(0), request.result
    format = result.format
    assert format

    def compute(values: Array) -> Array:
        numbers = signed(values, source.bits) if request.name == "sitofp" else as_numbers(values)
        if source.dtype.kind == "O" or (format == BFLOAT and source.bits > _DOUBLE_DIGITS):
            return from_exact(numbers, format)
        return (
            numbers.astype(result.dtype)
            if result.bits >= 32
            else rounded(numbers.astype(np.float64), result.dtype)
        )

    conditions = [
        on_arrays(each, source.bits) for each in integers.poison_conditions(request.name, request.flags)
    ]
    return floats.clamping(request, elementwise(request, compute, conditions))


class _IntegerRange:
    """The integers of a type, against which whole doubles are tested."""

    def __init__(self, form: Form, is_signed: bool) -> None:
        self._form = form
        self._is_signed = is_signed
        digits = form.bits - 1 if is_signed else form.bits
        self._end = 2.0**digits if digits <= _LARGEST_EXPONENT else np.inf
        self._lowest = -self._end if is_signed else 0.0
        self._largest_bits = (1 << digits) - 1

    def excludes(self, whole: Array) -> Array:
        return ~((whole >= self._lowest) & (whole < self._end) & np.isfinite(whole))

    def converted(self, whole: Array) -> Array:
        """What is out of range saturates, and a NaN gives 0, as on the GPU."""
        is_outside = self.excludes(whole)
        if not np.count_nonzero(is_outside):
            return self._exact(whole)
        width = width_of(self._form.bits)
        limit = width.choose(whole > 0, self._largest_bits, width.sign_bit if self._is_signed else 0)
        inside = as_numbers(self._exact(np.where(is_outside, 0.0, whole)))
        return from_numbers(width.choose(is_outside & ~np.isnan(whole), limit, inside), self._form)

    def _exact(self, whole: Array) -> Array:
        if self._form.dtype.kind == "O":
            return from_numbers(np.frompyfunc(int, 1, 1)(whole), self._form)
        return from_numbers(whole.astype(np.int64 if self._is_signed else np.uint64), self._form)


def _float_to_integer(request: Request, to_whole: Compute = np.trunc) -> Operation:
    allowed = _IntegerRange(request.result, is_signed="fptoui" not in request.name)

    def whole(values: Array) -> Array:
        return to_whole(values.astype(np.float64))

    conditions = [] if request.name.endswith(".sat") else [lambda values: allowed.excludes(whole(values))]
    return elementwise(request, lambda values: allowed.converted(whole(values)), conditions)


def _address_of(request: Request) -> Operation:
    """`ptrtoaddr` leaves out the bits of a pointer that are no part of its address."""
    pointer = request.operand_types[0].scalar
    assert isinstance(pointer, PointerType)
    assert isinstance(pointer.address_space, int)
    request.require(request.result.bits == request.setting.layout.index_bits(pointer.address_space))
    return _resize(request)


def _masked_pointer(request: Request) -> Operation:
    pointer, mask = request.operands
    untouched = (1 << pointer.bits) - (1 << mask.bits)
    return elementwise(request, lambda address, bits: address & (from_numbers(bits, pointer) | untouched))


BUILDERS: dict[str, Builder] = {
    "bitcast": _bitcast,
    **dict.fromkeys(("trunc", "zext", "sext", "ptrtoint", "inttoptr"), _resize),
    **dict.fromkeys(("llvm.fptrunc.round", "llvm.experimental.constrained.fptrunc"), _directed_truncation),
    **dict.fromkeys(("llvm.convert.to.fp16", "llvm.convert.from.fp16"), _half_in_integer),
    "ptrtoaddr": _address_of,
    "llvm.ptrmask": _masked_pointer,
    **dict.fromkeys(("fptrunc", "fpext"), _float_to_float),
    **dict.fromkeys(("sitofp", "uitofp"), _integer_to_float),
    **dict.fromkeys(("fptosi", "fptoui", "llvm.fptosi.sat", "llvm.fptoui.sat"), _float_to_integer),
    **dict.fromkeys(("llvm.lrint", "llvm.llrint"), partial(_float_to_integer, to_whole=np.rint)),
    **dict.fromkeys(
        ("llvm.lround", "llvm.llround"), partial(_float_to_integer, to_whole=floats.EXACT["llvm.round"])
    ),
}
