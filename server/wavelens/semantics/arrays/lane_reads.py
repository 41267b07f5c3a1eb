"""The steps that all cross-lane operations share: finding, reading and missing other lanes."""

from collections.abc import Callable

import numpy as np

from wavelens.semantics.arrays.group import Cause, Group
from wavelens.semantics.arrays.values import (
    UNDEFINED,
    Array,
    LaneValue,
    Marked,
    add_marks,
    data_of,
    in_every_lane,
    lane_marks,
    merge,
    rearranged,
    take_lanes,
)

IfAbsent = Callable[[Group, LaneValue, Array, Array], LaneValue]
"""From the result so far, the lanes whose source is absent, and the sources, to the final result."""

NO_LANE = -1


def read_lanes(group: Group, value: LaneValue, sources: Array, if_absent: IfAbsent) -> LaneValue:
    """Each lane reads the lane of its own wave that `sources` names, which may be `NO_LANE`."""
    places = group.wave_starts + sources
    result = take_lanes(value, places)
    is_absent = sources == NO_LANE
    if group.active is not None:
        is_absent = group.active & (is_absent | ~group.active[places])
    return if_absent(group, result, is_absent, sources) if np.count_nonzero(is_absent) else result


def zeros_like(value: LaneValue) -> LaneValue:
    if type(value) is tuple:
        return tuple(map(zeros_like, value))
    data = data_of(value)
    return np.zeros((1, *data.shape[1:]), data.dtype)


def undefined(group: Group, result: LaneValue, lanes: Array, sources: Array) -> LaneValue:
    """The hardware reads a register that the inactive lane never set."""
    return group.spoil(merge(lanes, zeros_like(result), result), lanes, Cause.ABSENT_LANE, UNDEFINED, sources)


def doubtful_zero(group: Group, result: LaneValue, lanes: Array, sources: Array) -> LaneValue:
    return doubtful(group, merge(lanes, zeros_like(result), result), lanes, sources)


def doubtful(group: Group, result: LaneValue, lanes: Array, sources: Array) -> LaneValue:
    return group.spoil(result, group.doubts(lanes, sources), Cause.ABSENT_LANE, UNDEFINED, sources)


def falling_back_on(fallback: LaneValue) -> IfAbsent:
    """The code has said what it wants in this case, so nothing is marked."""
    return lambda group, result, lanes, sources: merge(lanes, fallback, result)


def read_by_index(
    group: Group, value: LaneValue, index: LaneValue, if_absent: IfAbsent, span: int | None = None
) -> LaneValue:
    """The index counts modulo `span`, within the lane's own part of the wave of that size."""
    span = span or group.wave_size
    wanted = in_every_lane(data_of(index), group.size).astype(np.int64)
    sources = wanted % span
    if span < group.wave_size:
        sources += group.lane_numbers // span * span
    result = read_lanes(group, value, sources, if_absent)
    if np.count_nonzero(has_wrapped := wanted >= group.wave_size):
        result = doubtful(group, result, group.active_among(has_wrapped), wanted)
    return add_marks(result, index.marks) if type(index) is Marked else result


def by_wave(group: Group, array: Array) -> Array:
    """With the lane axis split into waves and their lanes."""
    return in_every_lane(array, group.size).reshape(-1, group.wave_size, *array.shape[1:])


def from_waves(group: Group, array: Array) -> Array:
    """Gives each lane its wave's entry."""
    return array if len(array) == 1 else array.repeat(group.wave_size, axis=0)


def active_by_wave(group: Group) -> Array:
    return by_wave(group, np.ones(1, np.bool_) if group.active is None else group.active)


def first_active(group: Group, value: LaneValue) -> LaneValue:
    """The value in the first active lane of each wave."""
    places = group.wave_starts[:: group.wave_size]
    if group.active is not None:
        places = places + active_by_wave(group).argmax(axis=1)
    return rearranged(lambda array: from_waves(group, array), take_lanes(value, places))


def with_wave_marks(group: Group, result: LaneValue, *operands: LaneValue) -> LaneValue:
    """For a result that depends on every active lane of the wave."""
    marks = lane_marks(*operands)
    if marks is None:
        return result
    greatest = np.where(active_by_wave(group), by_wave(group, marks), 0).max(axis=1)
    return add_marks(result, from_waves(group, greatest))


def spoiled_unless_uniform(group: Group, result: LaneValue, *operands: LaneValue) -> LaneValue:
    """The instruction takes these operands from scalar registers, so a wave must agree on them."""
    for operand in operands:
        data = data_of(operand)
        if len(data) == 1:
            continue
        own, first = (np.ascontiguousarray(each) for each in (data, first_active(group, data)))
        if data.dtype.kind != "O":
            own, first = (each.view(np.uint8).reshape(len(each), -1) for each in (own, first))
        if np.count_nonzero(differs := group.active_among(own != first)):
            waves = from_waves(group, by_wave(group, differs).any(axis=1))
            result = group.spoil(result, waves, Cause.NOT_UNIFORM, UNDEFINED)
    return result


def fills_groups(group: Group, size: int) -> bool:
    """Whether each aligned run of that many lanes is wholly active or wholly inactive."""
    if group.active is None:
        return True
    runs = group.active.reshape(-1, size)
    return bool((runs.all(axis=1) == runs.any(axis=1)).all())
