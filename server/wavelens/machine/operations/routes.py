"""Finds the memory that the lanes of an access reach, through a pointer or through a buffer descriptor."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.amdgpu.processors import Processor
from wavelens.machine.events import Counter, Use
from wavelens.machine.lanes import Lanes
from wavelens.machine.memory import addresses
from wavelens.machine.memory.address_map import Reach
from wavelens.machine.memory.descriptors import read_descriptor
from wavelens.machine.memory.storage import Bytes
from wavelens.machine.memory.traffic import Loaded, Marks
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.values import Array, LaneValue, Marked

_WORD_BYTES = 4
_OFFSET_MASK = (1 << addresses.FAT_POINTER_OFFSET_BITS) - 1
# On gfx1250, compilers turn a lane's LDS access off by giving it an address about this high.
_MASKED_LDS_ADDRESSES = range(0x7FF0_0000, 0x8010_0000)


class Leg(NamedTuple):
    """Some lanes' share of an access. Usually there is one, which has all lanes and all bytes."""

    reach: Reach
    lanes: Lanes
    start: int
    size: int


Route = Callable[[WorkGroup, LaneValue, int, Lanes], list[Leg]]
"""Takes where each lane's access starts, how many bytes it has, and the lanes that make it."""


def pointer_route(space: int | str, gpu: Processor | None) -> Route:
    if space == AddressSpace.BUFFER_FAT_POINTER:
        return _fat_pointer_route(gpu)
    window = addresses.window_of(space)
    is_global = space in (AddressSpace.GLOBAL, AddressSpace.CONSTANT)
    may_be_masked = window is addresses.LDS and gpu is not None and gpu.is_gfx1250_family

    def route(group: WorkGroup, pointer: LaneValue, size: int, lanes: Lanes) -> list[Leg]:
        pointers = group.used(Use.ADDRESS, pointer, lanes)
        reach = group.memory.reach(window, pointers, size, lanes, keep=not is_global)
        if may_be_masked and reach.outside:
            lanes = unmasked_lanes(group, pointers, lanes)
            reach = group.memory.reach(window, pointers, size, lanes, keep=True)
        if space == AddressSpace.GLOBAL:
            group.copies.count(Counter.VECTOR_MEMORY, lanes.waves)
        return [Leg(reach, lanes, 0, size)]

    return route if is_global else _remembering(route)


def _remembering(route: Route) -> Route:
    """In a loop, the pointers to LDS or the stack are often the very same array in every pass."""
    last_pointer: LaneValue = None
    last_lanes: Lanes | None = None
    last_legs: list[Leg] = []

    def remembering(group: WorkGroup, pointer: LaneValue, size: int, lanes: Lanes) -> list[Leg]:
        nonlocal last_pointer, last_lanes, last_legs
        # Each run has `Lanes` of its own, so nothing carries over to the next.
        if pointer is not last_pointer or lanes is not last_lanes or size != last_legs[0].size:
            last_legs = route(group, pointer, size, lanes)
            # Listeners must hear of marks each time.
            last_pointer, last_lanes = None if type(pointer) is Marked else pointer, lanes
        return last_legs

    return remembering


def unmasked_lanes(group: WorkGroup, lds_pointers: Array, lanes: Lanes) -> Lanes:
    is_used = (lds_pointers < _MASKED_LDS_ADDRESSES.start) | (lds_pointers >= _MASKED_LDS_ADDRESSES.stop)
    return group.lane_sets.where(lanes, is_used)


class BufferAddress(NamedTuple):
    descriptor: LaneValue
    """A `ptr addrspace(8)`, or four words."""
    record: LaneValue | None
    offset: LaneValue
    scalar_offset: LaneValue | None = None
    immediate_offset: int = 0


