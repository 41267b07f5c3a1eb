"""Which accesses of other waves each wave can rely on being over.

Every access has a time, which rises through the run. At a barrier each wave leaves a note of the time, and of
how far its accesses are complete. Barriers match by count, so a wave that has waited `k` times knows what
every other wave noted at its `k`th arrival. For example, wave 0 stores at time 5, fences, and arrives. Wave 1
then passes its first barrier, and knows that wave 0 is complete up to time 5.
"""

from collections import Counter as Tally
from enum import IntEnum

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


class _Meeting:
    """The notes that the waves leave at one barrier."""

    def __init__(self, wave_count: int) -> None:
        # A wave that has ended does not come, and all that it did is over.
        self.notes = np.full((len(Progress), wave_count), NEVER)
        self.arrivals: list[tuple[Site, Waves]] = []

    def site_of(self, wave: int) -> Site | None:
        return next((site for site, waves in self.arrivals if waves[wave]), None)


class Ordering:
    def __init__(self, wave_count: int) -> None:
        self.time = 0
        self.own = np.zeros((len(Progress), wave_count), np.int64)
        """How far each wave's accesses are complete."""
        self.known = np.zeros((wave_count, len(Progress), wave_count), np.int64)
        """What the wave of the first axis knows of the wave of the last."""
        self._wave_count = wave_count
        self._meetings: dict[int, _Meeting] = {}
        self._last_passed: list[_Meeting | None] = [None] * wave_count
        self._signalled = np.zeros(wave_count, np.int64)
        self._passings: Tally[tuple[Site, bytes]] = Tally()

    def tick(self) -> int:
        self.time += 1
        return self.time

    def complete(self, progress: Progress, waves: Waves) -> None:
        self.own[progress, waves] = self.time

    def arrive(self, site: Site, waves: Waves, counts: NDArray[np.int64]) -> None:
        """`counts` has each wave's arrivals, this one included."""
        self.own[Progress.ISSUED] = self.time
        self._passings[site, waves.tobytes()] += 1
        for count, some in _by_count(waves, counts):
            meeting = self._meetings.get(count) or self._meetings.setdefault(count, _Meeting(len(waves)))
            np.copyto(meeting.notes, self.own, where=some)
            meeting.arrivals.append((site, some))

    def leave(self, waves: Waves, counts: NDArray[np.int64], live: Waves) -> None:
        """`counts` has each wave's completed waits, this one included."""
        for count, some in _by_count(waves, counts):
            if meeting := self._meetings.get(count):
                np.maximum(self.known, meeting.notes, out=self.known, where=some[:, None, None])
                for wave in np.flatnonzero(some).tolist():
                    self._last_passed[wave] = meeting
        self._meetings.pop(int(counts[live].min()), None)

    def meet_all(self) -> None:
        """As if all waves passed a barrier with its fences, here and now."""
        self.own[:] = self.time
        np.maximum(self.known, self.time, out=self.known)

    def signal(self, waves: Waves) -> None:
        """The waves have written something that another may be waiting for."""
        self._signalled[waves] = self.time

    def take_signals(self, waves: Waves) -> None:
        """The waves act on a signal, so all that others did before their last signal counts as over."""
        self.known[waves] = np.maximum(self.known[waves], self._signalled)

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


def _by_count(waves: Waves, counts: NDArray[np.int64]) -> list[tuple[int, Waves]]:
    distinct = set(counts[waves].tolist())
    return [(count, waves if len(distinct) == 1 else waves & (counts == count)) for count in distinct]
