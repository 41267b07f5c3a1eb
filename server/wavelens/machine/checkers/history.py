"""The accesses to one region that some wave may not yet be ordered after."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.machine.checkers.faults import Site
from wavelens.machine.checkers.footprints import Footprint, Pages, bytes_of, footprint_of, is_ascending
from wavelens.machine.checkers.ordering import Progress
from wavelens.machine.events import Access, Counter, Kind, Place
from wavelens.machine.memory.regions import Region

_MOST_RECORDS = 1024
_MOST_FOOTPRINTS = 4096


class Record:
    __slots__ = ("access", "copy_counter", "doubtful", "finished", "footprint", "progress", "site", "time")

    def __init__(
        self, site: Site, access: Access, time: int, progress: Progress, doubtful: NDArray[np.bool_] | None
    ) -> None:
        self.site = site
        self.access = access
        self.time = time
        self.progress = progress
        """Which of its wave's notes must have reached `time` for the access to be over."""
        self.doubtful = doubtful
        """For each lane of the group, whether a guess decided that it touches these bytes."""
        self.copy_counter: Counter | None = None
        self.finished: NDArray[np.int64] | None = None
        """For an asynchronous copy, the time at which each wave waited for it."""
        self.footprint: Footprint | None = None


class _Pile:
    """Records of one kind. The union of their footprints is worked out only when somebody asks."""

    def __init__(self) -> None:
        self.records: dict[tuple[Site, Place], Record] = {}
        self.unmerged: list[Record] = []
        self.whole = 0
        self.by_wave: list[int] | None = None


class History:
    def __init__(self, region: Region, wave_size: int, wave_count: int) -> None:
        self._wave_size = wave_size
        self._wave_count = wave_count
        self._pages = None if region.space is AddressSpace.LDS else Pages()
        self._footprints: dict[Place, Footprint] = {}
        self._piles: dict[tuple[Kind, bool], _Pile] = {}
        """By kind, and by whether they are atomic."""

    @property
    def records(self) -> Iterator[Record]:
        return (record for pile in self._piles.values() for record in pile.records.values())

    def clear(self) -> None:
        self._piles.clear()
        if self._pages:
            self._pages = Pages()
            self._footprints.clear()

    def keep(self, is_needed: Callable[[Record], bool]) -> None:
        records = [record for pile in self._piles.values() for record in pile.records.values()]
        needed = list(filter(is_needed, records))
        if len(needed) < len(records):
            self._piles.clear()
            for record in needed:
                self.add(record)

    def add(self, record: Record) -> None:
        """A later run of an instruction on the same bytes takes the place of the earlier one."""
        access = record.access
        pile = self._piles.get((access.kind, access.is_atomic))
        if pile is None:
            pile = self._piles[access.kind, access.is_atomic] = _Pile()
        pile.records[record.site, access.place] = record
        pile.unmerged.append(record)
        # Past these limits the oldest accesses are forgotten, which can hide a race but never invents one.
        if len(pile.records) > _MOST_RECORDS:
            del pile.records[next(iter(pile.records))]
        if len(pile.unmerged) > 2 * _MOST_RECORDS:
            pile.unmerged = list(pile.records.values())
        if self._pages and self._pages.is_full:
            self.clear()

    def rivals_of(self, record: Record) -> list[Record]:
        """Those in which another wave touches one of its bytes, with a write on one side or both.

        It is its own rival if two of its waves write the same byte.
        """
        access = record.access
        rivals: list[Record] = []
        is_load = access.kind is Kind.LOAD
        for (kind, is_atomic), pile in self._piles.items():
            if (is_load and kind is Kind.LOAD) or (is_atomic and access.is_atomic):
                continue
            footprint = self._footprint(record)
            self._merge(pile)
            if footprint.whole & pile.whole and self._may_cross_waves(footprint, pile):
                rivals += (each for each in pile.records.values() if self._is_rival(each, footprint))
        if not (is_load or access.is_atomic) and self._overlaps_itself(record):
            rivals.append(record)
        return rivals

    def stores_beneath(self, first: Record, second: Record) -> Iterator[Record]:
        """Those in which a wave wrote bytes that both accesses touch, and that it reads in one."""
        reader, writer = (first, second) if first.access.kind is Kind.LOAD else (second, first)
        read, written = self._footprint(reader).by_wave, self._footprint(writer).whole
        for record in (each for each in self.records if each.access.kind is Kind.STORE):
            stored = self._footprint(record).by_wave
            if any(own & wanted & written for own, wanted in zip(stored, read, strict=True)):
                yield record

    def _overlaps_itself(self, record: Record) -> bool:
        if self._pages and is_ascending(record.access.place):
            return False
        return self._footprint(record).overlaps_itself

    def _is_rival(self, record: Record, footprint: Footprint) -> bool:
        own = self._footprint(record)
        if not own.whole & footprint.whole:
            return False
        # A wave has to wait for its own copies too.
        return record.finished is not None or _cross_waves(own.by_wave, footprint.by_wave)

    def _may_cross_waves(self, footprint: Footprint, pile: _Pile) -> bool:
        """A quick way out for waves that each use a part of their own again and again."""
        if pile.by_wave is None:
            if any(record.finished is not None for record in pile.records.values()):
                return True
            pile.by_wave = [0] * self._wave_count
            for record in pile.records.values():
                pile.by_wave = _united(pile.by_wave, self._footprint(record))
        return _cross_waves(pile.by_wave, footprint.by_wave)

    def _merge(self, pile: _Pile) -> None:
        for record in pile.unmerged:
            footprint = self._footprint(record)
            pile.whole |= footprint.whole
            if pile.by_wave is not None:
                pile.by_wave = _united(pile.by_wave, footprint) if record.finished is None else None
        pile.unmerged.clear()

    def _footprint(self, record: Record) -> Footprint:
        if record.footprint is None:
            place = record.access.place
            if place not in self._footprints:
                if len(self._footprints) == _MOST_FOOTPRINTS:
                    self._footprints.clear()
                positions = self._pages.positions_of(place) if self._pages else bytes_of(place)
                self._footprints[place] = footprint_of(place, positions, self._wave_size, self._wave_count)
            record.footprint = self._footprints[place]
        return record.footprint


def _united(by_wave: list[int], footprint: Footprint) -> list[int]:
    return [old | new for old, new in zip(by_wave, footprint.by_wave, strict=True)]


def _cross_waves(first: list[int], second: list[int]) -> bool:
    """Whether one wave's bytes in the first meet another wave's bytes in the second."""
    first_so_far = second_so_far = 0
    for own_first, own_second in zip(first, second, strict=True):
        if own_first & second_so_far or own_second & first_so_far:
            return True
        first_so_far |= own_first
        second_so_far |= own_second
    return False
