"""Atomic updates. Lanes that update the same place take their turns from the lowest up."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.ir.instructions import Instruction
from wavelens.machine.endings import not_modelled
from wavelens.machine.events import Kind
from wavelens.machine.memory.address_map import Reach
from wavelens.machine.operations.context import Builder, Context, space_of
from wavelens.machine.operations.routes import Leg, note_polling, pointer_route
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.codec import Codec
from wavelens.semantics.arrays.group import Operation
from wavelens.semantics.arrays.values import (
    Array,
    LaneValue,
    Marked,
    add_marks,
    as_bits,
    data_of,
    in_every_lane,
    lane_marks,
    marked,
    merge,
    rearranged,
    take_lanes,
)
from wavelens.syntax.types import Type

WORDS_OF_INTRINSICS = {
    **{word: word for word in ("add", "sub", "and", "or", "xor", "umax", "umin", "fadd", "fmax", "fmin")},
    "swap": "xchg",
    "smax": "max",
    "smin": "min",
    "inc": "uinc_wrap",
    "dec": "udec_wrap",
    "fmax.num": "fmax",
    "fmin.num": "fmin",
    "csub": "usub_sat",
    "sub.clamp.u32": "usub_sat",
    "cond.sub.u32": "usub_cond",
}
"""The end of an intrinsic's name, and the word that `atomicrmw` has for the same update."""
_QUALIFIERS = ("volatile", "elementwise")


class Update(NamedTuple):
    codec: Codec
    combine: Callable[..., LaneValue]
    """Takes the group, the old value and the operands, and gives the new value."""
    is_sum: bool = False


def update_for(word: str, type: Type, context: Context) -> Update:
    return Update(context.meanings.codec(type), context.meanings.atomic(word, type), is_sum=word == "add")


def compare_and_swap(type: Type, context: Context) -> Update:
    def combine(_: WorkGroup, old: LaneValue, expected: LaneValue, new: LaneValue) -> LaneValue:
        return merge(_are_equal(old, expected), new, old)

    return Update(context.meanings.codec(type), combine)


def _are_equal(first: LaneValue, second: LaneValue) -> Array:
    return np.asarray(as_bits(data_of(first)) == as_bits(data_of(second)))


def apply_update(group: WorkGroup, legs: list[Leg], update: Update, *operands: LaneValue) -> LaneValue:
    """Returns what each lane found."""
    codec, memory = update.codec, group.memory
    note_polling(group, legs)
    found = codec.decode(np.zeros((1, codec.size), np.uint8))
    for reach, lanes, _, size in legs:
        if size != codec.size or not lanes.count:
            continue
        loaded = codec.decode(*memory.gather(reach, size, lanes.count, None))
        own_operands = [take_lanes(operand, lanes.indices) for operand in operands]
        old, new = _take_turns(group, update, loaded, own_operands, _addresses(reach, lanes.count))
        data, marks = codec.encode(new)
        rows = in_every_lane(data, lanes.count), None if marks is None else in_every_lane(marks, lanes.count)
        for access in memory.planned_stores(reach, rows, Kind.UPDATE, is_atomic=True):
            memory.announce(access)
            memory.commit(access)
        rank = np.maximum(np.cumsum(lanes.mask) - 1, 0)
        found = merge(lanes.mask, take_lanes(old, rank), found)
    return found


def _addresses(reach: Reach, count: int) -> Array:
    """Numbers that are equal for just those lanes that update the same place."""
    numbers = -1 - np.arange(count)
    used = 0
    for _, rows, positions in reach.inside:
        numbers[slice(None) if rows is None else rows] = used + np.unique(positions, return_inverse=True)[1]
        used += len(positions)
    return numbers


