"""Follows what a guessed launch made up, to tell the faults that it caused from those of the kernel.

Kernels have preconditions that their IR omits. A guess may decide which code runs and how often, but a fault
whose address, bound or lane it decides is not reported. Guesses carry marks, which flow through arithmetic by
themselves. This file adds what marks do not show: the choice that a branch makes, and loads through them.
"""

from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.amdgpu.calls import intrinsic_of
from wavelens.analysis.induction import is_counter
from wavelens.ir.constants import IntConstant
from wavelens.ir.function import Block
from wavelens.ir.instructions import Argument, Call, Instruction
from wavelens.machine.checkers.checker import Checker
from wavelens.machine.checkers.faults import Site
from wavelens.machine.checkers.marks import SIGNAL, SIGNAL_BY_LANE, Guess, is_from_machine, with_mark
from wavelens.machine.checkers.steering import Steering
from wavelens.machine.events import Access, Copy, Kind, Use
from wavelens.machine.lanes import Lanes
from wavelens.machine.memory.regions import Region
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.values import (
    UNDEFINED,
    Array,
    LaneValue,
    Marked,
    add_marks,
    data_of,
    lane_marks,
)
from wavelens.syntax.types import PointerType

_READERS = ("load", "atomicrmw", "cmpxchg")
_CHOOSERS = ("phi", "select", "icmp", "fcmp")
_WRAPPING_ROUND = ("and", "urem", "srem")
_GRID_FUNCTIONS = (
    "__ockl_get_num_groups",
    "__ockl_get_global_size",
    "_Z14get_num_groupsj",
    "_Z15get_global_sizej",
)
_GROUP_FUNCTIONS = ("__ockl_get_group_id", "__ockl_get_global_id", "_Z12get_group_idj", "_Z13get_global_idj")
# Where the size of the grid lies behind each of these pointers.
_GRID_BYTES = {"implicitarg.ptr": range(12), "dispatch.ptr": range(12, 24)}
_SMALLEST_BOUND = 2
_MOST_TURNS = 8
_PASSES_TAKEN_FOR_GRANTED = 2


