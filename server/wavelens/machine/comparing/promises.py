"""The `range` and `nofpclass` promises of arguments and results. A value that breaks one is poison."""

from typing import NamedTuple

import numpy as np

from wavelens.amdgpu.immediates.masks import classes_named
from wavelens.analysis.ranges import Interval, promised_ranges
from wavelens.ir.attributes import Attributes
from wavelens.ir.floats import FORMATS, FloatFormat
from wavelens.ir.instructions import Argument, Call, Local
from wavelens.semantics.arrays.floats import classes
from wavelens.semantics.arrays.group import Cause, Group
from wavelens.semantics.arrays.integers import as_numbers
from wavelens.semantics.arrays.values import Array, LaneValue, data_of
from wavelens.syntax.types import Type


class Promise(NamedTuple):
    ranges: tuple[tuple[Interval, ...], ...] = ()
    format: FloatFormat | None = None
    excluded_classes: int = 0

    def is_broken_by(self, data: Array) -> Array:
        if self.format:
            return classes(data, self.format) & self.excluded_classes != 0
        is_broken = np.zeros(data.shape, np.bool_)
        for intervals in self.ranges:
            is_broken |= ~np.any([_is_within(as_numbers(data), *each) for each in intervals], axis=0)
        return is_broken

    def enforced(self, group: Group, value: LaneValue) -> LaneValue:
        return group.spoil(value, self.is_broken_by(data_of(value)), Cause.BROKEN_PROMISE)


def promise_of(value: Local) -> Promise | None:
    if ranges := promised_ranges(value):
        return Promise(ranges)
    if isinstance(value, Argument):
        return float_promise(value.type, value.attributes)
    if isinstance(value, Call) and value.type.scalar.text in FORMATS:
        declared = [value.prototype.return_attributes] if value.prototype else []
        return float_promise(value.type, value.return_attributes, *declared)
    return None


def float_promise(type: Type, *attributes: Attributes) -> Promise | None:
    format = FORMATS.get(type.scalar.text)
    excluded = classes_named(" ".join(each.words.get("nofpclass", "") for each in attributes))
    return Promise((), format, excluded) if format and excluded else None


def _is_within(numbers: Array, start: int, end: int) -> Array:
    if start <= end:
        return (numbers >= start) & (numbers < end)
    return (numbers >= start) | (numbers < end)