def _take_turns(
    group: WorkGroup, update: Update, loaded: LaneValue, operands: list[LaneValue], addresses: Array
) -> tuple[LaneValue, LaneValue]:
    """What each lane finds and what it leaves, when each finds what the one before it at its address left."""
    count = len(addresses)
    order = np.argsort(addresses, kind="stable")
    is_first = np.concatenate(([True], addresses[order[1:]] != addresses[order[:-1]]))
    first_of_run = np.maximum.accumulate(np.where(is_first, np.arange(count), 0))
    turns = np.empty(count, np.intp)
    turns[order] = np.arange(count) - first_of_run
    if update.is_sum and type(operands[0]) is not Marked and data_of(loaded).ndim == 1:
        addends = in_every_lane(operands[0], count)[order]
        running = np.cumsum(addends, dtype=addends.dtype) - addends
        earlier = np.empty_like(addends)
        earlier[order] = running - running[first_of_run]
        old = update.combine(group, loaded, earlier)
        return old, update.combine(group, old, *operands)
    previous = np.empty(count, np.intp)
    previous[order] = np.roll(order, 1)
    old, new = loaded, update.combine(group, loaded, *operands)
    for turn in range(1, int(turns.max()) + 1):
        found = rearranged(lambda array: in_every_lane(array, count)[previous], new)
        old = merge(turns == turn, found, old)
        new = update.combine(group, old, *operands)
    return old, new


def _read_modify_write(instruction: Instruction, context: Context) -> Operation:
    name = called_intrinsic(instruction)
    if name:
        word = WORDS_OF_INTRINSICS[name.removeprefix("ds.").rpartition("atomic.")[2]]
    else:
        word = next((flag for flag in instruction.flags if flag not in _QUALIFIERS), "")
    if not word:
        raise not_modelled("this `atomicrmw`")
    update = update_for(word, instruction.type, context)
    route = pointer_route(space_of(instruction, 0), context.gpu)

    def read_modify_write(group: WorkGroup, pointer: LaneValue, value: LaneValue, *_: LaneValue) -> LaneValue:
        return apply_update(group, route(group, pointer, update.codec.size, group.lanes), update, value)

    return read_modify_write


def _compare_exchange(instruction: Instruction, context: Context) -> Operation:
    update = compare_and_swap(instruction.operand_types[1], context)
    route = pointer_route(space_of(instruction, 0), context.gpu)

    def compare_exchange(
        group: WorkGroup, pointer: LaneValue, expected: LaneValue, new: LaneValue
    ) -> LaneValue:
        legs = route(group, pointer, update.codec.size, group.lanes)
        old = apply_update(group, legs, update, expected, new)
        succeeded, marks = marked(_are_equal(old, expected), None), lane_marks(old, expected)
        return old, succeeded if marks is None else add_marks(succeeded, marks)

    return compare_exchange


def _append(instruction: Instruction, context: Context) -> Operation:
    """`ds.append` and `ds.consume` count a wave's active lanes, and give them all the count before that."""
    word = "add" if called_intrinsic(instruction) == "ds.append" else "sub"
    update = update_for(word, instruction.type, context)
    route = pointer_route(space_of(instruction, 0), context.gpu)

    def append(group: WorkGroup, pointer: LaneValue, *_: LaneValue) -> LaneValue:
        legs = route(group, pointer, update.codec.size, group.lanes)
        old = apply_update(group, legs, update, np.ones(1, np.uint32))
        return take_lanes(old, group.lanes.first_lanes.repeat(group.wave_size))

    return append


_FLOAT_UPDATES = ("fadd", "fmax", "fmin", "fmax.num", "fmin.num")
_UPDATING_INTRINSICS = [
    *(
        "atomic.inc",
        "atomic.dec",
        "atomic.cond.sub.u32",
        "global.atomic.csub",
        "ds.fadd",
        "ds.fmax",
        "ds.fmin",
    ),
    *(f"{space}.atomic.{word}" for space in ("global", "flat") for word in _FLOAT_UPDATES),
]
BUILDERS: dict[str, Builder] = {
    **dict.fromkeys(["atomicrmw", *_UPDATING_INTRINSICS], _read_modify_write),
    "cmpxchg": _compare_exchange,
    "ds.append": _append,
    "ds.consume": _append,
}
