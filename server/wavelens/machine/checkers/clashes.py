"""Works out, byte by byte, where two accesses that may race really do."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelens.machine.checkers.faults import Side
from wavelens.machine.checkers.footprints import bytes_of
from wavelens.machine.checkers.history import Record
from wavelens.machine.events import Kind

Flags = NDArray[np.bool_]

_MOST_WAVES = 32
_BYTE_VALUES = 256


class Clash(NamedTuple):
    earlier: Flags
    """For each entry of the earlier access, whether it takes part."""
    later: Flags
    earlier_entry: int
    later_entry: int
    offset: int
    """A byte that those two entries both touch."""
    offsets: NDArray[np.int64]
    """All the bytes of the clash, in rising order."""


class _Bytes(NamedTuple):
    """One element for each byte of each entry of an access."""

    entries: NDArray[np.intp]
    waves: NDArray[np.intp]
    offsets: NDArray[np.int64]
    values: NDArray[np.uint8]

    def where(self, chosen: Flags) -> "_Bytes":
        return _Bytes(self.entries[chosen], self.waves[chosen], self.offsets[chosen], self.values[chosen])


def clash_of(
    earlier: Record, later: Record, unordered: Flags, wave_size: int, stores: Iterable[Record]
) -> Clash | None:
    """`unordered[b, a]` says whether wave `b` may run `later` before wave `a` is through with `earlier`.

    `stores` are the recent ones to the region, which may show that a wave only reads its own copy of a value.
    """
    first, second = _spelled_out(earlier, wave_size), _spelled_out(later, wave_size)
    first = first.where(np.isin(first.offsets, second.offsets))
    second = second.where(np.isin(second.offsets, first.offsets))
    if not len(first.offsets):
        return None
    first, second = _one_for_each_wave(first), _one_for_each_wave(second)
    left, right = _pairs_on_same_byte(first.offsets, second.offsets)
    is_clash = unordered[second.waves[right], first.waves[left]]
    kinds = earlier.access.kind, later.access.kind
    is_same_value = first.values[left] == second.values[right]
    if kinds == (Kind.STORE, Kind.STORE):
        is_clash &= ~is_same_value
    elif Kind.UPDATE not in kinds and earlier.finished is None and later.finished is None:
        reader, picks = (first, left) if kinds[0] is Kind.LOAD else (second, right)
        if (is_clash & is_same_value).any():
            is_clash &= ~(is_same_value & _is_own_copy(reader, stores, wave_size)[picks])
    left, right = left[is_clash], right[is_clash]
    if not len(left):
        return None
    return Clash(
        _taking_part(earlier, first.waves[left], first.offsets[left], wave_size),
        _taking_part(later, second.waves[right], second.offsets[right], wave_size),
        int(first.entries[left[0]]),
        int(second.entries[right[0]]),
        int(first.offsets[left[0]]),
        np.unique(first.offsets[left]),
    )


def side_of(record: Record, racing: Flags, entry: int) -> Side:
    place = record.access.place
    items = tuple(place.lanes.tolist())
    spread = items, tuple(place.offsets.tolist()), tuple(racing.tolist())
    kind = record.access.kind
    return Side(record.site, kind, record.copy_counter, record.time, items[entry], place.size, *spread)


def as_ranges(offsets: NDArray[np.int64]) -> tuple[range, ...]:
    runs = np.split(offsets, np.flatnonzero(np.diff(offsets) != 1) + 1)
    return tuple(range(int(run[0]), int(run[-1]) + 1) for run in runs)


def _spelled_out(record: Record, wave_size: int) -> _Bytes:
    """Without the entries that a guess decided."""
    access, place = record.access, record.access.place
    entries = np.repeat(np.arange(len(place.lanes)), place.size)
    values = np.broadcast_to(access.data, (len(place.lanes), place.size)).ravel()
    spelled = _Bytes(entries, place.lanes[entries] // wave_size, bytes_of(place).ravel(), values)
    return spelled if record.doubtful is None else spelled.where(~record.doubtful[place.lanes[entries]])


def _keys(waves: NDArray[np.intp], offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """One number for each pair."""
    return offsets * _MOST_WAVES + waves


def _one_for_each_wave(spelled: _Bytes) -> _Bytes:
    """Of a wave's lanes that touch a byte, the first stands for all. The result is sorted by offset."""
    _, firsts = np.unique(_keys(spelled.waves, spelled.offsets), return_index=True)
    return _Bytes(*(column[firsts] for column in spelled))  # type: ignore[arg-type]


def _pairs_on_same_byte(
    first: NDArray[np.int64], second: NDArray[np.int64]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The indexes of equal pairs in sorted arrays: `[4, 4]` and `[4, 5]` give `[0, 1]` and `[0, 0]`."""
    starts = np.searchsorted(second, first, "left")
    counts = np.searchsorted(second, first, "right") - starts
    left = np.repeat(np.arange(len(first)), counts)
    place_in_run = np.arange(len(left)) - np.repeat(np.cumsum(counts) - counts, counts)
    return left, starts[left] + place_in_run


def _is_own_copy(reader: _Bytes, stores: Iterable[Record], wave_size: int) -> Flags:
    """For each byte that is read, whether the reader's own wave has just stored that value there."""
    wanted = _keys(reader.waves, reader.offsets) * _BYTE_VALUES + reader.values
    found = np.zeros(len(wanted), np.bool_)
    for store in stores:
        stored = _spelled_out(store, wave_size)
        found |= np.isin(wanted, _keys(stored.waves, stored.offsets) * _BYTE_VALUES + stored.values)
    return found


def _taking_part(
    record: Record, waves: NDArray[np.intp], offsets: NDArray[np.int64], wave_size: int
) -> Flags:
    place = record.access.place
    own = _keys(place.lanes[:, None] // wave_size, bytes_of(place))
    return np.asarray(np.isin(own, _keys(waves, offsets)).any(axis=1))
