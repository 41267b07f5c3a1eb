"""Finds two waves that touch the same bytes, one of them writing, with nothing to order them."""

from collections import Counter as Tally
from collections.abc import Callable, Iterable
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.analysis.completion import RELEASING, is_used_before, is_within_wave, spaces_needing_fences
from wavelens.analysis.facts import Facts
from wavelens.ir.function import Function
from wavelens.ir.instructions import Call, Instruction
from wavelens.machine.checkers.checker import Checker, storage_of
from wavelens.machine.checkers.clashes import Clash, as_ranges, clash_of, side_of
from wavelens.machine.checkers.faults import Lack, Race, Site
from wavelens.machine.checkers.footprints import bytes_of
from wavelens.machine.checkers.guesses import GuessTracer
from wavelens.machine.checkers.history import History, Record
from wavelens.machine.checkers.ordering import NEVER, Ordering, Progress, Waves
from wavelens.machine.events import Access, Copy, Counter, Kind, Place
from wavelens.machine.lanes import Lanes
from wavelens.machine.launch import Triple
from wavelens.machine.memory.regions import Region
from wavelens.machine.operations.synchronisation import fence_of
from wavelens.machine.work_group import WorkGroup

# A tile's store races with dozens of loads, which all have one cause.
_CLASHES_OF_AN_ACCESS = 4
# Stores that have agreed on their values in this many passes of a loop are copies of each other.
_COMPARISONS_OF_A_PAIR = 3


class GlobalRaces(Enum):
    """Which races to look for in global memory."""

    NONE = auto()
    ACROSS_BARRIERS = auto()
    """Only those that a bare barrier was meant to prevent."""
    ALL = auto()


class Suspect:
    """A race between two instructions. It does harm only if the value that it makes uncertain is used."""

    def __init__(self, race: Race) -> None:
        self.race = race
        self.loads: dict[Instruction, NDArray[np.bool_]] = {}
        """The loads that give an uncertain value, each with the lanes in which it does."""
        self.is_surely_used = False
        """For a value that cannot be followed, as in a copy, or in global memory after the kernel."""