def buffer_route(gpu: Processor | None) -> Route:
    def route(group: WorkGroup, address: BufferAddress, size: int, lanes: Lanes) -> list[Leg]:
        def signed(value: LaneValue) -> Array:
            return group.used(Use.ADDRESS, value, lanes).astype(np.int64)

        index = None if address.record is None else signed(address.record)
        offset = signed(address.offset)
        if address.immediate_offset:
            offset = (offset + address.immediate_offset) & _OFFSET_MASK
        distance = offset if address.scalar_offset is None else offset + signed(address.scalar_offset)
        group.copies.count(Counter.VECTOR_MEMORY, lanes.waves)
        legs = []
        for number, own_lanes in _descriptors(
            group, group.used(Use.ADDRESS, address.descriptor, lanes), lanes
        ):
            descriptor = read_descriptor(number, gpu)
            pointers = distance + descriptor.base
            if index is not None:
                pointers = pointers + index * descriptor.stride
            whole = group.lane_sets.where(own_lanes, descriptor.admits(index, offset, size))
            legs.append(
                Leg(group.memory.reach(addresses.GLOBAL, pointers, size, whole, False), whole, 0, size)
            )
            # Each word of a vector is checked by itself, so one that straddles the end is partly admitted.
            rest = group.lane_sets.of(own_lanes.bits ^ whole.bits)
            for start in range(0, size - _WORD_BYTES, _WORD_BYTES) if rest.count else ():
                rest = group.lane_sets.where(rest, descriptor.admits(index, offset + start, _WORD_BYTES))
                if not rest.count:
                    break
                reach = group.memory.reach(addresses.GLOBAL, pointers + start, _WORD_BYTES, rest, False)
                legs.append(Leg(reach, rest, start, _WORD_BYTES))
        return legs

    return route


def _descriptors(group: WorkGroup, data: Array, lanes: Lanes) -> Iterator[tuple[int, Lanes]]:
    """Each descriptor that the lanes hold, with the lanes that hold it."""
    while lanes.count:
        first, same = data[0], lanes
        if len(data) > 1:
            first = data[lanes.indices[0]]
            is_same = np.asarray((data == first).reshape(len(data), -1).all(axis=1), np.bool_)
            same = group.lane_sets.where(lanes, is_same)
        yield int(first) if data.ndim == 1 else int.from_bytes(first.tobytes(), "little"), same
        lanes = group.lane_sets.of(lanes.bits ^ same.bits)


def _fat_pointer_route(gpu: Processor | None) -> Route:
    through_buffer = buffer_route(gpu)

    def route(group: WorkGroup, pointer: LaneValue, size: int, lanes: Lanes) -> list[Leg]:
        pointers = group.used(Use.ADDRESS, pointer, lanes)
        address = BufferAddress(pointers >> addresses.FAT_POINTER_OFFSET_BITS, None, pointers & _OFFSET_MASK)
        return through_buffer(group, address, size, lanes)

    return route


def load_bytes(group: WorkGroup, legs: list[Leg], size: int, is_atomic: bool = False) -> Loaded:
    """A row for each lane of the group. Bytes that no leg covers are zero."""
    if len(legs) == 1:
        return group.memory.load(legs[0].reach, size, legs[0].lanes, is_atomic)
    data, marks = np.zeros((group.size, size), np.uint8), np.zeros((group.size, size), np.int32)
    for reach, lanes, start, own_size in legs:
        own_data, own_marks = group.memory.load(reach, own_size, lanes, is_atomic)
        data[:, start : start + own_size] |= own_data
        if own_marks is not None:
            marks[:, start : start + own_size] |= own_marks
    return data, marks if marks.any() else None


def store_bytes(
    group: WorkGroup, legs: list[Leg], data: Bytes, marks: Marks | None, is_atomic: bool = False
) -> None:
    if len(legs) == 1:
        group.memory.store(legs[0].reach, data, marks, legs[0].lanes, is_atomic)
        return
    for reach, lanes, start, size in legs:
        columns = slice(start, start + size)
        own_marks = None if marks is None else marks[:, columns]
        group.memory.store(reach, data[:, columns], own_marks, lanes, is_atomic)


def note_polling(group: WorkGroup, legs: list[Leg]) -> None:
    group.polled.update(piece.place.region for leg in legs for piece in leg.reach.inside)
