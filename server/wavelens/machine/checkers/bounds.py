"""Finds accesses outside an array, the launch's LDS, or a buffer whose size the user gave."""

import numpy as np

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.ir.instructions import Instruction
from wavelens.machine.checkers.checker import Checker, storage_of
from wavelens.machine.checkers.faults import Overrun, Sink
from wavelens.machine.checkers.guesses import GuessTracer
from wavelens.machine.events import Kind, MemoryCause, Origin, Place
from wavelens.machine.launch import Triple
from wavelens.machine.memory.regions import Region


class BoundsChecker(Checker):
    def __init__(self, guesses: GuessTracer | None = None) -> None:
        self.overruns: dict[Instruction, Overrun] = {}
        """Those that do harm by themselves."""
        self.groups: dict[Instruction, Triple] = {}
        self._loads: dict[Instruction, Overrun] = {}
        """Loads from LDS or private memory, which cannot fault. They do harm only if their value is used."""
        self._guesses = guesses

    def out_of_bounds(self, instruction: Instruction, kind: Kind, place: Place) -> None:
        region = place.region
        is_harmless_alone = kind is Kind.LOAD and region.space is not AddressSpace.GLOBAL
        found = self._loads if is_harmless_alone else self.overruns
        if instruction in found or not self._has_known_bounds(region):
            return
        certain = np.ones(len(place.lanes), np.bool_)
        if self._guesses:
            certain = ~self._guesses.doubtful_lanes()[place.lanes]
        if certain.any():
            items, offset = (
                tuple(dict.fromkeys(place.lanes[certain].tolist())),
                int(place.offsets[certain][0]),
            )
            found[instruction] = Overrun(self.site, kind, storage_of(region), items, offset, place.size)
            if not is_harmless_alone:
                self.groups[instruction] = self.group.id

    def value_used(self, origin: Origin, sink: Sink) -> None:
        if origin.cause is MemoryCause.OUT_OF_BOUNDS and (load := self._loads.get(origin.instruction)):
            self.overruns.setdefault(origin.instruction, load)
            self.groups.setdefault(origin.instruction, self.group.id)

    def _has_known_bounds(self, region: Region) -> bool:
        if region.space is not AddressSpace.GLOBAL:
            # An LDS address far from every array is a usual way to mask a lane.
            return region.is_allocated and region.size is not None
        is_given = region.argument is not None and not region.is_guessed
        return is_given or not (region.is_allocated or self.group.launch.guessed)