class RaceChecker(Checker):
    def __init__(
        self,
        facts_of: Callable[[Function], Facts],
        facts: Facts,
        in_global: GlobalRaces,
        guesses: GuessTracer | None = None,
    ) -> None:
        self.suspects: dict[tuple[Site, Site], Suspect] = {}
        self.groups: dict[tuple[Site, Site], tuple[Triple, Triple]] = {}
        """The first and last work-group in which each showed."""
        self._facts_of = facts_of
        self._in_global = in_global
        self._guesses = guesses
        self._needing_fences = spaces_needing_fences(facts.target)
        self._fences: dict[Instruction, list[Progress]] = {}

    def group_started(self, group: WorkGroup) -> None:
        super().group_started(group)
        self.ordering = Ordering(group.wave_count)
        self._histories: dict[Region, History] = {}
        self._copies: dict[Copy, NDArray[np.int64]] = {}
        self._comparisons: Tally[tuple[Site, Place, Site, Place]] = Tally()
        self._clashes: Tally[tuple[Site, Kind]] = Tally()
        self._contested: dict[Region, list[tuple[Suspect, NDArray[np.int64]]]] = {}
        """The LDS bytes in which two stores have raced, and which nothing has overwritten since."""
        self._others = ~np.eye(group.wave_count, dtype=np.bool_)

    def accessed(self, access: Access) -> None:
        space = access.place.region.space
        if space is AddressSpace.LDS:
            is_from_global = access.kind is Kind.STORE and _is_copy_to_lds(access.instruction)
            progress = Progress.GLOBAL_COMPLETE if is_from_global else Progress.LDS_COMPLETE
            self._check(self._record(access, progress, is_copy=is_from_global))
        elif space is AddressSpace.GLOBAL and self._in_global is not GlobalRaces.NONE:
            can_lag = space in self._needing_fences and access.kind is not Kind.LOAD
            # llc waits for a volatile access to global memory at once.
            lags = can_lag and "volatile" not in access.instruction.flags
            self._check(self._record(access, Progress.GLOBAL_COMPLETE if lags else Progress.ISSUED))
        elif space is AddressSpace.PRIVATE:
            return
        if access.kind is not Kind.LOAD and (access.is_atomic or "volatile" in access.instruction.flags):
            self.ordering.signal(self.group.lanes.waves)
            if access.instruction.ordering in RELEASING:
                self.complete_all(self.group.lanes.waves)

    def copy_started(self, copy: Copy) -> None:
        finished = self._copies[copy] = np.full(self.group.wave_count, NEVER)
        for access in copy.lds:
            record = self._record(access, Progress.ISSUED, is_copy=True)
            record.copy_counter, record.finished = copy.counter, finished
            self._check(record)

    def copy_finished(self, copy: Copy, waves: Waves) -> None:
        if (finished := self._copies.get(copy)) is not None:
            np.minimum(finished, self.ordering.tick(), out=finished, where=waves)

    def finish_copies(self, counter: Counter, waves: Waves) -> None:
        """As if the waves waited here for all copies that it counts."""
        for copy in self._copies:
            if copy.counter is counter:
                self.copy_finished(copy, waves)

    def fenced(self, instruction: Instruction, lanes: Lanes) -> None:
        if instruction not in self._fences:
            self._fences[instruction] = _completed_by(instruction)
        for progress in self._fences[instruction]:
            self.ordering.complete(progress, lanes.waves)

    def waited(self, instruction: Instruction, counter: Counter, left: int, lanes: Lanes) -> None:
        # How many machine instructions an access becomes is not known, so any limit counts as enough.
        if counter is Counter.LDS:
            self.ordering.complete(Progress.LDS_COMPLETE, lanes.waves)
        elif counter is Counter.VECTOR_MEMORY:
            self.ordering.complete(Progress.GLOBAL_COMPLETE, lanes.waves)

    def barrier_signalled(self, instruction: Instruction, lanes: Lanes) -> None:
        if not self._needing_fences:
            self.complete_all(lanes.waves)
        elif self.ordering.least_complete(Progress.LDS_COMPLETE, lanes.waves) < self.ordering.time:
            self._complete_without_fence(instruction, lanes.waves)
        self.ordering.arrive(self.site, lanes.waves, self.group.barrier.arrivals)

    def barrier_passed(self, instruction: Instruction, lanes: Lanes) -> None:
        barrier = self.group.barrier
        self.ordering.leave(lanes.waves, barrier.waits, barrier.live)
        # Accesses up to these times can race with nothing to come.
        known_to_all = self.ordering.known_to_all(barrier.live)
        issued = known_to_all[Progress.ISSUED]
        self._copies = {copy: ends for copy, ends in self._copies.items() if NEVER in ends}

        def may_still_race(record: Record) -> bool:
            if record.finished is None:
                return bool(record.time > known_to_all[record.progress])
            return bool(record.finished[record.access.place.lanes // self.group.wave_size].max() > issued)

        for history in self._histories.values():
            history.keep(may_still_race)

    def complete_all(self, waves: Waves) -> None:
        self.ordering.complete(Progress.LDS_COMPLETE, waves)
        self.ordering.complete(Progress.GLOBAL_COMPLETE, waves)

    def _complete_without_fence(self, barrier: Instruction, waves: Waves) -> None:
        """A wave's LDS accesses end in order, so one that it had to wait for takes the earlier ones along."""
        oldest = self.ordering.least_complete(Progress.LDS_COMPLETE, waves)
        facts = self._facts_of(barrier.function)
        for record in (each for history in self._histories.values() for each in history.records):
            if record.time <= oldest or record.progress is not Progress.LDS_COMPLETE:
                continue
            access = record.site.instruction
            # llc waits for everything on entering and on leaving a function.
            if access.function is not barrier.function or is_used_before(access, barrier, facts):
                self.ordering.complete(Progress.LDS_COMPLETE, waves & self._waves_of(record), record.time)

    def _waves_of(self, record: Record) -> Waves:
        waves = np.zeros(self.group.wave_count, np.bool_)
        waves[record.access.place.lanes // self.group.wave_size] = True
        return waves

    def _record(self, access: Access, progress: Progress, is_copy: bool = False) -> Record:
        doubtful = self._guesses.doubtful_for_races(is_copy) if self._guesses else None
        return Record(self.site, access, self.ordering.tick(), progress, doubtful)

    def _check(self, record: Record) -> None:
        region, group = record.access.place.region, self.group
        history = self._histories.get(region)
        if history is None:
            history = self._histories[region] = History(region, group.wave_size, group.wave_count)
        rivals = history.rivals_of(record)
        if region in self._contested:
            self._meet_contested(record, is_overwrite=not rivals)
        for rival in rivals:
            self._compare(rival, record, history)
        history.add(record)

    def _compare(self, earlier: Record, later: Record, history: History) -> None:
        key = earlier.site, earlier.access.place, later.site, later.access.place
        is_known = self._comparisons[key] == _COMPARISONS_OF_A_PAIR
        if is_known or self._clashes[later.site, earlier.access.kind] == _CLASHES_OF_AN_ACCESS:
            return
        known = self.ordering.known
        if earlier.finished is None:
            unordered = (known[:, earlier.progress] < earlier.time) & self._others
        else:
            is_pending = (earlier.finished == NEVER) & (earlier is not later) & ~_are_in_order(earlier, later)
            unordered = np.where(self._others, known[:, Progress.ISSUED] < earlier.finished, is_pending)
        region = later.access.place.region
        if region.space is AddressSpace.GLOBAL and self._in_global is GlobalRaces.ACROSS_BARRIERS:
            unordered &= known[:, Progress.ISSUED] >= earlier.time
        if not unordered[self.group.lanes.waves][:, self._waves_of(earlier)].any():
            return
        stores = history.stores_beneath(earlier, later)
        self._comparisons[key] += 1
        if clash := clash_of(earlier, later, unordered, self.group.wave_size, stores):
            self._comparisons[key] = _COMPARISONS_OF_A_PAIR
            self._clashes[later.site, earlier.access.kind] += 1
            self._note(earlier, later, clash)

    def _note(self, earlier: Record, later: Record, clash: Clash) -> None:
        key, region = (earlier.site, later.site), later.access.place.region
        suspect = self.suspects.get(key) or self.suspects.setdefault(
            key, Suspect(self._race(earlier, later, clash))
        )
        self.groups[key] = self.groups.get(key, (self.group.id,))[0], self.group.id
        if earlier.access.kind is Kind.LOAD:
            self._add_load(suspect, earlier.access, clash.earlier)
        elif later.access.kind is Kind.LOAD:
            self._add_load(suspect, later.access, clash.later)
        elif region.space is AddressSpace.LDS and later.access.kind is Kind.STORE:
            self._contested.setdefault(region, []).append((suspect, clash.offsets))
        else:
            suspect.is_surely_used = True

    def _race(self, earlier: Record, later: Record, clash: Clash) -> Race:
        first = side_of(earlier, clash.earlier, clash.earlier_entry)
        second = side_of(later, clash.later, clash.later_entry)
        first_wave, second_wave = (side.item // self.group.wave_size for side in (first, second))
        ordering = self.ordering
        is_past_barrier = ordering.known[second_wave, Progress.ISSUED, first_wave] >= earlier.time
        if earlier.finished is not None:
            lacks_wait = is_past_barrier or earlier.finished[first_wave] == NEVER
            lack = Lack.WAIT if lacks_wait else Lack.BARRIER
        else:
            lack = Lack.FENCE if is_past_barrier else Lack.BARRIER
        return Race(
            lack,
            storage_of(later.access.place.region),
            clash.offset,
            first,
            second,
            as_ranges(clash.offsets),
            ordering.last_barrier(second_wave, as_seen_by=second_wave),
            ordering.last_barrier(first_wave, as_seen_by=second_wave),
            bool(is_past_barrier),
        )

    def _meet_contested(self, record: Record, is_overwrite: bool) -> None:
        access, left = record.access, []
        touched = bytes_of(access.place)
        for suspect, offsets in self._contested.pop(access.place.region):
            if access.kind is not Kind.STORE:
                self._add_load(suspect, access, np.asarray(np.isin(touched, offsets).any(axis=1)))
            elif is_overwrite:
                offsets = np.setdiff1d(offsets, touched)
            if len(offsets):
                left.append((suspect, offsets))
        if left:
            self._contested[access.place.region] = left

    def _add_load(self, suspect: Suspect, load: Access, entries: NDArray[np.bool_]) -> None:
        if not entries.any():
            return
        if load.instruction.name is None or load.kind is Kind.UPDATE:
            suspect.is_surely_used = True
            return
        lanes = suspect.loads.setdefault(load.instruction, np.zeros(self.group.size, np.bool_))
        lanes[load.place.lanes[entries]] = True


def _are_in_order(earlier: Record, later: Record) -> np.bool_:
    """Whether both are copies to LDS that one counter counts, which a wave finishes in the order of issue."""
    are_stores = earlier.access.kind is later.access.kind is Kind.STORE
    return np.bool_(are_stores and earlier.copy_counter is later.copy_counter)


def _is_copy_to_lds(instruction: Instruction) -> bool:
    """For a store that `accessed` hears of, so the copy is one that `vmcnt` counts."""
    return isinstance(instruction, Call) and ".lds" in (instruction.callee_name or "")


def _completed_by(fence: Instruction) -> list[Progress]:
    parts = fence_of(fence)
    if not parts.releases or is_within_wave(parts.scope):
        return []
    # Triton's fences name LDS alone, and yet its barrier is what its users order global memory with.
    return [Progress.GLOBAL_COMPLETE, *([Progress.LDS_COMPLETE] if AddressSpace.LDS in parts.spaces else [])]


def loads_of(suspects: Iterable[Suspect]) -> dict[Instruction, NDArray[np.bool_]]:
    loads: dict[Instruction, NDArray[np.bool_]] = {}
    for suspect in suspects:
        for load, lanes in suspect.loads.items():
            loads[load] = loads[load] | lanes if load in loads else lanes
    return loads
