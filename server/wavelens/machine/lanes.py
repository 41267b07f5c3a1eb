"""Sets of a work-group's lanes."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

_SETS_KEPT = 2048


class Lanes:
    """Made by `LaneSets`. The scheduler works on `bits`, where a union or a comparison is one quick step."""

    def __init__(self, bits: int, size: int, wave_size: int) -> None:
        self.bits = bits
        """Lane 0 is bit 0."""
        self.count = bits.bit_count()
        self.is_all = self.count == size
        packed = np.frombuffer(bits.to_bytes(size // 8, "little"), np.uint8)
        self.mask: NDArray[np.bool_] = np.unpackbits(packed, bitorder="little").view(np.bool_)
        self._wave_size = wave_size

    @cached_property
    def indices(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.mask)

    @cached_property
    def waves(self) -> NDArray[np.bool_]:
        """Whether each wave has a lane in the set."""
        return np.asarray(self.mask.reshape(-1, self._wave_size).any(axis=1))

    @cached_property
    def wave_bits(self) -> int:
        return bits_of(self.waves)

    @cached_property
    def whole_waves(self) -> int:
        """The bits of all lanes of its waves."""
        return bits_of(np.repeat(self.waves, self._wave_size))

    @cached_property
    def first_lanes(self) -> NDArray[np.intp]:
        """For each wave, its lowest lane in the set, or its lane 0 if it has none."""
        within_wave = self.mask.reshape(-1, self._wave_size).argmax(axis=1)
        return np.asarray(within_wave + np.arange(0, len(self.mask), self._wave_size))


class LaneSets:
    """Gives the same `Lanes` for the same set, so that its arrays are worked out once."""

    def __init__(self, size: int, wave_size: int) -> None:
        self._size = size
        self._wave_size = wave_size
        self._known: dict[int, Lanes] = {}

    def of(self, bits: int) -> Lanes:
        lanes = self._known.get(bits)
        if lanes is None:
            if len(self._known) == _SETS_KEPT:
                self._known.clear()
            lanes = self._known[bits] = Lanes(bits, self._size, self._wave_size)
        return lanes

    def where(self, lanes: Lanes, condition: NDArray[np.bool_]) -> Lanes:
        """Those of `lanes` in which a condition holds. It has one entry for each lane, or one for all."""
        if np.count_nonzero(condition) == len(condition):
            return lanes
        return self.of(bits_where(lanes.bits, condition))


def bits_of(mask: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def bits_where(bits: int, condition: NDArray[np.bool_]) -> int:
    if len(condition) == 1:
        return bits if condition[0] else 0
    return bits & bits_of(condition)
