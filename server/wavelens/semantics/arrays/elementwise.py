"""Makes an operation, marks included, from a function of plain arrays."""

from collections.abc import Callable, Sequence

import numpy as np

from wavelens.semantics.arrays.forms import Request
from wavelens.semantics.arrays.group import Cause, Group, Operation
from wavelens.semantics.arrays.values import (
    Array,
    LaneValue,
    Marked,
    add_marks,
    data_of,
    greatest_marks,
    lane_marks,
    rearranged,
)

Compute = Callable[..., Array]


def elementwise(request: Request, compute: Compute, poison_if: Sequence[Compute] = ()) -> Operation:
    """Each element of the result comes from the same element of every operand, or from a scalar operand."""
    operation = _with_conditions(compute, poison_if) if poison_if else _plain(compute, len(request.operands))
    shapes = [each.shape for each in request.operands]
    if len(set(shapes)) == 1:
        return operation
    (count,) = max(shapes)

    def spread(scalar: Array) -> Array:
        return scalar[:, None].repeat(count, axis=1)

    def with_scalars_spread(group: Group, *operands: LaneValue) -> LaneValue:
        pairs = zip(operands, shapes, strict=True)
        return operation(group, *(value if shape else rearranged(spread, value) for value, shape in pairs))

    return with_scalars_spread


def lanewise(compute: Callable[..., LaneValue]) -> Operation:
    """Each element of the result may come from any element of the lane's operands."""

    def operation(group: Group, *operands: LaneValue) -> LaneValue:
        result = compute(*map(data_of, operands))
        marks = lane_marks(*operands)
        return result if marks is None else add_marks(result, marks)

    return operation


def approximate(name: str, operation: Operation) -> Operation:
    def reporting(group: Group, *operands: LaneValue) -> LaneValue:
        group.approximated(name)
        return operation(group, *operands)

    return reporting


def _plain(compute: Compute, operand_count: int) -> Operation:
    def operation(group: Group, *operands: LaneValue) -> LaneValue:
        if Marked in map(type, operands):
            return _with_marks(compute, operands)
        return compute(*operands)

    # Most instructions have two operands, and spelling them out saves a third of the time.
    def binary(group: Group, a: LaneValue, b: LaneValue) -> LaneValue:
        if type(a) is Marked or type(b) is Marked:
            return _with_marks(compute, (a, b))
        return compute(a, b)

    return binary if operand_count == 2 else operation


def _with_conditions(compute: Compute, poison_if: Sequence[Compute]) -> Operation:
    def operation(group: Group, *operands: LaneValue) -> LaneValue:
        if Marked in map(type, operands):
            result = _with_marks(compute, operands)
            operands = tuple(map(data_of, operands))
        else:
            result = compute(*operands)
        for condition in poison_if:
            where = condition(*operands)
            if np.count_nonzero(where):
                result = group.spoil(result, where, Cause.BROKEN_PROMISE)
        return result

    return operation


def _with_marks(compute: Compute, operands: Sequence[LaneValue]) -> LaneValue:
    marks = greatest_marks(operands)
    assert marks is not None
    return Marked(compute(*map(data_of, operands)), marks)
