"""Loads and stores, and the intrinsics that are forms of them."""

import numpy as np

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.amdgpu.calls import called_intrinsic
from wavelens.ir.instructions import Call, Instruction
from wavelens.machine.endings import Ending, Stop, not_modelled
from wavelens.machine.events import Use
from wavelens.machine.lanes import Lanes
from wavelens.machine.operations.context import Builder, Context, space_of
from wavelens.machine.operations.pointers import offset_by
from wavelens.machine.operations.routes import Leg, load_bytes, note_polling, pointer_route, store_bytes
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.group import Operation
from wavelens.semantics.arrays.transposes import transposed
from wavelens.semantics.arrays.values import LaneValue, Marked, in_every_lane, merge, rearranged
from wavelens.syntax import types
from wavelens.syntax.types import VectorType

_CHUNK_BYTES = 64
_MOST_BYTES_MOVED = 1 << 20


def _load(instruction: Instruction, context: Context) -> Operation:
    codec, space = context.meanings.codec(instruction.type), space_of(instruction, 0)
    route, size, decode = pointer_route(space, context.gpu), codec.size, codec.decode
    is_atomic = instruction.ordering is not None or ".atomic." in (called_intrinsic(instruction) or "")
    may_poll = is_atomic or "volatile" in instruction.flags

    def load(group: WorkGroup, pointer: LaneValue, *_: LaneValue) -> LaneValue:
        lanes = group.lanes
        legs = route(group, pointer, size, lanes)
        data, marks = load_bytes(group, legs, size, is_atomic)
        if may_poll:
            note_polling(group, legs)
        if marks is None and type(pointer) is not Marked and len(pointer) == 1 and not _is_private(legs):
            # What all lanes share is kept once, which makes everything that follows from it quicker.
            first = lanes.indices[0]
            data = data[first : first + 1]
        return decode(data, marks)

    return load


def _is_private(legs: list[Leg]) -> bool:
    return any(piece.place.region.space is AddressSpace.PRIVATE for piece in legs[0].reach.inside)


def _store(instruction: Instruction, context: Context) -> Operation:
    is_intrinsic = isinstance(instruction, Call)
    pointer_place, value_place = (0, 1) if is_intrinsic else (1, 0)
    codec = context.meanings.codec(instruction.operand_types[value_place])
    route = pointer_route(space_of(instruction, pointer_place), context.gpu)
    is_atomic = instruction.ordering is not None or ".atomic." in (called_intrinsic(instruction) or "")

    def store(group: WorkGroup, *operands: LaneValue) -> None:
        legs = route(group, operands[pointer_place], codec.size, group.lanes)
        store_bytes(group, legs, *codec.encode(operands[value_place]), is_atomic)

    return store


def _transposed_load(instruction: Instruction, context: Context) -> Operation:
    load, name = _load(instruction, context), called_intrinsic(instruction) or ""
    return lambda group, *operands: transposed(name, group, load(group, *operands))


def _masked(instruction: Instruction, context: Context) -> Operation:
    """`llvm.masked.load`, `.store`, `.gather` and `.scatter`, an element at a time."""
    is_load = instruction.type is not types.VOID
    type = instruction.type if is_load else instruction.operand_types[0]
    pointer_place = 0 if is_load else 1
    if not isinstance(type, VectorType) or type.element is types.I1:
        raise not_modelled(f"a masked access of `{type}`")
    codec, space = context.meanings.codec(type.element), space_of(instruction, pointer_place)
    route = pointer_route(space, context.gpu)
    has_many_pointers = isinstance(instruction.operand_types[pointer_place], VectorType)

    def access(group: WorkGroup, *operands: LaneValue) -> LaneValue:
        mask = group.used(Use.BRANCH, operands[-2 if is_load else -1], group.lanes)
        elements = []
        for position in range(type.count):

            def element(vector: LaneValue, position: int = position) -> LaneValue:
                return rearranged(lambda array: array[:, position], vector)

            start = operands[pointer_place]
            pointer = element(start) if has_many_pointers else offset_by(start, position * codec.size)
            lanes = group.lane_sets.where(group.lanes, mask[:, position])
            legs = route(group, pointer, codec.size, lanes)
            if is_load:
                loaded = codec.decode(*load_bytes(group, legs, codec.size))
                elements.append(merge(lanes.mask, loaded, element(operands[-1])))
            else:
                store_bytes(group, legs, *codec.encode(element(operands[0])))
        return rearranged(_as_vector, *elements) if is_load else None

    return access


