"""A work-group as listeners see it: where it stands, and where its marks came from."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelens.ir.instructions import Instruction
from wavelens.machine.events import Origin, Place, Use
from wavelens.machine.lanes import Lanes, LaneSets
from wavelens.machine.memory.regions import Region
from wavelens.semantics.arrays.group import Group
from wavelens.semantics.arrays.values import ORIGIN_MASK, UNDEFINED, Array, LaneValue, Marked, lane_marks

FIRST_FREE_ORIGIN = ORIGIN_MASK - 4096
"""Listeners may use this origin and those above it as they like, and any at the level `NOTED`."""

_CALLERS_TOLD_APART = 4
_Hook = Sequence[Callable[..., Any]]


class Hooks(NamedTuple):
    """For each method of `Listener`, that of each listener which overrides it."""

    group_started: _Hook
    group_ended: _Hook
    block_entered: _Hook
    accessed: _Hook
    out_of_bounds: _Hook
    fenced: _Hook
    barrier_signalled: _Hook
    barrier_passed: _Hook
    waves_ended: _Hook
    copy_started: _Hook
    copy_finished: _Hook
    waited: _Hook
    marked_value_used: _Hook
    faulted: _Hook
    argument_bound: _Hook


class _Source(NamedTuple):
    cause: Hashable
    instruction: Instruction
    callers: tuple[Instruction, ...]
    region: Region | None
    details: NDArray[np.int64]
    """For each lane, from the last time that it made such a mark."""


class ObservedGroup(Group):
    instruction: Instruction

    def __init__(self, size: int, wave_size: int, hooks: Hooks) -> None:
        super().__init__(size, wave_size)
        self.wave_count = size // wave_size
        self.hooks = hooks
        self.lane_sets = LaneSets(size, wave_size)
        self.lanes: Lanes = self.lane_sets.of((1 << size) - 1)
        self.callers: tuple[Instruction, ...] = ()
        """The calls that led to the current function, outermost first."""
        self._sources: list[_Source] = []
        self._source_numbers: dict[Hashable, int] = {}

    def activate(self, lanes: Lanes) -> None:
        self.lanes = lanes
        self.active = None if lanes.is_all else lanes.mask

    def origin(self, cause: Hashable, lanes: Array, sources: Array | None = None) -> Array:
        """An origin for each lane of the group. `origin_of` gives each lane's entry of `sources` back."""
        details = 0 if sources is None else np.broadcast_to(sources, self.size)[lanes]
        return self._origins(cause, None, lanes, details) + np.arange(self.size, dtype=np.int32)

    def origin_in(self, cause: Hashable, place: Place) -> Array:
        """An origin for each entry of the place."""
        return (self._origins(cause, place.region, place.lanes, place.offsets) + place.lanes).astype(np.int32)

    def origin_of(self, mark: int) -> Origin | None:
        """None for the mark of a constant such as `poison`, and for one that a listener chose itself."""
        runs_below, lane = divmod((int(mark) & ORIGIN_MASK) - FIRST_FREE_ORIGIN, self.size)
        if mark < UNDEFINED or not 0 < -runs_below <= len(self._sources):
            return None
        cause, instruction, callers, region, details = self._sources[-runs_below - 1]
        return Origin(cause, instruction, lane, int(details[lane]), region, callers)

    def fault(self, cause: Hashable, lanes: Array) -> None:
        for hook in self.hooks.faulted:
            hook(self.instruction, cause, lanes)

    def used(self, use: Use, value: LaneValue, lanes: Lanes) -> Array:
        """The value's data, once the listeners know of any marks that it has in those lanes."""
        if type(value) is not Marked:
            data: Array = value
            return data
        self.report_marks(use, value, lanes)
        return value.data

    def report_marks(self, use: Use, value: LaneValue, lanes: Lanes) -> None:
        marks = lane_marks(value) if self.hooks.marked_value_used else None
        if marks is not None:
            self.report_use(use, np.where(lanes.mask, marks, np.int32(0)))

    def report_use(self, use: Use, marks: Array) -> None:
        if np.count_nonzero(marks):
            for hook in self.hooks.marked_value_used:
                hook(self.instruction, use, marks)

    def _origins(self, cause: Hashable, region: Region | None, lanes: Array, details: Array | int) -> int:
        """The origin of lane 0. Each instruction and cause has a run of origins, one for each lane.

        The runs count downwards. A result takes its operands' greatest mark, so the earliest cause wins.
        """
        key = cause, self.instruction, region, self.callers[-_CALLERS_TOLD_APART:]
        number = self._source_numbers.get(key)
        if number is None:
            if (len(self._sources) + 2) * self.size > FIRST_FREE_ORIGIN:
                return 0
            by_lane = np.zeros(self.size, np.int64)
            self._sources.append(_Source(cause, self.instruction, self.callers, region, by_lane))
            number = self._source_numbers[key] = len(self._sources)
        self._sources[number - 1].details[lanes] = details
        return FIRST_FREE_ORIGIN - number * self.size
