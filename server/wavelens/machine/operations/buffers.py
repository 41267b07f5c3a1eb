"""The buffer intrinsics, in their raw and struct forms, with either kind of descriptor."""

from collections.abc import Callable, Sequence

import numpy as np

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.calls import called_intrinsic
from wavelens.ir.instructions import Instruction
from wavelens.machine.endings import not_modelled
from wavelens.machine.events import Use
from wavelens.machine.memory.addresses import FAT_POINTER_OFFSET_BITS
from wavelens.machine.memory.descriptors import make_descriptor
from wavelens.machine.operations.atomics import (
    WORDS_OF_INTRINSICS,
    apply_update,
    compare_and_swap,
    update_for,
)
from wavelens.machine.operations.context import Builder, Context
from wavelens.machine.operations.routes import (
    BufferAddress,
    buffer_route,
    load_bytes,
    note_polling,
    store_bytes,
)
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.group import Operation
from wavelens.semantics.arrays.values import LaneValue, data_of, lane_marks, marked

FAMILIES = ("raw", "raw.ptr", "struct", "struct.ptr")


def is_indexed(instruction: Instruction) -> bool:
    return (called_intrinsic(instruction) or "").startswith("struct.")


def _address_reader(instruction: Instruction, first: int) -> Callable[[Sequence[LaneValue]], BufferAddress]:
    """The operands from `first` on are the descriptor, perhaps an index, the offset and the scalar offset."""
    if is_indexed(instruction):
        return lambda operands: BufferAddress(*operands[first : first + 4])
    if "s.buffer.load" in (called_intrinsic(instruction) or ""):
        return lambda operands: BufferAddress(operands[0], None, operands[1])
    return lambda operands: BufferAddress(operands[first], None, *operands[first + 1 : first + 3])


def _load(instruction: Instruction, context: Context) -> Operation:
    codec, route = context.meanings.codec(instruction.type), buffer_route(context.gpu)
    address_in, is_atomic = _address_reader(instruction, 0), "atomic" in (called_intrinsic(instruction) or "")

    def load(group: WorkGroup, *operands: LaneValue) -> LaneValue:
        legs = route(group, address_in(operands), codec.size, group.lanes)
        if is_atomic:
            note_polling(group, legs)
        return codec.decode(*load_bytes(group, legs, codec.size, is_atomic))

    return load


def _store(instruction: Instruction, context: Context) -> Operation:
    codec, route = context.meanings.codec(instruction.operand_types[0]), buffer_route(context.gpu)
    address_in = _address_reader(instruction, 1)

    def store(group: WorkGroup, *operands: LaneValue) -> None:
        store_bytes(
            group, route(group, address_in(operands), codec.size, group.lanes), *codec.encode(operands[0])
        )

    return store


def _atomic(instruction: Instruction, context: Context) -> Operation:
    word, type = (called_intrinsic(instruction) or "").partition(".atomic.")[2], instruction.operand_types[0]
    is_swap = word == "cmpswap"
    update = (
        compare_and_swap(type, context) if is_swap else update_for(WORDS_OF_INTRINSICS[word], type, context)
    )
    route, address_in = buffer_route(context.gpu), _address_reader(instruction, 2 if is_swap else 1)

    def atomic(group: WorkGroup, *operands: LaneValue) -> LaneValue:
        legs = route(group, address_in(operands), update.codec.size, group.lanes)
        # Unlike `cmpxchg`, it takes the new value before the expected one.
        return apply_update(group, legs, update, *(operands[1::-1] if is_swap else operands[:1]))

    return atomic


def _make_resource(instruction: Instruction, context: Context) -> Operation:
    space = address_space_of(instruction.type)
    if space not in (AddressSpace.BUFFER_RESOURCE, AddressSpace.BUFFER_FAT_POINTER):
        raise not_modelled(f"a buffer descriptor in address space {space}")
    shift, gpu = FAT_POINTER_OFFSET_BITS if space == AddressSpace.BUFFER_FAT_POINTER else 0, context.gpu

    def make_resource(group: WorkGroup, *operands: LaneValue) -> LaneValue:
        base, stride, records, flags = operands
        group.report_marks(Use.BUFFER_SIZE, records, group.lanes)
        fields = [data_of(operand) for operand in operands]
        # Lanes usually agree, and numbers of 128 bits are slow to compute with.
        active = [field if len(field) == 1 else field[group.lanes.indices] for field in fields]
        if all(len(field) == 1 or (field == field[0]).all() for field in active):
            numbers = [int(field[0]) for field in active]
            data = np.array([make_descriptor(numbers, gpu) << shift], np.object_)
        else:
            data = make_descriptor([field.astype(object) for field in fields], gpu) << shift
        return marked(data, lane_marks(base, stride, flags))

    return make_resource


BUILDERS: dict[str, Builder] = {
    "make.buffer.rsrc": _make_resource,
    "s.buffer.load": _load,
    "ptr.s.buffer.load": _load,
    **{f"{family}.{name}": _load for family in FAMILIES for name in ("buffer.load", "atomic.buffer.load")},
    **{f"{family}.buffer.store": _store for family in FAMILIES},
    **{
        f"{family}.buffer.atomic.{word}": _atomic
        for family in FAMILIES
        for word in (*WORDS_OF_INTRINSICS, "cmpswap")
    },
}
