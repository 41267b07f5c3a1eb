"""Finds a reduction that leaves out half of its data, as one written for another size of wave does."""

import numpy as np
from numpy.typing import NDArray

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.amdgpu.calls import intrinsic_of
from wavelens.analysis.run_subjects import is_shuffle
from wavelens.ir.instructions import Instruction
from wavelens.machine.checkers.checker import Checker, storage_of
from wavelens.machine.checkers.faults import Site, UnreadHalfWave, UnreadPartials
from wavelens.machine.checkers.footprints import bytes_of, is_ascending
from wavelens.machine.events import Access, Kind, Place
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.values import LaneValue, data_of

_HALF_WAVE = 32
_LANE_BYTES = 4
_STEPS_OF_A_HALF_WAVE = {16, 8, 4, 2, 1}
_FEWEST_WAVES = 4


class DroppedHalves(Checker):
    """Ask it only after a run that finished."""

    def group_started(self, group: WorkGroup) -> None:
        super().group_started(group)
        self._partials: dict[Site, tuple[Place, NDArray[np.bool_]]] = {}
        """Stores of one value from each wave, and which of those values have been read."""
        self._sources: set[int] = set()
        """The lanes that lane 0 has read in whole waves of 64."""
        self._upper_half_counts = False
        self._first_store: Site | None = None

    def found(self) -> list[UnreadPartials | UnreadHalfWave]:
        if self._first_store and self._sources == _STEPS_OF_A_HALF_WAVE and not self._upper_half_counts:
            return [UnreadHalfWave(self._first_store)]
        for site, (place, were_read) in self._partials.items():
            half = len(were_read) // 2
            if were_read[:half].all() and not were_read[half:].any():
                return [UnreadPartials(site, storage_of(place.region), tuple(range(half, len(were_read))))]
        return []

    def watches(self, instruction: Instruction) -> bool:
        return self.group.wave_size > _HALF_WAVE and is_shuffle(instruction)

    def computed(
        self, instruction: Instruction, operands: tuple[LaneValue, ...], result: LaneValue
    ) -> LaneValue:
        if intrinsic_of(instruction) == "ds.bpermute" and self.group.lanes.mask[: 2 * _HALF_WAVE].all():
            self._sources.add(int(data_of(operands[0])[0]) // _LANE_BYTES)
        else:
            self._upper_half_counts = True
        return result

    def accessed(self, access: Access) -> None:
        place, group = access.place, self.group
        if place.region.space is AddressSpace.PRIVATE:
            return
        if access.kind is not Kind.STORE:
            for stored, were_read in self._partials.values():
                if stored.region is place.region and not were_read.all():
                    were_read |= np.isin(stored.offsets, bytes_of(place))
        elif place.region.space is AddressSpace.LDS and self._has_one_slot_for_each_wave(place):
            self._partials.setdefault(self.site, (place, np.zeros(group.wave_count, np.bool_)))
        if access.kind is not Kind.LOAD and self._sources and not self._upper_half_counts:
            self._first_store = self._first_store or self.site
            self._upper_half_counts = bool((place.lanes % group.wave_size).max() >= _HALF_WAVE)

    def _has_one_slot_for_each_wave(self, place: Place) -> bool:
        has_one_each = len(place.lanes) == self.group.wave_count >= _FEWEST_WAVES
        return has_one_each and bool(self.group.lanes.waves.all()) and is_ascending(place)
