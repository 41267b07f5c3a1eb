"""Which accesses of other waves each wave can rely on being over.

Every access has a time, which rises through the run. At a barrier each wave leaves a note of the time, and of
how far its accesses are complete. Barriers match by count, so a wave that has waited `k` times knows what
every other wave noted at its `k`th arrival. For example, wave 0 stores at time 5, fences, and arrives. Wave 1
then passes its first barrier, and knows that wave 0 is complete up to time 5.
"""

from collections import Counter as Tally
from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from wavelens.machine.checkers.faults import Site

NEVER = np.iinfo(np.int64).max
Waves = NDArray[np.bool_]


class Progress(IntEnum):
    """The three times that a wave notes."""

    ISSUED = 0
    LDS_COMPLETE = 1
    GLOBAL_COMPLETE = 2


_PROGRESSES = range(len(Progress))
_Notes = list[list[int]]
"""For each kind of `Progress`, a time for each wave."""


class _Meeting:
    """The notes that the waves leave at one barrier."""

    def __init__(self, wave_count: int) -> None:
        # A wave that has ended does not come, and all that it did is over.
        self.notes: _Notes = [[NEVER] * wave_count for _ in _PROGRESSES]
        self.arrivals: list[tuple[Site, list[int]]] = []

    def site_of(self, wave: int) -> Site | None:
        return next((site for site, waves in self.arrivals if wave in waves), None)


class Ordering:
    """It uses lists, since a group has too few waves for NumPy to pay."""

    def __init__(self, wave_count: int) -> None:
        self.time = 0
        self._own: _Notes = [[0] * wave_count for _ in _PROGRESSES]
        """How far each wave's accesses are complete."""
        self._known: list[_Notes] = [[[0] * wave_count for _ in _PROGRESSES]] * wave_count
        """Never changed in place, so waves that pass the same barriers share one object."""
        self._known_array: NDArray[np.int64] | None = None
        self._wave_count = wave_count
        self._meetings: dict[int, _Meeting] = {}
        self._last_passed: list[_Meeting | None] = [None] * wave_count
        self._signalled = [0] * wave_count
        self._passings: Tally[tuple[Site, bytes]] = Tally()

    @property
    def known(self) -> NDArray[np.int64]:
        """For each `Progress`, what the wave of the first axis knows of the wave of the last."""
        if self._known_array is None:
            self._known_array = np.array(self._known, np.int64)
        return self._known_array

    def known_to_all(self, live: Waves) -> list[int]:
        """For each `Progress`, the time up to which every live wave knows it of every other."""
        distinct = {id(known): known for known in compress(self._known, live.tolist())}.values()
        return [min([min(known[progress]) for known in distinct]) for progress in _PROGRESSES]

    def least_complete(self, progress: Progress, waves: Waves) -> int:
        return min(compress(self._own[progress], waves.tolist()))

    def tick(self) -> int:
        self.time += 1
        return self.time

    def complete(self, progress: Progress, waves: Waves, up_to: int | None = None) -> None:
        """Up to now, unless an earlier time is given."""
        own = self._own[progress]
        for wave in _numbers(waves):
            own[wave] = self.time if up_to is None else max(own[wave], up_to)

    def arrive(self, site: Site, waves: Waves, counts: NDArray[np.int64]) -> None:
        """`counts` has each wave's arrivals, this one included."""
        self._own[Progress.ISSUED] = [self.time] * self._wave_count
        self._passings[site, waves.tobytes()] += 1
        for count, some in _by_count(waves, counts).items():
            meeting = self._meetings.get(count) or self._meetings.setdefault(count, _Meeting(len(waves)))
            for noted, own in zip(meeting.notes, self._own, strict=True):
                for wave in some:
                    noted[wave] = own[wave]
            meeting.arrivals.append((site, some))

    def leave(self, waves: Waves, counts: NDArray[np.int64], live: Waves) -> None:
        """`counts` has each wave's completed waits, this one included."""
        for count, some in _by_count(waves, counts).items():
            if meeting := self._meetings.get(count):
                self._learn(some, meeting.notes)
                for wave in some:
                    self._last_passed[wave] = meeting
        self._meetings.pop(min(compress(counts.tolist(), live.tolist())), None)

    def meet_all(self) -> None:
        """As if all waves passed a barrier with its fences, here and now."""
        self._own = [[self.time] * self._wave_count for _ in _PROGRESSES]
        self._learn(range(self._wave_count), self._own)

    def signal(self, waves: Waves) -> None:
        """The waves have written something that another may be waiting for."""
        for wave in _numbers(waves):
            self._signalled[wave] = self.time

    def take_signals(self, waves: Waves) -> None:
        """The waves act on a signal, so all that others did before their last signal counts as over."""
        self._learn(_numbers(waves), [self._signalled] * len(_PROGRESSES))

    def last_barrier(self, wave: int, as_seen_by: int) -> Site | None:
        """Where the wave arrived at the barrier that `as_seen_by` passed last."""
        meeting = self._last_passed[as_seen_by]
        return meeting.site_of(wave) if meeting else None

    def barriers_passed_by(self, wave: int) -> Tally[Site]:
        passed: Tally[Site] = Tally()
        for (site, waves), count in self._passings.items():
            if waves[wave]:
                passed[site] += count
        return passed

    def _learn(self, waves: Iterable[int], notes: _Notes) -> None:
        before = after = None
        for wave in waves:
            if after is None or self._known[wave] is not before:
                before = self._known[wave]
                after = [list(map(max, old, new)) for old, new in zip(before, notes, strict=True)]
            self._known[wave] = after
        self._known_array = None


def _numbers(waves: Waves) -> Iterator[int]:
    return compress(range(len(waves)), waves.tolist())


def _by_count(waves: Waves, counts: NDArray[np.int64]) -> dict[int, list[int]]:
    by_count: dict[int, list[int]] = {}
    for wave, count in compress(enumerate(counts.tolist()), waves.tolist()):
        by_count.setdefault(count, []).append(wave)
    return by_count
