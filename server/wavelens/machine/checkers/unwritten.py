"""Finds LDS or private memory that nothing wrote, and whose contents come to matter."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.calls import called_intrinsic
from wavelens.ir.constants import Undefined
from wavelens.ir.instructions import Call, Instruction
from wavelens.machine.checkers.checker import Checker, storage_of
from wavelens.machine.checkers.faults import Sink, Site, UnwrittenRead
from wavelens.machine.checkers.guesses import GuessTracer
from wavelens.machine.checkers.marks import Guess, is_from_machine
from wavelens.machine.events import Access, Copy, Kind, MemoryCause, Origin, Use
from wavelens.machine.launch import Triple
from wavelens.machine.memory.regions import Region


class UnwrittenReads(Checker):
    """For a first run, which only has to notice."""

    def __init__(self) -> None:
        self.groups: dict[Instruction, Triple] = {}

    def value_used(self, origin: Origin, sink: Sink) -> None:
        if origin.cause is MemoryCause.UNWRITTEN and not _only_copies(sink):
            self.groups.setdefault(origin.instruction, self.group.id)


class UnwrittenChecker(Checker):
    """For a second run. A read counts only if no other guess would have written the bytes first."""

    def __init__(self, guesses: GuessTracer) -> None:
        self._guesses = guesses
        self._reads: dict[tuple[Instruction, bool], tuple[UnwrittenRead, Region]] = {}
        """By instruction, and by whether a guess decided what it read."""
        self._sites: dict[Instruction, Site] = {}
        self._doubtful: dict[Instruction, NDArray[np.bool_]] = {}
        self._partly_written: set[Instruction] = set()
        self._stores: defaultdict[Region, set[Site]] = defaultdict(set)
        self._stored_through_guess: set[Region] = set()

    def accessed(self, access: Access) -> None:
        region, instruction = access.place.region, access.instruction
        if region.space is AddressSpace.GLOBAL:
            return
        undefined = None if access.marks is None else is_from_machine(access.marks)
        if access.kind is Kind.STORE and not (undefined is not None and undefined.all()):
            self._stores[region].add(self.site)
            if self._guesses.address_marks().max() > Guess.GROUP:
                self._stored_through_guess.add(region)
        elif access.kind is not Kind.STORE and undefined is not None and undefined.any():
            # An undefined address is a fault already, and so is an initializer, which llc rejects in LDS.
            if is_from_machine(self._guesses.address_marks()).any() or _has_initializer(region, instruction):
                return
            self._sites.setdefault(instruction, self.site)
            doubtful = self._guesses.doubtful_lanes()
            self._doubtful[instruction] = doubtful | self._doubtful.get(instruction, doubtful)
            if not undefined.all(axis=1).any():
                self._partly_written.add(instruction)

    def copy_started(self, copy: Copy) -> None:
        for access in copy.lds:
            if access.kind is Kind.STORE:
                self._stores[access.place.region].add(self.site)
                self._stored_through_guess.add(access.place.region)

    def value_used(self, origin: Origin, sink: Sink) -> None:
        load, region = origin.instruction, origin.region
        if origin.cause is not MemoryCause.UNWRITTEN or region is None or load not in self._sites:
            return
        # A struct is copied whole, its padding included.
        is_padding = load in self._partly_written and _stores_directly(sink, load)
        if not (is_padding or _only_copies(sink)):
            read = UnwrittenRead(self._sites[load], storage_of(region), origin.lane, origin.detail, sink)
            self._reads.setdefault((load, bool(self._doubtful[load][origin.lane])), (read, region))

    def reads(self) -> list[UnwrittenRead]:
        """Once the run is over. There is one for each array."""
        found: dict[Region, UnwrittenRead] = {}
        for (_, is_doubtful), (read, region) in self._reads.items():
            # If nothing is ever stored, it does not matter which element a guess made it read.
            if not (is_doubtful and self._stores[region]) and not self._guess_may_have_left_gaps(region):
                found.setdefault(region, read)
        return list(found.values())

    def _guess_may_have_left_gaps(self, region: Region) -> bool:
        steering = self._guesses.steering
        if region in self._stored_through_guess and self.group.launch.guessed:
            return True
        for store in self._stores[region]:
            branches = steering.over(store)
            if steering.level_of(branches) >= Guess.BOUND or any(map(steering.sometimes_skips, branches)):
                return True
        skipped = (each for block in steering.unreached_blocks() for each in block.instructions)
        return any(_may_write(each, region.space) for each in skipped)


def _has_initializer(region: Region, access: Instruction) -> bool:
    variable = access.function.scope.variable(region.name[1:]) if region.name.startswith("@") else None
    return bool(variable and variable.initializer and not isinstance(variable.initializer, Undefined))


def _only_copies(sink: Sink) -> bool:
    """Copying a struct of which only a part is filled in is no fault."""
    intrinsic = called_intrinsic(sink.site.instruction) or ""
    return sink.use is Use.GLOBAL_STORE and intrinsic.startswith(("llvm.memcpy", "llvm.memmove"))


def _stores_directly(sink: Sink, load: Instruction) -> bool:
    store = sink.site.instruction
    return sink.use is Use.GLOBAL_STORE and store.opcode == "store" and store.local_operand(0) is load


def _may_write(instruction: Instruction, space: AddressSpace) -> bool:
    if isinstance(instruction, Call) and not (instruction.callee_name or "").startswith("llvm."):
        return True
    if instruction.opcode == "store":
        return address_space_of(instruction.operand_types[-1]) in (space, AddressSpace.FLAT)
    if isinstance(instruction, Call) and instruction.name is None:
        return any(address_space_of(each) in (space, AddressSpace.FLAT) for each in instruction.operand_types)
    return False
