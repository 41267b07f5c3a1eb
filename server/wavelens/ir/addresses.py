"""Turns the indices of a `getelementptr` into bytes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from wavelens.ir.constants import IntConstant
from wavelens.ir.data_layout import DataLayout
from wavelens.ir.instructions import Instruction
from wavelens.syntax.types import ArrayType, StructType, Type, VectorType


class Strides(NamedTuple):
    fixed: int
    """What the constant indices add up to."""
    steps: list[tuple[int, int]]
    """For each other index, its place among the indices and the bytes that one step of it covers."""


def strides_of(
    type: Type, indices: Sequence[int | None], layout: DataLayout, resolve: Callable[[Type], Type]
) -> Strides | None:
    """`indices` has None for each that is not constant. The result is None if they do not fit the type."""
    fixed, steps = 0, []
    for place, index in enumerate(indices):
        if place:
            type = resolve(type)
            if isinstance(type, StructType):
                offset = None if index is None else layout.field_offset(type, index)
                if index is None or offset is None:
                    return None
                fixed, type = fixed + offset, type.fields[index]
                continue
            if not isinstance(type, ArrayType | VectorType):
                return None
            type = type.element
        size = layout.alloc_size(type)
        if size is None:
            return None
        if index is None:
            steps.append((place, size))
        else:
            fixed += index * size
    return Strides(fixed, steps)


def constant_offset(gep: Instruction, layout: DataLayout) -> int | None:
    values = [operand.value for operand in gep.operands[1:]]
    indices = [each.signed if isinstance(each, IntConstant) else None for each in values]
    type = gep.source_element_type
    strides = strides_of(type, indices, layout, gep.function.scope.resolve) if type else None
    return strides.fixed if strides and not strides.steps else None
