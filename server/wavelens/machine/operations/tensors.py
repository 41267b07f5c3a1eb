"""gfx1250's tensor copies, in which a wave moves a tile of up to five dimensions.

Dimension 0 is the innermost. In LDS the tile is dense, apart from optional padding after every so many
bytes. A load writes zeros for what lies outside the tensor, and a store leaves that out.
"""

from math import gcd, prod
from typing import NamedTuple

import numpy as np

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.amdgpu.immediates.decoded import bits
from wavelens.ir.instructions import Call, Instruction
from wavelens.machine.endings import not_modelled
from wavelens.machine.events import Access, Copy, Counter, Kind, Use
from wavelens.machine.memory import addresses
from wavelens.machine.memory.address_map import Reach
from wavelens.machine.operations.context import Builder, Context
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.group import Operation
from wavelens.semantics.arrays.values import Array, LaneValue

_WORD_BYTES = 4
_LARGEST_PIECE = 16
_NOWHERE = Reach([], [])


class _Tile(NamedTuple):
    lds_address: int
    global_address: int
    element_bytes: int
    extents: list[int]
    """Of the tile, in elements."""
    limits: list[int]
    """How far the tensor reaches from the tile's corner."""
    strides: list[int]
    """Of dimensions 1 and up, in elements."""
    pad_every: int
    pad_bytes: int
    rows: list[int] | None
    """For a gather or scatter, the rows of the tensor that make the tile."""


def _read_tile(groups: list[int]) -> _Tile | None:
    """None if the descriptor is switched off."""
    first, second, third, fourth = (*groups, 0, 0)[:4]
    if not bits(first, 0, 2):
        return None
    if bits(second, 18, 2):
        raise not_modelled("a tensor copy that iterates, or arrives at a barrier in LDS")
    extents = [bits(second, 112, 16), bits(second, 128, 16), bits(second, 144, 16)]
    limits = [bits(second, 48, 32), bits(second, 80, 32), bits(third, 0, 32), bits(third, 32, 32)]
    strides = [bits(second, 160, 48), bits(second, 208, 48), bits(third, 64, 48), bits(fourth, 0, 48)]
    rows = None
    if bits(first, 31, 1):
        width = 32 if bits(first, 30, 1) else 16
        rows = [bits(third | fourth << 128, row * width, width) for row in range(extents[1])]
        del extents[2:]
    else:
        extents += bits(third, 112, 16), bits(fourth, 80, 16)
        limits.append(bits(fourth, 48, 32))
        while len(extents) > 1 and not extents[-1]:
            extents.pop()
    is_padded = bits(second, 20, 1)
    return _Tile(
        lds_address=bits(first, 32, 32),
        global_address=bits(first, 64, 57),
        element_bytes=1 << bits(second, 16, 2),
        extents=extents,
        limits=limits,
        strides=strides,
        pad_every=_WORD_BYTES << bits(second, 22, 3) + 1 if is_padded else 0,
        pad_bytes=_WORD_BYTES * (bits(second, 25, 7) + 1) if is_padded else 0,
        rows=rows,
    )


def _pieces(tile: _Tile, is_padded: bool) -> tuple[int, Array, Array, Array]:
    """The size of a piece, and for each its LDS address, global address, and whether it is in the tensor."""
    row_bytes = tile.extents[0] * tile.element_bytes
    valid_bytes = min(tile.limits[0] * tile.element_bytes, row_bytes)
    size = gcd(_LARGEST_PIECE, row_bytes, valid_bytes, tile.pad_every)
    distances = np.arange(0, row_bytes, size)
    is_inside = distances < valid_bytes
    for dimension, extent in enumerate(tile.extents[1:], 1):
        indices = np.arange(extent) if tile.rows is None else np.array(tile.rows, np.int64)
        stride = tile.strides[dimension - 1] * tile.element_bytes
        distances = (indices[:, None] * stride + distances).ravel()
        is_inside = ((indices < tile.limits[dimension])[:, None] & is_inside).ravel()
    in_lds = np.arange(len(distances)) * size
    if is_padded and tile.pad_every:
        in_lds += in_lds // tile.pad_every * tile.pad_bytes
    return (
        size,
        addresses.LDS.aperture + tile.lds_address + in_lds,
        tile.global_address + distances,
        is_inside,
    )


def _move(group: WorkGroup, tile: _Tile, lane: int, is_load: bool) -> list[Access]:
    """Returns the accesses to LDS."""
    if prod(tile.extents) * tile.element_bytes > addresses.UNKNOWN_LDS_BYTES:
        raise not_modelled("a tensor copy whose tile is larger than any LDS")
    memory = group.memory
    size, in_lds, in_global, is_inside = _pieces(tile, is_padded=is_load)

    def reach(flat: Array) -> Reach:
        return memory.map.reach(flat, np.full(len(flat), lane), size) if len(flat) else _NOWHERE

    inside = int(np.count_nonzero(is_inside))
    if is_load:
        data, marks = np.zeros((len(in_lds), size), np.uint8), None
        data[is_inside], own_marks = memory.gather(reach(in_global[is_inside]), size, inside, memory.announce)
        if own_marks is not None:
            marks = np.zeros(data.shape, np.int32)
            marks[is_inside] = own_marks
        return memory.planned_stores(reach(in_lds), (data, marks), Kind.STORE)
    reads: list[Access] = []
    rows = memory.gather(reach(in_lds[is_inside]), size, inside, reads.append)
    for access in memory.planned_stores(reach(in_global[is_inside]), rows, Kind.STORE):
        memory.announce(access)
        memory.commit(access)
    return reads


def _tensor_copy(instruction: Instruction, context: Context) -> Operation:
    assert isinstance(instruction, Call)
    is_load = ".load." in (called_intrinsic(instruction) or "")

    def tensor_copy(group: WorkGroup, *operands: LaneValue) -> None:
        lanes, accesses = group.lanes, []
        descriptors = [group.used(Use.ADDRESS, operand, lanes) for operand in operands[:-1]]
        for wave in np.flatnonzero(lanes.waves).tolist():
            lane = int(lanes.first_lanes[wave])
            words = [each[lane if len(each) > 1 else 0].tobytes() for each in descriptors]
            if tile := _read_tile([int.from_bytes(each, "little") for each in words]):
                accesses += _move(group, tile, lane, is_load)
        group.copies.start(Copy(instruction, Counter.TENSOR, accesses), lanes.waves)

    return tensor_copy


BUILDERS: dict[str, Builder] = {
    f"tensor.{direction}.lds{form}": _tensor_copy
    for direction in ("load.to", "store.from")
    for form in ("", ".d2")
}
