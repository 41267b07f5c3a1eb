"""Loads and stores of bytes, of which the listeners are told."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavelens.machine.events import Access, Kind, MemoryCause, Place, Use
from wavelens.machine.lanes import Lanes
from wavelens.machine.memory import addresses
from wavelens.machine.memory.address_map import AddressMap, Reach, positions_of
from wavelens.machine.memory.addresses import Window
from wavelens.machine.memory.regions import UNWRITTEN
from wavelens.machine.memory.storage import Bytes
from wavelens.machine.observed_group import ObservedGroup
from wavelens.semantics.arrays.values import UNDEFINED

Marks = NDArray[np.int32]
Loaded = tuple[Bytes, Marks | None]

_REACHES_KEPT = 4096
_NOTHING = Reach([], [])


class Memory:
    def __init__(self, group: ObservedGroup, map: AddressMap) -> None:
        self.map = map
        self.changes = 0
        """Rises when a store changes a byte, but only while there are `watchers`."""
        self.watchers = 0
        self._group = group
        self._hooks = group.hooks
        self._reaches: dict[tuple[int, int, int, bytes], Reach] = {}

    def reach(self, window: Window, pointers: NDArray[Any], size: int, lanes: Lanes, keep: bool) -> Reach:
        """`keep` is for LDS and private memory, where a loop touches the same bytes again and again."""
        if not (lanes.count and size):
            return _NOTHING
        if keep:
            key = window.aperture, size, lanes.bits, pointers.tobytes()
            if found := self._reaches.get(key):
                return found
        flat = addresses.flat_addresses(window, pointers)
        if len(flat) == 1:
            flat = flat.repeat(lanes.count)
        elif not lanes.is_all:
            flat = flat[lanes.indices]
        found = self.map.reach(flat, lanes.indices, size)
        if keep:
            if len(self._reaches) == _REACHES_KEPT:
                self._reaches.clear()
            self._reaches[key] = found
        return found

    def load(self, reach: Reach, size: int, lanes: Lanes, is_atomic: bool = False) -> Loaded:
        """A row of bytes for every lane of the group. It is zero in those that take no part."""
        loaded = self.gather(reach, size, lanes.count, self.announce, is_atomic)
        return loaded if lanes.is_all else self.spread(loaded, lanes)

    def spread(self, loaded: Loaded, lanes: Lanes) -> Loaded:
        """From a row for each of `lanes` to a row for each lane of the group."""
        if lanes.is_all:
            return loaded
        data, marks = loaded
        return _spread(data, lanes), None if marks is None else _spread(marks, lanes)

    def gather(
        self,
        reach: Reach,
        size: int,
        count: int,
        hear: Callable[[Access], None] | None,
        is_atomic: bool = False,
    ) -> Loaded:
        """A row of bytes for each of the `count` addresses that `reach` was made from.

        Without `hear`, the listeners learn nothing of it.
        """
        instruction = self._group.instruction
        parts = []
        for place, rows, positions in reach.inside:
            region = place.region
            data = region.storage.read(positions, size)
            marks = region.shadow.read(positions, size, place) if region.shadow else None
            if marks is not None and (is_unwritten := marks == UNWRITTEN).any():
                marks = np.where(is_unwritten, self._mark(MemoryCause.UNWRITTEN, place)[:, None], marks)
            if hear:
                hear(Access(instruction, Kind.LOAD, place, data, marks, is_atomic))
            if rows is None:
                return data, marks
            parts.append((rows, data, marks))
        all_data, all_marks = np.zeros((count, size), np.uint8), np.zeros((count, size), np.int32)
        for rows, data, marks in parts:
            all_data[rows] = data
            all_marks[rows] = 0 if marks is None else marks
        for place, rows, _ in reach.outside:
            all_marks[rows] = self._mark(MemoryCause.OUT_OF_BOUNDS, place)[:, None]
        if hear:
            self.report_outside(reach, Kind.LOAD)
        return all_data, all_marks if all_marks.any() else None

    def store(
        self, reach: Reach, data: Bytes, marks: Marks | None, lanes: Lanes, is_atomic: bool = False
    ) -> None:
        """`data` and `marks` have a row for every lane of the group, or one for all."""
        rows = narrow(data, lanes), None if marks is None else narrow(marks, lanes)
        for access in self.planned_stores(reach, rows, Kind.STORE, is_atomic):
            self.announce(access)
            self.commit(access)

    def planned_stores(self, reach: Reach, rows: Loaded, kind: Kind, is_atomic: bool = False) -> list[Access]:
        """`rows` has one for each address that `reach` was made from."""
        if reach.outside:
            self.report_outside(reach, kind)
        data, marks = rows
        instruction, accesses = self._group.instruction, []
        for place, chosen, _ in reach.inside:
            own_data = data if chosen is None else data[chosen]
            own_marks = marks if chosen is None or marks is None else marks[chosen]
            if own_marks is not None and not own_marks.any():
                own_marks = None
            if own_marks is not None and place.region.shadow is None:
                highest = np.zeros(self._group.size, np.int32)
                np.maximum.at(highest, place.lanes, own_marks.max(axis=1))
                self._group.report_use(Use.GLOBAL_STORE, highest)
            accesses.append(Access(instruction, kind, place, own_data, own_marks, is_atomic))
        return accesses

    def commit(self, access: Access) -> None:
        place = access.place
        region, positions = place.region, positions_of(place)
        before = region.storage.read(positions, place.size) if self.watchers else None
        region.storage.write(positions, access.data)
        if region.shadow:
            region.shadow.write(positions, place.size, access.marks, place)
        if before is not None and not np.array_equal(before, region.storage.read(positions, place.size)):
            self.changes += 1

    def announce(self, access: Access) -> None:
        for hook in self._hooks.accessed:
            hook(access)

    def report_outside(self, reach: Reach, kind: Kind) -> None:
        for piece in reach.outside:
            for hook in self._hooks.out_of_bounds:
                hook(self._group.instruction, kind, piece.place)

    def _mark(self, cause: MemoryCause, place: Place) -> Marks:
        return np.asarray(self._group.origin_in(cause, place) | UNDEFINED)


def narrow(rows: NDArray[Any], lanes: Lanes) -> NDArray[Any]:
    """From a row for each lane of the group, or one for all, to a row for each of `lanes`."""
    if len(rows) == 1:
        return rows.repeat(lanes.count, axis=0)
    return rows if lanes.is_all else rows[lanes.indices]


def _spread(rows: NDArray[Any], lanes: Lanes) -> NDArray[Any]:
    spread = np.zeros((len(lanes.mask), rows.shape[1]), rows.dtype)
    spread[lanes.indices] = rows
    return spread
