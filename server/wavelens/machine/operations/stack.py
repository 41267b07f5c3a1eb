"""Private memory. Each `alloca` has one region for each depth of calls, which later calls use again."""

from collections.abc import Hashable

import numpy as np

from wavelens.ir.instructions import Instruction
from wavelens.machine.endings import not_modelled
from wavelens.machine.events import Use
from wavelens.machine.launch import Buffer
from wavelens.machine.memory import addresses
from wavelens.machine.memory.regions import Region
from wavelens.machine.operations.context import Builder, Context
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.group import Operation
from wavelens.semantics.arrays.values import Array, LaneValue, in_every_lane
from wavelens.syntax import types


def _alloca(instruction: Instruction, context: Context) -> Operation:
    type = instruction.allocated_type
    element_size = context.layout.alloc_size(type) if type else None
    if element_size is None:
        raise not_modelled(f"an `alloca` of `{type}`, which has no size")
    is_repeated = context.cycles.innermost(instruction.block) is not None
    is_flat = instruction.type is types.PTR

    def alloca(group: WorkGroup, *count: LaneValue) -> Array:
        size = element_size
        if count:
            counts = in_every_lane(group.used(Use.ADDRESS, count[0], group.lanes), group.size)
            size *= int(counts[group.lanes.indices].max())
        region = _fresh_region(group, instruction.text, size, group.steps if is_repeated else None)
        region.type = None if count else type
        if is_flat:
            return np.array([addresses.PRIVATE.aperture + region.base], np.uint64)
        return np.array([region.base], np.uint32)

    return alloca


def copy_for_callee(group: WorkGroup, place: int, pointer: LaneValue) -> Array:
    """A `byval` argument points to a copy. It has all from the pointer to the end of its region."""
    lanes, memory = group.lanes, group.memory
    pointers = group.used(Use.ADDRESS, pointer, lanes)
    if pointers.dtype != np.uint32:
        raise not_modelled("a `byval` argument outside private memory")
    last = int(in_every_lane(pointers, group.size)[lanes.indices].max())
    original = memory.map.region_at(addresses.PRIVATE.aperture + last)
    size = max(0, original.base + len(original.bounds) - last)
    copy = np.array([_fresh_region(group, original.name, size, place).base], np.uint32)
    data, marks = memory.load(memory.reach(addresses.PRIVATE, pointers, size, lanes, True), size, lanes)
    memory.store(memory.reach(addresses.PRIVATE, copy, size, lanes, True), data, marks, lanes)
    return copy


def _fresh_region(group: WorkGroup, name: str, size: int, occasion: Hashable) -> Region:
    key = group.instruction, len(group.callers), size, occasion
    region = group.made_regions.get(key)
    if region is None:
        region = group.made_regions[key] = group.memory.map.allocate(addresses.PRIVATE, name, Buffer(size))
    elif region.shadow and size:
        region.shadow.forget(group.lanes.indices, group.size)
    return region


def _stack_pointer(instruction: Instruction, context: Context) -> Operation:
    """Nothing is freed early, so what `llvm.stackrestore` is given does not matter."""
    zero = context.meanings.zero(instruction.type)
    return lambda _: zero


BUILDERS: dict[str, Builder] = {"alloca": _alloca, "llvm.stacksave": _stack_pointer}
