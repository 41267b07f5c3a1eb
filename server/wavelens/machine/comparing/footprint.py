"""The bytes that a run touched in memory which others can see."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wavelens.machine.comparing.behaviour import Behaviour
from wavelens.machine.events import Access, Kind
from wavelens.machine.memory.address_map import positions_of
from wavelens.machine.memory.regions import Region
from wavelens.semantics.arrays.values import UNDEFINED, Array

_EVERY_LANE = -1


class Written(NamedTuple):
    """Each byte of a region that was written, in rising order, as its last store left it."""

    region: Region
    stores: list[Access]
    positions: Array
    store_numbers: Array
    lanes: Array
    within: Array
    """How far each byte lies from the start of its lane's store."""
    marks: Array

    def rows_of(self, positions: Array) -> tuple[Array, Array]:
        """Where those bytes are listed, and whether they are."""
        rows = np.searchsorted(self.positions, positions).clip(max=len(self.positions) - 1)
        return rows, self.positions[rows] == positions


def written_by(behaviour: Behaviour) -> dict[str, Written]:
    """By `key_of`."""
    stores: dict[Region, list[Access]] = {}
    for _, access in behaviour.accesses:
        if access.kind is not Kind.LOAD:
            stores.setdefault(access.place.region, []).append(access)
    return {key_of(region): _written(region, accesses) for region, accesses in stores.items()}


def key_of(region: Region) -> str:
    """The same in both versions, whose arguments may have other names."""
    return region.name if region.argument is None else str(region.argument)


def _bytes_of(access: Access) -> Array:
    return (positions_of(access.place)[:, None] + np.arange(access.place.size)).ravel()


def _written(region: Region, stores: list[Access]) -> Written:
    def columns() -> Iterator[tuple[Array, ...]]:
        for number, store in enumerate(stores):
            positions, size = _bytes_of(store), store.place.size
            marks = np.zeros(len(positions), np.int32) if store.marks is None else store.marks.ravel()
            count = len(positions)
            yield (
                positions,
                np.full(count, number),
                store.place.lanes.repeat(size),
                np.arange(count) % size,
                marks,
            )

    positions, *rest = (np.concatenate(each)[::-1] for each in zip(*columns(), strict=True))
    distinct, latest = np.unique(positions, return_index=True)
    return Written(region, stores, distinct, *(each[latest] for each in rest))


def depends_on_order(behaviour: Behaviour) -> bool:
    """Whether LLVM may change what the run did, since it reasons about one lane at a time.

    That is so if two instructions touch a byte in different lanes, in no set order, and one writes.
    It is also so if the run loads poison that it stored, which global memory holds as plain bits.
    """
    for written in written_by(behaviour).values():
        by_epoch: dict[int, list[Access]] = {}
        for epoch, access in behaviour.accesses:
            if access.place.region is written.region:
                by_epoch.setdefault(epoch, []).append(access)
        accesses = [access for each in by_epoch.values() for access in each]
        if _reloads_marked_bytes(accesses) or any(map(_has_race, by_epoch.values())):
            return True
    return False


def _reloads_marked_bytes(accesses: list[Access]) -> bool:
    marked = [
        _bytes_of(each)[each.marks.ravel() >= UNDEFINED]
        for each in accesses
        if each.kind is not Kind.LOAD and each.marks is not None
    ]
    loaded = [_bytes_of(each) for each in accesses if each.kind is not Kind.STORE] if marked else []
    return bool(loaded) and bool(np.isin(np.concatenate(marked), np.concatenate(loaded)).any())


def _has_race(accesses: list[Access]) -> bool:
    def columns() -> Iterator[tuple[Array, ...]]:
        for number, access in enumerate(accesses):
            place, positions = access.place, _bytes_of(access)
            # Lanes that all do the same thing behave as one.
            is_as_one = (
                len(place.lanes) > 1 and not np.ptp(place.offsets) and (access.data == access.data[0]).all()
            )
            lanes = np.full(len(positions), _EVERY_LANE) if is_as_one else place.lanes.repeat(place.size)
            facts = (number, access.kind is not Kind.LOAD, not access.is_atomic)
            yield positions, lanes, *(np.full(len(positions), each, np.int32) for each in facts)

    positions, *rest = map(np.concatenate, zip(*columns(), strict=True))
    order = np.argsort(positions, kind="stable")
    lanes, numbers, writes, is_plain = (each[order] for each in rest)
    starts = np.unique(positions[order], return_index=True)[1]

    def varies(column: Array) -> Array:
        return np.maximum.reduceat(column, starts) != np.minimum.reduceat(column, starts)

    has_plain_write = np.maximum.reduceat(writes, starts) & np.maximum.reduceat(is_plain, starts)
    return bool((varies(lanes) & varies(numbers) & (has_plain_write != 0)).any())
