"""Counts the bank conflicts and cache lines of every access in a run."""

import numpy as np

from wavelens.analysis.facts import Facts
from wavelens.analysis.memory.runs import RunCosts, memory_name
from wavelens.analysis.memory.spread import Wave
from wavelens.analysis.memory.triton import is_from_triton
from wavelens.ir.instructions import Instruction
from wavelens.machine.listener import Access, Copy, Listener
from wavelens.machine.work_group import WorkGroup

# Moving all lanes by a multiple of this changes neither their banks nor their count of lines.
_PERIOD = 256
_MOST_PENDING = 1024

_Pattern = tuple[Instruction, str, bytes, bytes]
"""An access, its memory, and the bytes of its arrays of lanes and of offsets."""


class CostCounter(Listener):
    """Loops repeat a few patterns of addresses, so it only counts those, and prices each one later."""

    def __init__(self, facts: Facts, for_findings_only: bool = False) -> None:
        """With `for_findings_only`, it skips Triton's LDS, which gets no finding."""
        self._skips_lds = for_findings_only and facts.get(is_from_triton)
        self._costs = RunCosts(facts, for_findings_only)
        self._pending: dict[_Pattern, int] = {}
        self._wave_size = 0

    def group_started(self, group: WorkGroup) -> None:
        self._wave_size = group.wave_size

    def accessed(self, access: Access) -> None:
        place = access.place
        memory = memory_name(place.region.space)
        if (self._skips_lds and memory == "lds") or not len(place.lanes):
            return
        offsets = place.offsets - int(place.offsets[0]) // _PERIOD * _PERIOD
        pattern = access.instruction, memory, place.lanes.tobytes(), offsets.tobytes()
        self._pending[pattern] = self._pending.get(pattern, 0) + 1
        if len(self._pending) > _MOST_PENDING:
            self._price_pending()

    def copy_started(self, copy: Copy) -> None:
        for access in copy.lds:
            self.accessed(access)

    def results(self) -> list[Facts]:
        """For the launched function and each other that touched memory: facts with the run's costs."""
        self._price_pending()
        return self._costs.facts()

    def _price_pending(self) -> None:
        for (instruction, memory, lanes, offsets), times in self._pending.items():
            if tally := self._costs.tally_of(instruction, memory):
                tally.add(self._waves(lanes, offsets), times)
        self._pending.clear()

    def _waves(self, lanes: bytes, offsets: bytes) -> tuple[Wave, ...]:
        by_wave: dict[int, list[int | None]] = {}
        size = self._wave_size
        items, places = np.frombuffer(lanes, np.intp).tolist(), np.frombuffer(offsets, np.int64).tolist()
        if len(items) % size == 0 and items == list(range(len(items))):
            starts = enumerate(range(0, len(items), size))
            return tuple(Wave(number, tuple(places[start : start + size]), None) for number, start in starts)
        for item, offset in zip(items, places, strict=True):
            wave, lane = divmod(item, size)
            if wave not in by_wave:
                by_wave[wave] = [None] * size
            by_wave[wave][lane] = offset
        return tuple(Wave(number, tuple(each), None) for number, each in by_wave.items())
