"""A value in every lane, and the marks that say which of its elements cannot be relied on.

A scalar is an array of shape (lanes,), a vector one of shape (lanes, count), and a struct or array a tuple.
A value that is the same in all lanes may have a lane axis of length 1. Values are shared, so nothing may
write into one.

A mark is a level combined with an origin, a number that whoever runs the code chooses. A result carries the
greatest mark among the elements that it was computed from.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any
"""A NumPy array. Its type is known only at run time, where NumPy's own annotations give up."""
LaneValue: TypeAlias = Any
"""An `Array`, a `Marked`, a tuple of values, or None for a type that holds no data."""

ORIGIN_MASK = (1 << 24) - 1
NOTED = 1 << 24
"""The value is defined, and somebody wants to see where it goes."""
UNDEFINED = 2 << 24
"""It has some bits, but nothing says which: `undef`, unwritten memory, an absent lane, or frozen poison."""
POISON = 3 << 24


class Marked:
    """Takes the place of an array that has marks, so that unmarked values pay nothing for them."""

    __slots__ = ("bits", "data", "marks")

    def __init__(self, data: Array, marks: Array, bits: Array | None = None) -> None:
        self.data = data
        self.marks = marks
        """An int32 for each element, 0 where it is clean. Its lane axis may differ from that of `data`."""
        self.bits = bits
        """Which bits of each `UNDEFINED` element are so, in an unsigned type. None if all are."""

    def __repr__(self) -> str:
        return f"Marked({self.data!r}, {self.marks!r})"


def data_of(value: LaneValue) -> Array:
    return value.data if type(value) is Marked else value


def marks_of(value: LaneValue) -> Array | None:
    return value.marks if type(value) is Marked else None


def immediate(value: LaneValue) -> int:
    """The number of an operand that must be a constant."""
    return int(data_of(value).item(0))


def marked(data: Array, marks: Array | None, bits: Array | None = None) -> LaneValue:
    """The plain array, if no element has a mark."""
    return Marked(data, marks, bits) if marks is not None and np.count_nonzero(marks) else data


def add_marks(value: LaneValue, marks: Array) -> LaneValue:
    """`marks` has one for each element, or one for each lane."""
    if type(value) is tuple:
        return tuple(add_marks(member, marks) for member in value)
    data, own = data_of(value), marks_of(value)
    marks = marks.astype(np.int32, copy=False)
    if marks.ndim < data.ndim:
        marks = np.repeat(marks[:, None], data.shape[1], axis=1)
    return marked(data, marks if own is None else np.maximum(own, marks))


def greatest_marks(values: Sequence[LaneValue]) -> Array | None:
    """Element by element."""
    present = [value.marks for value in values if type(value) is Marked]
    return reduce(np.maximum, present) if present else None


def lane_marks(*values: LaneValue) -> Array | None:
    """The greatest mark in each lane, among all elements and members."""
    found = []
    for value in values:
        marks = lane_marks(*value) if type(value) is tuple else marks_of(value)
        if marks is not None:
            found.append(marks if marks.ndim == 1 else marks.max(axis=1))
    return reduce(np.maximum, found) if found else None


def rearranged(move: Callable[..., Array], *values: LaneValue) -> LaneValue:
    """Applies a function that only moves elements about, to the data and to the marks alike."""
    if type(values[0]) is tuple:
        return tuple(rearranged(move, *members) for members in zip(*values, strict=True))
    if Marked not in map(type, values):
        return move(*values)
    data = move(*map(data_of, values))
    marks = move(*map(_marks_or_zeros, values))
    if any(type(value) is Marked and value.bits is not None for value in values):
        return marked(data, marks, move(*map(undefined_bits, values)))
    return marked(data, marks)


def merge(lanes: Array, new: LaneValue, old: LaneValue) -> LaneValue:
    """`new` in the lanes where the mask is true, and `old` in the rest."""
    if new is old:
        return new
    return rearranged(lambda a, b: np.where(lanes if a.ndim == 1 else lanes[:, None], a, b), new, old)


def take_lanes(value: LaneValue, sources: Array) -> LaneValue:
    """Lane `i` of the result is lane `sources[i]` of the value."""
    return rearranged(lambda array: array if len(array) == 1 else array.take(sources, axis=0), value)


def in_every_lane(array: Array, size: int) -> Array:
    return array if len(array) == size else array.repeat(size, axis=0)


def as_bits(array: Array) -> Array:
    """Floats and bools as the unsigned integers that hold them."""
    return array if array.dtype.kind in "uO" else array.view(_UNSIGNED_BY_SIZE[array.itemsize])


def undefined_bits(value: LaneValue) -> Array:
    """For each element, the bits that its mark applies to."""
    data = as_bits(data_of(value))
    none = np.zeros((1, *data.shape[1:]), data.dtype)
    if type(value) is not Marked:
        return none
    whole = np.where(value.marks != 0, ~none, none)
    return whole if value.bits is None else np.where(is_undefined(value.marks), value.bits, whole)


def with_undefined_bits(data: Array, marks: Array, bits: Array) -> LaneValue:
    """Clears the `UNDEFINED` mark of each element in which no bit is undefined any more."""
    return marked(data, np.where(is_undefined(marks) & (bits == 0), np.int32(0), marks), bits)


def is_undefined(marks: Array) -> Array:
    """Which marks are at the level `UNDEFINED`, and not above or below it."""
    return (marks >= UNDEFINED) & (marks < POISON)


def _marks_or_zeros(value: LaneValue) -> Array:
    return value.marks if type(value) is Marked else np.zeros((1, *value.shape[1:]), np.int32)


_UNSIGNED_BY_SIZE = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}
