"""Arithmetic on pointers, and casts between address spaces."""

from functools import reduce

import numpy as np

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.calls import called_intrinsic
from wavelens.ir.addresses import strides_of
from wavelens.ir.constants import IntConstant, VectorConstant
from wavelens.ir.instructions import Instruction
from wavelens.ir.values import Value
from wavelens.machine.endings import not_modelled
from wavelens.machine.memory import addresses
from wavelens.machine.operations.context import Builder, Context, space_of
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.group import Operation
from wavelens.semantics.arrays.values import Array, LaneValue, Marked, data_of, marked, marks_of, rearranged
from wavelens.syntax import types
from wavelens.syntax.types import Type, VectorType

_OFFSET_MASK = (1 << addresses.FAT_POINTER_OFFSET_BITS) - 1
_APERTURE_SHIFT = np.uint64(32)


def offset_by(pointer: LaneValue, distance: int) -> LaneValue:
    data = data_of(pointer)
    if data.dtype.hasobject:
        return marked(_add_to_fat_pointers(data, distance), marks_of(pointer))
    return marked(data + np.array(distance % (1 << 8 * data.itemsize), data.dtype), marks_of(pointer))


def _add_to_fat_pointers(pointers: Array, distance: Array | int) -> Array:
    return np.asarray(pointers & ~_OFFSET_MASK | (pointers + distance) & _OFFSET_MASK)


def _element_pointer(instruction: Instruction, context: Context) -> Operation:
    """`inbounds` and the no-wrap flags are taken on trust. An access out of bounds is seen when made."""
    space, operands = space_of(instruction, 0), instruction.operands
    indices = [_constant_index(operand.value) for operand in operands[1:]]
    type, resolve = instruction.source_element_type, context.facts.function.scope.resolve
    strides = strides_of(type, indices, context.layout, resolve) if type else None
    if strides is None or isinstance(space, str) or space == AddressSpace.BUFFER_RESOURCE:
        raise not_modelled("this `getelementptr`")
    width = context.layout.index_bits(space)
    offset_type = types.integer(width)
    dtype = context.meanings.dtype(offset_type)
    fixed = np.array(strides.fixed % (1 << width), dtype) if strides.fixed else None
    terms = [
        (
            place + 1,
            _resizing(operands[place + 1].type, offset_type, context),
            None if stride == 1 else np.array(stride % (1 << width), dtype),
        )
        for place, stride in strides.steps
    ]
    is_fat = context.layout.pointer_bits(space) > width
    count = instruction.type.count if isinstance(instruction.type, VectorType) else None

    def add(pointers: Array, distance: Array) -> Array:
        return _add_to_fat_pointers(pointers, distance.astype(object)) if is_fat else pointers + distance

    def element_pointer(group: WorkGroup, *values: LaneValue) -> LaneValue:
        if count:
            values = tuple(_as_vector(value, count) for value in values)
        pointers, marks = values[0], []
        if pointers.__class__ is Marked:
            marks.append(pointers.marks)
            pointers = pointers.data
        for place, resize, stride in terms:
            index = values[place]
            if index.__class__ is Marked:
                marks.append(index.marks)
                index = index.data
            if resize:
                index = resize(group, index)
            pointers = add(pointers, index if stride is None else index * stride)
        if fixed is not None:
            pointers = add(pointers, fixed)
        return marked(pointers, reduce(np.maximum, marks)) if marks else pointers

    return element_pointer


def _constant_index(value: Value) -> int | None:
    if isinstance(value, VectorConstant) and len(set(value.elements)) == 1:
        value = value.elements[0]
    return value.signed if isinstance(value, IntConstant) else None


def _resizing(index_type: Type, offset_type: Type, context: Context) -> Operation | None:
    own, wanted = (context.layout.size_in_bits(type) or 0 for type in (index_type.scalar, offset_type))
    if own == wanted:
        return None
    name = "sext" if own < wanted else "trunc"
    return context.meanings.named(name, index_type.with_scalar(offset_type), [index_type])


def _as_vector(value: LaneValue, count: int) -> LaneValue:
    return rearranged(lambda array: array if array.ndim > 1 else array[:, None].repeat(count, axis=1), value)


def _cast(instruction: Instruction, context: Context) -> Operation:
    cast = addresses.cast_between(space_of(instruction, 0), address_space_of(instruction.type))
    return lambda _, pointer: marked(cast(data_of(pointer)), marks_of(pointer))


def _is_in_aperture(instruction: Instruction, context: Context) -> Operation:
    window = addresses.LDS if called_intrinsic(instruction) == "is.shared" else addresses.PRIVATE
    high_half = np.uint64(window.aperture) >> _APERTURE_SHIFT
    return lambda _, pointer: marked(data_of(pointer) >> _APERTURE_SHIFT == high_half, marks_of(pointer))


BUILDERS: dict[str, Builder] = {
    "getelementptr": _element_pointer,
    "addrspacecast": _cast,
    "addrspacecast.nonnull": _cast,
    "is.shared": _is_in_aperture,
    "is.private": _is_in_aperture,
}
