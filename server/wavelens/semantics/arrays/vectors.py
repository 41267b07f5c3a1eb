"""Operations that pick and place elements and members, and `select` and `freeze`."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from wavelens.caches import bounded_cache
from wavelens.semantics.arrays.forms import Builder, Request, always
from wavelens.semantics.arrays.group import Cause, Group, Operation
from wavelens.semantics.arrays.integers import from_numbers
from wavelens.semantics.arrays.values import (
    POISON,
    UNDEFINED,
    Array,
    LaneValue,
    Marked,
    add_marks,
    data_of,
    immediate,
    in_every_lane,
    rearranged,
)


def _extract_element(request: Request) -> Operation:
    count = request.operand(0).elements

    def operation(group: Group, vector: LaneValue, index: LaneValue) -> LaneValue:
        if type(index) is not Marked and len(index) == 1 and (place := index.item()) < count:
            if type(vector) is not Marked:
                return vector[:, int(place)]
            return rearranged(lambda array: array[:, int(place)], vector)
        places = _clipped(index, count)[:, None]
        result = rearranged(lambda array: np.take_along_axis(array, places, axis=1)[:, 0], vector)
        return _judged_by_index(group, result, index, count)

    return operation


def _insert_element(request: Request) -> Operation:
    count, dtype = request.result.elements, request.result.dtype

    def with_column(vector: Array, element: Array, place: int) -> Array:
        if len(vector) >= len(element):
            result = vector.copy()
        else:
            result = np.empty((len(element), count), dtype)
            result[:] = vector
        result[:, place] = element
        return result

    def operation(group: Group, vector: LaneValue, element: LaneValue, index: LaneValue) -> LaneValue:
        if type(index) is not Marked and type(element) is not Marked and len(index) == 1:
            place = int(index.item())
            if place < count and type(vector) is not Marked:
                return with_column(vector, element, place)
            # Front ends build each vector by filling in a constant `poison`, so this must be quick too.
            if place < count and len(vector.marks) == 1 and vector.bits is None:
                data = with_column(vector.data, element, place)
                marks = _without_mark(vector.marks.tobytes(), place)
                return data if marks is None else Marked(data, marks)
        is_chosen = _clipped(index, count)[:, None] == np.arange(count)
        result = rearranged(lambda old, new: np.where(is_chosen, new[:, None], old), vector, element)
        return _judged_by_index(group, result, index, count)

    return operation


@bounded_cache(4096)
def _without_mark(marks: bytes, place: int) -> Array | None:
    remaining = np.frombuffer(marks, np.int32).copy()
    remaining[place] = 0
    return remaining[None] if remaining.any() else None


def _clipped(index: LaneValue, count: int) -> Array:
    data = data_of(index)
    return np.where(data < count, data, np.zeros(1, data.dtype)).astype(np.intp)


def _judged_by_index(group: Group, result: LaneValue, index: LaneValue, count: int) -> LaneValue:
    if type(index) is Marked:
        result = add_marks(result, index.marks)
    is_outside = data_of(index) >= count
    return group.spoil(result, is_outside, Cause.BROKEN_PROMISE) if np.count_nonzero(is_outside) else result


def _shuffle_vector(request: Request) -> Operation:
    count = request.operand(0).elements

    def operation(group: Group, first: LaneValue, second: LaneValue, mask: LaneValue) -> LaneValue:
        places, lowest, highest = _read_mask(data_of(mask).tobytes())
        request.require(highest < 2 * count, "with a mask that is out of range")
        if highest < count:
            result = rearranged(lambda array: array.take(places, axis=1), first)
        elif lowest >= count:
            result = rearranged(lambda array: array.take(places - count, axis=1), second)
        else:
            result = rearranged(lambda a, b: _side_by_side(a, b).take(places, axis=1), first, second)
        if type(mask) is Marked:
            # An `undef` in the mask means poison too.
            return add_marks(result, np.where(mask.marks != 0, mask.marks | POISON, 0))
        return result

    return operation


@bounded_cache(4096)
def _read_mask(mask: bytes) -> tuple[Array, int, int]:
    places = np.frombuffer(mask, np.uint32).astype(np.intp)
    return places, int(places.min()), int(places.max())


def _side_by_side(first: Array, second: Array) -> Array:
    if len(first) != len(second):
        lanes = max(len(first), len(second))
        first, second = in_every_lane(first, lanes), in_every_lane(second, lanes)
    return np.concatenate((first, second), axis=1)


def extract_value(indices: Sequence[int]) -> Operation:
    def operation(group: Group, aggregate: LaneValue) -> LaneValue:
        for index in indices:
            aggregate = aggregate[index]
        return aggregate

    return operation


def insert_value(indices: Sequence[int]) -> Operation:
    def replaced(aggregate: LaneValue, member: LaneValue, path: Sequence[int]) -> LaneValue:
        if not path:
            return member
        index = path[0]
        return (*aggregate[:index], replaced(aggregate[index], member, path[1:]), *aggregate[index + 1 :])

    return lambda group, aggregate, member: replaced(aggregate, member, indices)


def select(group: Group, condition: LaneValue, if_true: LaneValue, if_false: LaneValue) -> LaneValue:
    """Poison in the operand that is not chosen does no harm."""
    truth = data_of(condition)
    if truth.size == 1:
        result = if_true if truth.item() else if_false
    elif type(if_true) is type(if_false) is np.ndarray and if_true.ndim == truth.ndim:
        result = np.where(truth, if_true, if_false)
    else:
        result = rearranged(
            lambda a, b: np.where(truth if truth.ndim == a.ndim else truth[:, None], a, b), if_true, if_false
        )
    return add_marks(result, condition.marks) if type(condition) is Marked else result


def freeze(group: Group, value: LaneValue) -> LaneValue:
    """Poison becomes some value. Nothing says which, so it keeps its origin at the level `UNDEFINED`."""
    if type(value) is tuple:
        return tuple(freeze(group, member) for member in value)
    if type(value) is not Marked or not np.count_nonzero(is_poison := value.marks >= POISON):
        return value
    return Marked(value.data, np.where(is_poison, value.marks - (POISON - UNDEFINED), value.marks))


def first_operand(request: Request) -> Operation:
    request.require(request.operand_types and request.operand_types[0] is request.result_type)
    return lambda group, value, *_: value


def _reverse(request: Request) -> Operation:
    return lambda group, vector: rearranged(lambda array: array[:, ::-1], vector)


def _extract_subvector(request: Request) -> Operation:
    count, available = request.result.elements, request.operand(0).elements

    def operation(group: Group, vector: LaneValue, index: LaneValue) -> LaneValue:
        start = immediate(index)
        request.require(start + count <= available, "past the end of a vector")
        return rearranged(lambda array: array[:, start : start + count], vector)

    return operation


def _insert_subvector(request: Request) -> Operation:
    count, available = request.operand(1).elements, request.result.elements

    def operation(group: Group, vector: LaneValue, part: LaneValue, index: LaneValue) -> LaneValue:
        start = immediate(index)
        request.require(start + count <= available, "past the end of a vector")
        places = np.arange(available)
        places[start : start + count] = available + np.arange(count)
        return rearranged(lambda a, b: _side_by_side(a, b).take(places, axis=1), vector, part)

    return operation


def _interleave(group: Group, *vectors: LaneValue) -> LaneValue:
    def woven(*arrays: Array) -> Array:
        stacked = np.stack(np.broadcast_arrays(*arrays), axis=2)
        return stacked.reshape(len(stacked), -1)

    return rearranged(woven, *vectors)


def _deinterleave(count: int, group: Group, vector: LaneValue) -> LaneValue:
    def strand(first: int) -> LaneValue:
        return rearranged(lambda array: array[:, first::count], vector)

    return tuple(map(strand, range(count)))


def _step_vector(request: Request) -> Operation:
    steps = from_numbers(np.arange(request.result.elements)[None], request.result)
    return lambda group: steps


_PASSING_THROUGH = (
    "llvm.expect", "llvm.expect.with.probability", "llvm.ssa.copy", "llvm.arithmetic.fence",
    "llvm.annotation", "llvm.ptr.annotation", "llvm.launder.invariant.group", "llvm.strip.invariant.group",
)  # fmt: skip

BUILDERS: dict[str, Builder] = {
    "extractelement": _extract_element,
    "insertelement": _insert_element,
    "shufflevector": _shuffle_vector,
    "select": always(select),
    "freeze": always(freeze),
    **{f"llvm.vector.interleave{count}": always(_interleave) for count in range(2, 9)},
    **{f"llvm.vector.deinterleave{count}": always(partial(_deinterleave, count)) for count in range(2, 9)},
    "llvm.stepvector": _step_vector,
    "llvm.vector.reverse": _reverse,
    "llvm.vector.extract": _extract_subvector,
    "llvm.vector.insert": _insert_subvector,
    **dict.fromkeys(_PASSING_THROUGH, first_operand),
}