class GuessTracer(Checker):
    def __init__(self, steering: Steering, is_guessing: bool) -> None:
        """Without `is_guessing` the user gave everything, and it follows only the other checkers' marks."""
        self.steering = steering
        self._is_guessing = is_guessing

    def group_started(self, group: WorkGroup) -> None:
        super().group_started(group)
        self._address: tuple[Instruction, Array] | None = None
        self._loaded: tuple[Instruction, int] | None = None
        self._contents: dict[Region, int] = {}
        """LDS and private regions whose contents depend on a guess in a way that their marks do not show."""
        self._stores: defaultdict[Region, set[Site]] = defaultdict(set)
        self._grid_addresses: set[int] = set()
        self._counters: dict[Instruction, bool] = {}
        self._passes: Counter[Block] = Counter()
        self._levels: dict[Site, int] = {}
        self._levels_as_of = self.steering.changes

    def level_here(self) -> int:
        """How far a guess decides that the current instruction runs."""
        if self._levels_as_of != self.steering.changes:
            self._levels, self._levels_as_of = {}, self.steering.changes
        site = self.site
        if site not in self._levels:
            self._levels[site] = self.steering.level_of(self.steering.over(site))
        return self._levels[site]

    def address_marks(self) -> Array:
        """For each lane, those of the address of the current instruction."""
        if self._address and self._address[0] is self.group.instruction:
            return self._address[1]
        return np.zeros(self.group.size, np.int32)

    def doubtful_for_races(self, is_copy: bool) -> NDArray[np.bool_] | None:
        """The lanes in which a guess decides the current access. A double buffer's turn is no such guess.

        The marks on a copy to LDS are those of its global side, which do not matter here.
        """
        doubtful = self._steered_lanes()
        if not is_copy:
            doubtful |= self.address_marks() >= Guess.COUNTED
        return doubtful if doubtful.any() else None

    def doubtful_lanes(self) -> NDArray[np.bool_]:
        """The lanes in which a guess decides the current instruction's address, or that they get to it."""
        return np.asarray(self.doubtful_to_reach() | (self.address_marks() > Guess.GROUP))

    def doubtful_to_reach(self) -> NDArray[np.bool_]:
        return self._steered_lanes() | (self.level_here() == Guess.BOUND)

    def _steered_lanes(self) -> NDArray[np.bool_]:
        """Whatever `n` is, work-item 0 passes `id < n` if any does. So its part is not in doubt."""
        lanes = np.full(self.group.size, self.level_here() >= Guess.LANES)
        lanes[0] = False
        return lanes

    def argument_bound(self, argument: Argument, value: LaneValue) -> LaneValue:
        is_guess = argument.index in self.group.launch.guessed and not isinstance(argument.type, PointerType)
        return with_mark(value, Guess.VALUE) if is_guess else value

    def block_entered(self, block: Block, lanes: Lanes) -> None:
        self.steering.arrivals[block] += lanes.count
        self._passes[block] += 1

    def marked_value_used(self, instruction: Instruction, use: Use, marks: Array) -> None:
        if use is Use.ADDRESS:
            self._address = instruction, np.maximum(marks, self.address_marks())
        elif use is Use.BRANCH and Guess.GROUP < (level := int(marks.max())) < UNDEFINED:
            level = Guess.BOUND if level == SIGNAL else min(max(level, Guess.VALUE), Guess.LANES)
            self.steering.add(instruction, level)

    def accessed(self, access: Access) -> None:
        region, instruction = access.place.region, access.instruction
        if access.kind is not Kind.STORE:
            level = Guess.VALUE if region.is_guessed else self._contents.get(region, Guess.NONE)
            if self._grid_addresses and region.base + int(access.place.offsets[0]) in self._grid_addresses:
                level = Guess.GRID
            self._loaded = instruction, max(level, self._level_loaded())
        if access.kind is not Kind.LOAD and region.space is not AddressSpace.GLOBAL:
            self._note_store(region)

    def copy_started(self, copy: Copy) -> None:
        if self._is_guessing:
            self._contents |= {access.place.region: Guess.VALUE for access in copy.lds}

    def watches(self, instruction: Instruction) -> bool:
        opcode = instruction.opcode
        if opcode in _WRAPPING_ROUND:
            return isinstance(instruction.operands[1].value, IntConstant)
        if isinstance(instruction, Call):
            return instruction.name is not None
        return opcode in _READERS or opcode in _CHOOSERS or opcode == "ptrtoint"

    def computed(
        self, instruction: Instruction, operands: tuple[LaneValue, ...], result: LaneValue
    ) -> LaneValue:
        opcode = instruction.opcode
        if opcode == "phi":
            return self._phi(instruction, result)
        if opcode == "select":
            condition = lane_marks(operands[0])
            return _chosen(result, int(condition.max())) if condition is not None else result
        if opcode in _WRAPPING_ROUND:
            return (
                _with_level(result, Guess.CHOSEN, where=Guess.COUNTED) if _is_small(instruction) else result
            )
        if opcode in ("icmp", "fcmp", "ptrtoint"):
            if self._is_guessing and _takes_global_pointers(instruction):
                result = with_mark(result, Guess.VALUE)
            return result if opcode == "ptrtoint" else self._comparison(instruction, operands, result)
        if isinstance(instruction, Call) and self._is_guessing:
            result = self._call(instruction, result)
        return self._after_load(result)

    def _level_loaded(self) -> int:
        return self._loaded[1] if self._loaded and self._loaded[0] is self.group.instruction else Guess.NONE

    def _note_store(self, region: Region) -> None:
        """A variable that is stored to on both sides of a guess is like a phi. A `memcpy` is like a load."""
        level = self._level_loaded() if isinstance(self.group.instruction, Call) else Guess.NONE
        if self.address_marks().max() >= Guess.COUNTED:
            level = max(level, Guess.VALUE)
        if region.space is AddressSpace.LDS:
            if self.level_here() >= Guess.LANES:
                level = max(level, Guess.VALUE)
        else:
            stores = self._stores[region]
            stores.add(self.site)
            if len(stores) > 1 and (deciding := self._deciding_between(stores)):
                steered = self.steering.level_of(deciding)
                level = max(level, steered if steered >= Guess.BOUND else Guess.COUNTED)
        if level > self._contents.get(region, Guess.NONE):
            self._contents[region] = level

    def _deciding_between(self, stores: set[Site]) -> set[Instruction]:
        """The branches that control the current store and not another, in the same call or below it."""
        here = self.site
        over_here, deciding = self.steering.over(here), set[Instruction]()
        for other in stores:
            if other.callers == here.callers[: len(other.callers)]:
                deciding |= over_here ^ self.steering.over(other)
        return deciding

    def _after_load(self, result: LaneValue) -> LaneValue:
        """What is loaded through a guess, or from one, is a guess too."""
        level = self._level_loaded()
        result = _chosen(with_mark(result, min(level, Guess.VALUE)), level)
        if self._address and self._address[0] is self.group.instruction:
            marks = self._address[1]
            result = add_marks(result, np.where(marks > Guess.GROUP, np.minimum(marks, Guess.VALUE), 0))
        self._address = self._loaded = None
        return result

    def _call(self, call: Call, result: LaneValue) -> LaneValue:
        intrinsic = intrinsic_of(call) or ""
        if intrinsic.startswith("workgroup.id.") or call.callee_name in _GROUP_FUNCTIONS:
            return with_mark(result, Guess.GROUP)
        if call.callee_name in _GRID_FUNCTIONS:
            return with_mark(result, Guess.GRID)
        if intrinsic in _GRID_BYTES:
            self._grid_addresses.update(int(data_of(result)[0]) + each for each in _GRID_BYTES[intrinsic])
        return result

    def _phi(self, phi: Instruction, result: LaneValue) -> LaneValue:
        steered = self.steering.level_of(self.steering.choosing_at(phi.block))
        if not steered:
            return result
        if steered >= Guess.LANES:
            return _chosen(with_mark(result, Guess.VALUE), steered)
        if phi not in self._counters:
            self._counters[phi] = is_counter(phi)
        # A loop is there to run twice at least, so its first passes are no guess, unless it is unrolled.
        is_early = self._passes[phi.block] <= _PASSES_TAKEN_FOR_GRANTED and self.level_here() < Guess.BOUND
        is_counted = self._counters[phi] and not is_early
        return _chosen(with_mark(result, Guess.COUNTED if is_counted else Guess.CHOSEN), steered)

    def _comparison(self, test: Instruction, operands: tuple[LaneValue, ...], result: LaneValue) -> LaneValue:
        """Raises the mark of a test on a guess, by what the guess decides through it."""
        if type(result) is not Marked:
            return result
        levels = [int(self._active(each.marks).max()) if type(each) is Marked else 0 for each in operands]
        if max(levels) in (Guess.GROUP, Guess.CHOSEN) or max(levels) >= UNDEFINED:
            return result
        if any(self._differs_between_lanes(data_of(each)) for each in operands):
            if max(levels) == SIGNAL:
                return with_mark(result, SIGNAL_BY_LANE)
            is_edge = min(levels) == Guess.GROUP and not self._differs_between_lanes(result.data)
            return with_mark(result, Guess.EDGE if is_edge else Guess.LANES)
        if sorted(levels) == [Guess.GROUP, Guess.GRID]:
            # This is how the libraries ask whether a work-group is whole, to find its size.
            return result.data
        if min(levels) == Guess.NONE and test.opcode == "icmp" and test.predicate not in ("eq", "ne"):
            limit = data_of(operands[levels.index(Guess.NONE)])
            if int(self._active(limit).max()) >= _SMALLEST_BOUND:
                return with_mark(result, Guess.BOUND)
        return result

    def _active(self, array: Array) -> Array:
        return array if len(array) == 1 else array[self.group.lanes.indices]

    def _differs_between_lanes(self, array: Array) -> bool:
        active = self._active(array)
        return bool(np.count_nonzero(active != active[0]))


def _chosen(value: LaneValue, level: int) -> LaneValue:
    """An undefined value that a guess about a bound has picked is the guess's doing, and loses its origin."""
    if type(value) is not Marked or not Guess.BOUND <= level < UNDEFINED:
        return value
    return Marked(value.data, np.where(is_from_machine(value.marks), np.int32(Guess.VALUE), value.marks))


def _with_level(value: LaneValue, level: int, where: int) -> LaneValue:
    if type(value) is not Marked:
        return value
    return Marked(value.data, np.where(value.marks == where, np.int32(level), value.marks), value.bits)


def _is_small(wrapping: Instruction) -> bool:
    """Whether `i & 1` or `i % 3` keeps a counter to a few values, where `i & -4` only rounds it."""
    limit = wrapping.operands[1].value
    return isinstance(limit, IntConstant) and 0 < limit.signed <= _MOST_TURNS


def _takes_global_pointers(instruction: Instruction) -> bool:
    """Where guessed buffers lie is a guess too, as in a loop from `begin` to `end`."""
    type = instruction.operand_types[0].scalar
    return isinstance(type, PointerType) and type.address_space not in (
        AddressSpace.LDS,
        AddressSpace.PRIVATE,
    )
