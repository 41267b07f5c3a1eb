"""Asynchronous copies, from their start until each wave has waited for them."""

from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelens.machine.barrier import Waves
from wavelens.machine.events import Access, Copy, Counter, Kind, Place
from wavelens.machine.memory.traffic import Memory
from wavelens.machine.observed_group import ObservedGroup

# A GPU's counters have six bits, and a wave stalls when one is full. So a copy this old has long landed.
_MOST_PENDING = 4096


class _Pending(NamedTuple):
    copy: Copy
    waves: Waves
    """Those that have not waited for it yet."""
    numbers: dict[Counter, NDArray[np.int64]]
    """For each counter that covers it, and each wave, how many operations were issued before it."""


class PendingCopies:
    def __init__(self, group: ObservedGroup, memory: Memory, land_at_once: bool) -> None:
        self._group = group
        self._memory = memory
        self._land_at_once = land_at_once
        self._pending: deque[_Pending] = deque()
        self._issued = {counter: np.zeros(group.wave_count, np.int64) for counter in Counter}

    def count(self, counter: Counter, waves: Waves) -> None:
        """Notes another operation that the counter counts."""
        if self._pending:
            self._issued[counter] = self._issued[counter] + waves

    def start(self, copy: Copy, waves: Waves) -> None:
        if len(self._pending) == _MOST_PENDING:
            oldest = self._pending.popleft()
            self._finish(oldest.copy, oldest.waves)
        # The copy's own access to global memory has been counted already.
        if copy.counter is not Counter.VECTOR_MEMORY:
            self._issued[copy.counter] = self._issued[copy.counter] + waves
        numbers = {copy.counter: self._issued[copy.counter] - 1, Counter.MARKS: self._issued[Counter.MARKS]}
        self._pending.append(_Pending(copy, waves.copy(), numbers))
        for hook in self._group.hooks.copy_started:
            hook(copy)
        if self._land_at_once:
            self._land(copy, waves)

    def wait(self, counter: Counter, left: int, waves: Waves) -> None:
        """Finishes all but the newest `left` operations, or groups of them, in those waves."""
        finished_before = self._issued[counter] - left
        for copy, pending, numbers in self._pending:
            if counter in numbers and (done := pending & waves & (numbers[counter] < finished_before)).any():
                pending ^= done
                self._finish(copy, done)
        self._pending = deque(each for each in self._pending if each.waves.any())

    def _finish(self, copy: Copy, waves: Waves) -> None:
        if not self._land_at_once:
            self._land(copy, waves)
        for hook in self._group.hooks.copy_finished:
            hook(copy, waves)

    def _land(self, copy: Copy, waves: Waves) -> None:
        for access in copy.lds:
            if access.kind is Kind.STORE:
                chosen = waves[access.place.lanes // self._group.wave_size]
                if chosen.any():
                    self._memory.commit(access if chosen.all() else _part_of(access, chosen))


def _part_of(access: Access, chosen: NDArray[np.bool_]) -> Access:
    whole = access.place
    place = Place(whole.region, whole.lanes[chosen], whole.offsets[chosen], whole.size)
    marks = None if access.marks is None else access.marks[chosen]
    return Access(access.instruction, access.kind, place, access.data[chosen], marks)
