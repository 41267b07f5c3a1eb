"""The bytes that each wave touches in an access, as the bits of an integer, for quick tests of overlap."""

from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelens.machine.events import Place

_PAGE_BITS = 6
_PAGE_MASK = (1 << _PAGE_BITS) - 1
_MOST_PAGES = 1 << 14


class Footprint(NamedTuple):
    by_wave: list[int]
    whole: int
    overlaps_itself: bool
    """Whether two waves touch the same byte."""


def bytes_of(place: Place) -> NDArray[np.int64]:
    """A row for each entry, with the offset of each byte that it touches."""
    return place.offsets[:, None] + np.arange(place.size)


def footprint_of(place: Place, positions: NDArray[np.int64], wave_size: int, wave_count: int) -> Footprint:
    """`positions` says which bit stands for each of `bytes_of(place)`."""
    lowest = positions.item(positions.argmin())
    width = positions.item(positions.argmax()) + 1 - lowest
    # One flat index is several times faster than a pair.
    touched = np.zeros(wave_count * width, np.bool_)
    touched[positions + (place.lanes // wave_size * width - lowest)[:, None]] = True
    rows = np.packbits(touched.reshape(wave_count, width), axis=1, bitorder="little")
    by_wave = [int.from_bytes(row.tobytes(), "little") << lowest for row in rows]
    whole = reduce(or_, by_wave)
    return Footprint(by_wave, whole, sum(by_wave) != whole)


def is_ascending(place: Place) -> bool:
    """Whether each entry lies wholly above the one before, so that no two overlap."""
    offsets = place.offsets
    return not np.count_nonzero(offsets[1:] - offsets[:-1] < place.size)


class Pages:
    """Numbers the pages of a large buffer in the order of their first use, which keeps footprints short."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}

    @property
    def is_full(self) -> bool:
        return len(self._numbers) > _MOST_PAGES

    def positions_of(self, place: Place) -> NDArray[np.int64]:
        within = place.offsets & _PAGE_MASK
        if within.max() + place.size <= _PAGE_MASK + 1:
            return self._renumbered(place.offsets)[:, None] + np.arange(place.size)
        return self._renumbered(bytes_of(place))

    def _renumbered(self, offsets: NDArray[np.int64]) -> NDArray[np.int64]:
        pages, known = (offsets >> _PAGE_BITS).ravel().tolist(), self._numbers
        for page in dict.fromkeys(pages):
            known.setdefault(page, len(known))
        numbers = np.fromiter(map(known.__getitem__, pages), np.int64, len(pages))
        return numbers.reshape(offsets.shape) << _PAGE_BITS | offsets & _PAGE_MASK