def _as_vector(*columns: LaneValue) -> LaneValue:
    return np.stack(np.broadcast_arrays(*columns), axis=1)


def _block_operation(instruction: Instruction, context: Context) -> Operation:
    """`llvm.memcpy`, `llvm.memmove` and `llvm.memset`."""
    to_route = pointer_route(space_of(instruction, 0), context.gpu)
    is_fill = instruction.operand_types[1] is types.I8
    from_route = None if is_fill else pointer_route(space_of(instruction, 1), context.gpu)
    byte = context.meanings.codec(types.I8)

    def move(group: WorkGroup, destination: LaneValue, source: LaneValue, length: int, lanes: Lanes) -> None:
        if length > _MOST_BYTES_MOVED:
            raise Stop(Ending.MEMORY_LIMIT, f"a lane moves more than {_MOST_BYTES_MOVED >> 20} MiB at once")
        chunks = []
        for start in range(0, length, _CHUNK_BYTES):
            size = min(_CHUNK_BYTES, length - start)
            if from_route:
                data, marks = load_bytes(
                    group, from_route(group, offset_by(source, start), size, lanes), size
                )
            else:
                data, marks = byte.encode(source)
                data, marks = data.repeat(size, axis=1), None if marks is None else marks.repeat(size, axis=1)
            chunks.append((start, size, data, marks))
        # All is read before any is written, since the two may overlap.
        for start, size, data, marks in chunks:
            store_bytes(group, to_route(group, offset_by(destination, start), size, lanes), data, marks)
        group.steps += len(chunks)

    def operation(group: WorkGroup, destination: LaneValue, source: LaneValue, *rest: LaneValue) -> None:
        lengths = in_every_lane(group.used(Use.ADDRESS, rest[0], group.lanes), group.size)
        for length in np.unique(lengths[group.lanes.indices]).tolist():
            move(group, destination, source, length, group.lane_sets.where(group.lanes, lengths == length))

    return operation


def _names(pattern: str, *choices: str) -> list[str]:
    return [pattern.format(choice) for choice in choices]


_WIDTHS = ("b32", "b64", "b128")
_COOPERATIVE = ("32x4B", "16x8B", "8x16B")
_PLAIN_LOADS = [
    *("load", "av.load.b128"),
    *_names("cluster.load.{}", *_WIDTHS),
    *_names("global.load.monitor.{}", *_WIDTHS),
    *_names("flat.load.monitor.{}", *_WIDTHS),
    *_names("cooperative.atomic.load.{}", *_COOPERATIVE),
]
_TRANSPOSED_LOADS = [
    *_names("ds.read.{}", "tr4.b64", "tr6.b96", "tr8.b64", "tr16.b64"),
    *_names("ds.load.{}", "tr4.b64", "tr6.b96", "tr8.b64", "tr16.b128"),
    *_names("global.load.{}", "tr", "tr.b64", "tr.b128", "tr4.b64", "tr6.b96"),
]
BUILDERS: dict[str, Builder] = {
    **dict.fromkeys(_PLAIN_LOADS, _load),
    **dict.fromkeys(
        ["store", "av.store.b128", *_names("cooperative.atomic.store.{}", *_COOPERATIVE)], _store
    ),
    **dict.fromkeys(_TRANSPOSED_LOADS, _transposed_load),
    **dict.fromkeys(_names("llvm.masked.{}", "load", "store", "gather", "scatter"), _masked),
    **dict.fromkeys(_names("llvm.mem{}", "cpy", "cpy.inline", "move", "set", "set.inline"), _block_operation),
}
