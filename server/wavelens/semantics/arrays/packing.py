"""The same bits as another type, or as the bytes of memory. The first element is the lowest."""

from collections.abc import Callable
from math import gcd

import numpy as np

from wavelens.semantics.arrays.forms import Form, integer_form
from wavelens.semantics.arrays.values import (
    Array,
    LaneValue,
    Marked,
    as_bits,
    undefined_bits,
    with_undefined_bits,
)


def reinterpreter(source: Form, result: Form) -> Callable[[LaneValue], LaneValue]:
    """What `bitcast` does. A result with more bits than the source ends in zeros; one with fewer is cut."""
    if source == result:
        return lambda value: value
    convert = _converter(source, result)
    unsigned_source, unsigned_result = (integer_form(each.bits, each.shape) for each in (source, result))
    convert_bits = _converter(unsigned_source, unsigned_result)
    element_mask = (1 << source.bits) - 1

    def reinterpret(value: LaneValue) -> LaneValue:
        if type(value) is not Marked:
            return convert(value)
        bits = convert_bits((undefined_bits(value) & element_mask).astype(unsigned_source.dtype))
        return with_undefined_bits(
            convert(value.data), _regrouped(value.marks, source, result), as_bits(bits)
        )

    return reinterpret


def _converter(source: Form, result: Form) -> Callable[[Array], Array]:
    dtype, shape = result.dtype, (-1, *result.shape)
    if source.fills_dtype and result.fills_dtype and source.total_bits == result.total_bits:
        if source.bits == result.bits and source.shape == result.shape:
            return lambda array: array.view(dtype)
        return lambda array: np.ascontiguousarray(array).view(dtype).reshape(shape)
    return lambda array: _from_digits(_digits(array, source), result)


def _digits(array: Array, form: Form) -> Array:
    """A row for each lane, with a 0 or 1 for each of its bits."""
    if form.dtype.kind == "O":
        size = -(-form.bits // 8)
        joined = b"".join(each.to_bytes(size, "little") for each in array.flat)
        octets = np.frombuffer(joined, np.uint8)
    else:
        octets = np.ascontiguousarray(array).view(np.uint8)
    by_element = octets.reshape(len(array), form.elements, -1)
    return np.unpackbits(by_element, axis=2, count=form.bits, bitorder="little").reshape(len(array), -1)


def _from_digits(digits: Array, form: Form) -> Array:
    lanes = len(digits)
    by_element = _resized(digits, form.total_bits).reshape(lanes * form.elements, form.bits)
    if form.dtype.kind == "O":
        rows = np.packbits(by_element, axis=1, bitorder="little")
        elements = np.array([int.from_bytes(row.tobytes(), "little") for row in rows], object)
    else:
        padded = _resized(by_element, 8 * form.dtype.itemsize)
        elements = np.packbits(padded, axis=1, bitorder="little").view(form.dtype)
    return elements.reshape(lanes, *form.shape)


def _regrouped(marks: Array, source: Form, result: Form) -> Array:
    """Each element of the result takes the greatest mark of those that it overlaps."""
    unit = gcd(source.bits, result.bits)
    units = marks.reshape(len(marks), -1).repeat(source.bits // unit, axis=1)
    by_element = _resized(units, result.total_bits // unit).reshape(len(marks), *result.shape, -1)
    return by_element.max(axis=-1)


def _resized(rows: Array, length: int) -> Array:
    if rows.shape[1] >= length:
        return rows[:, :length]
    padded = np.zeros((len(rows), length), rows.dtype)
    padded[:, : rows.shape[1]] = rows
    return padded
