"""Copies between global memory and LDS, in which each lane moves its own few bytes."""

import numpy as np

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.amdgpu.calls import called_intrinsic
from wavelens.ir.instructions import Instruction
from wavelens.machine.events import Access, Copy, Counter, Kind, Use
from wavelens.machine.lanes import Lanes
from wavelens.machine.memory import addresses
from wavelens.machine.memory.traffic import Loaded, narrow
from wavelens.machine.operations.buffers import FAMILIES, is_indexed
from wavelens.machine.operations.context import Builder, Context, immediate, space_of
from wavelens.machine.operations.pointers import offset_by
from wavelens.machine.operations.routes import (
    BufferAddress,
    buffer_route,
    load_bytes,
    pointer_route,
    store_bytes,
    unmasked_lanes,
)
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.group import Operation
from wavelens.semantics.arrays.values import Array, LaneValue, data_of

_WORD_BYTES = 4
_WIDE_BYTES = 16
_WIDTHS = {"b8": 1, "b32": 4, "b64": 8, "b128": 16}


def _write_lds(
    group: WorkGroup, pointers: Array, loaded: Loaded, lanes: Lanes, counter: Counter | None
) -> None:
    """Without a counter the copy is over at once, since the compiler adds the wait."""
    memory, (data, marks) = group.memory, loaded
    reach = memory.reach(addresses.LDS, pointers, data.shape[1], lanes, keep=True)
    if counter is None:
        memory.store(reach, data, marks, lanes)
        return
    rows = narrow(data, lanes), None if marks is None else narrow(marks, lanes)
    copy = Copy(group.instruction, counter, memory.planned_stores(reach, rows, Kind.STORE))
    group.copies.start(copy, group.lanes.waves)


def _copy_to_consecutive_lds(instruction: Instruction, context: Context) -> Operation:
    """The forms of gfx9 and gfx10, in which a wave has one LDS address and its lanes write side by side."""
    name = called_intrinsic(instruction) or ""
    is_buffer, has_index = ".buffer." in name, is_indexed(instruction)
    size = immediate(instruction, 2).value
    offset = immediate(instruction, (6 if has_index else 5) if is_buffer else 3).signed
    route = buffer_route(context.gpu) if is_buffer else pointer_route(space_of(instruction, 0), context.gpu)
    counter = Counter.VECTOR_MEMORY if ".async." in name else None
    stride = _WIDE_BYTES if size > _WORD_BYTES else _WORD_BYTES

    def copy(group: WorkGroup, source: LaneValue, lds: LaneValue, _: LaneValue, *rest: LaneValue) -> None:
        lanes = group.lanes
        if is_buffer:
            record, own_offset, scalar_offset = rest[:3] if has_index else (None, *rest[:2])
            where = BufferAddress(source, record, own_offset, scalar_offset, offset)
        else:
            where = offset_by(source, offset)
        data, marks = load_bytes(group, route(group, where, size, lanes), size)
        if size < _WORD_BYTES:
            padding = (0, 0), (0, _WORD_BYTES - size)
            data, marks = np.pad(data, padding), None if marks is None else np.pad(marks, padding)
        starts = group.used(Use.ADDRESS, lds, lanes)
        if len(starts) > 1:
            starts = starts[lanes.first_lanes].repeat(group.wave_size)
        pointers = starts + (group.lane_ids * stride + offset % (1 << 32))
        _write_lds(group, pointers, (data, marks), lanes, counter)

    return copy


def _copy_for_each_lane(instruction: Instruction, context: Context) -> Operation:
    """The forms of gfx1250, in which each lane has both of its addresses."""
    name = called_intrinsic(instruction) or ""
    size, offset = _WIDTHS[name.rpartition(".")[2]], immediate(instruction, 2).signed
    route, is_store = pointer_route(AddressSpace.GLOBAL, context.gpu), ".store." in name

    def copy(group: WorkGroup, pointer: LaneValue, lds: LaneValue, *_: LaneValue) -> None:
        memory = group.memory
        lanes = unmasked_lanes(group, data_of(lds), group.lanes)
        lds_pointers = group.used(Use.ADDRESS, offset_by(lds, offset), lanes)
        legs = route(group, offset_by(pointer, offset), size, lanes)
        if not is_store:
            _write_lds(group, lds_pointers, load_bytes(group, legs, size), lanes, Counter.ASYNC)
            return
        reads: list[Access] = []
        reach = memory.reach(addresses.LDS, lds_pointers, size, lanes, keep=True)
        store_bytes(group, legs, *memory.spread(memory.gather(reach, size, lanes.count, reads.append), lanes))
        group.copies.start(Copy(instruction, Counter.ASYNC, reads), group.lanes.waves)

    return copy


_CONSECUTIVE = [
    *("global.load.lds", "global.load.async.lds", "load.to.lds", "load.async.to.lds"),
    *(f"{family}.buffer.load.{form}" for family in FAMILIES for form in ("lds", "async.lds")),
]
_FOR_EACH_LANE = [
    f"{form}.{width}"
    for form in ("global.load.async.to.lds", "cluster.load.async.to.lds", "global.store.async.from.lds")
    for width in _WIDTHS
]
BUILDERS: dict[str, Builder] = {
    **dict.fromkeys(_CONSECUTIVE, _copy_to_consecutive_lds),
    **dict.fromkeys(_FOR_EACH_LANE, _copy_for_each_lane),
}
