"""Turns a launch's arguments into values, and gives each pointer its memory."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.analysis.launch import MAX_WORK_GROUP_SIZE
from wavelens.ir.by_reference import referenced_type
from wavelens.ir.function import Function
from wavelens.ir.instructions import Argument
from wavelens.machine.launch import MAX_BUFFER_BYTES, Buffer, Given, Launch, LaunchError, PerLane, leaves_of
from wavelens.machine.memory import addresses
from wavelens.machine.memory.descriptors import plain_descriptor
from wavelens.machine.memory.regions import Region
from wavelens.machine.memory.storage import Dense
from wavelens.machine.program import Program
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.codec import members_of
from wavelens.semantics.arrays.values import LaneValue
from wavelens.syntax.types import FloatType, IntType, PointerType, Type, VectorType

_MOST_GROUPS_ALONG_AN_AXIS = (1 << 32) - 1
_GUESSED_PRIVATE_BYTES = 4096
_DESCRIPTOR_SPACES = (AddressSpace.BUFFER_RESOURCE, AddressSpace.BUFFER_FAT_POINTER)


def check_launch(function: Function, launch: Launch) -> None:
    if len(launch.arguments) != len(function.arguments):
        raise LaunchError(
            f"@{function.name} takes {len(function.arguments)} arguments, not {len(launch.arguments)}"
        )
    if min(launch.shape) < 1 or launch.work_items > MAX_WORK_GROUP_SIZE:
        raise LaunchError(f"a work-group has 1 to {MAX_WORK_GROUP_SIZE} work-items, not {launch.work_items}")
    if min(launch.grid) < 1 or max(launch.grid) > _MOST_GROUPS_ALONG_AN_AXIS:
        raise LaunchError(f"a grid has 1 to {_MOST_GROUPS_ALONG_AN_AXIS:,} work-groups along each axis")
    group = launch.only_group
    if group and not all(0 <= id < count for id, count in zip(group, launch.grid, strict=True)):
        spelled_group, spelled_grid = (",".join(map(str, each)) for each in (group, launch.grid))
        raise LaunchError(f"work-group {spelled_group} lies outside the grid {spelled_grid}")


class Binding:
    """Sets `group.arguments`."""

    def __init__(self, program: Program, group: WorkGroup) -> None:
        self.arrays: dict[int, list[NDArray[Any]]] = {}
        self.regions: dict[int, Region] = {}
        self._program = program
        self._group = group
        self._scope = program.facts.function.scope
        self._bound: dict[object, tuple[Region, NDArray[Any] | None]] = {}
        pairs = zip(program.facts.function.arguments, group.launch.arguments, strict=True)
        with np.errstate(all="ignore"):
            group.arguments = [self._argument(argument, given) for argument, given in pairs]

    def _argument(self, argument: Argument, given: Given) -> LaneValue:
        if isinstance(given, PerLane):
            return given.value
        if not isinstance(given, tuple):
            return self._value(argument, argument.type, repeat(given))
        referenced = referenced_type(argument)
        type, leaves = referenced or argument.type, list(leaves_of(given))
        if (wanted := self._leaf_count(type)) != len(leaves):
            raise _misfit(argument, f"takes {wanted} value{'' if wanted == 1 else 's'}, not {len(leaves)}")
        value = self._value(argument, type, iter(leaves))
        if referenced is None:
            return value
        data, _ = self._program.meanings.codec(type).encode(value)
        region = self._group.memory.map.allocate(addresses.GLOBAL, argument.text, data[0].copy())
        region.argument, region.is_guessed = argument.index, argument.index in self._group.launch.guessed
        return np.array([region.base], self._program.meanings.dtype(argument.type))

    def _members(self, type: Type) -> Sequence[Type] | None:
        type = self._scope.resolve(type)
        if isinstance(type, VectorType):
            return [type.element] * self._program.meanings.form(type).elements
        return members_of(type, self._program.meanings.setting)

    def _leaf_count(self, type: Type) -> int:
        members = self._members(type)
        return 1 if members is None else sum(map(self._leaf_count, members))

    def _value(self, argument: Argument, type: Type, leaves: Iterator[Given]) -> LaneValue:
        type = self._scope.resolve(type)
        if (members := self._members(type)) is not None:
            values = [self._value(argument, member, leaves) for member in members]
            return np.stack(values, axis=1) if isinstance(type, VectorType) else tuple(values)
        given = next(leaves)
        if not isinstance(type, PointerType | IntType | FloatType):
            return None
        number = self._address(argument, type, given) if isinstance(type, PointerType) else given
        if not isinstance(number, int | float):
            raise _misfit(argument, "takes a number")
        if isinstance(type, IntType):
            if not isinstance(number, int):
                raise _misfit(argument, f"takes a whole number, not {number}")
            if not -(1 << type.bits - 1) <= number < 1 << type.bits:
                raise _misfit(argument, f"cannot hold {number}")
            number %= 1 << type.bits
        try:
            return np.array([number], self._program.meanings.dtype(type))
        except (OverflowError, TypeError):
            raise _misfit(argument, f"cannot hold {number}") from None

    def _address(self, argument: Argument, type: PointerType, given: Given) -> int:
        if given is None:
            return 0
        if not isinstance(given, Buffer | np.ndarray):
            raise _misfit(argument, "takes an array, `buffer:BYTES` or `null`")
        space = type.address_space
        if space not in _DESCRIPTOR_SPACES:
            return self._region(argument, addresses.window_of(space), given).base
        region = self._region(argument, addresses.GLOBAL, given)
        descriptor = plain_descriptor(region.base, region.size, self._program.facts.target.processor)
        is_fat = space == AddressSpace.BUFFER_FAT_POINTER
        return descriptor << addresses.FAT_POINTER_OFFSET_BITS if is_fat else descriptor

    def _region(self, argument: Argument, window: addresses.Window, given: Buffer | NDArray[Any]) -> Region:
        # An array that is given twice is one allocation, as it would be on a GPU.
        key = (id(given), window, argument if isinstance(given, Buffer) else None)
        if key not in self._bound:
            self._bound[key] = self._allocate(argument, window, given)
        region, array = self._bound[key]
        self.regions.setdefault(argument.index, region)
        if array is not None:
            self.arrays.setdefault(argument.index, []).append(array)
        return region

    def _allocate(
        self, argument: Argument, window: addresses.Window, given: Buffer | NDArray[Any]
    ) -> tuple[Region, NDArray[Any] | None]:
        map, array = self._group.memory.map, None
        if isinstance(given, Buffer):
            if given.size is not None and not 0 <= given.size <= MAX_BUFFER_BYTES:
                raise _misfit(argument, f"can have at most {MAX_BUFFER_BYTES:,} bytes")
            is_private = window is addresses.PRIVATE
            size = _GUESSED_PRIVATE_BYTES if is_private and given.size is None else given.size
            region = map.allocate(window, argument.text, Buffer(size, given.pattern))
            if is_private:
                _fill(region, given.pattern)
        elif window.space is not AddressSpace.GLOBAL:
            raise _misfit(argument, "takes `buffer:BYTES`, since only global memory can be filled beforehand")
        else:
            strides, size = _layout_of(argument, given)
            region = map.allocate(window, argument.text, np.zeros(size, np.uint8))
            assert isinstance(region.storage, Dense)
            dtype = given.dtype.newbyteorder("<") if given.dtype.byteorder == ">" else given.dtype
            array = np.ndarray(given.shape, dtype, region.storage.data, strides=strides)
            array[...] = given
        region.argument = argument.index
        region.is_guessed = argument.index in self._group.launch.guessed
        if region.is_guessed and window is addresses.PRIVATE:
            region.size = None
        return region, array


def _layout_of(argument: Argument, array: NDArray[Any]) -> tuple[tuple[int, ...] | None, int]:
    """An array keeps its strides, so that those which the caller passes as other arguments stay true."""
    if array.dtype.hasobject:
        raise _misfit(argument, "takes an array of numbers, not of Python objects")
    if array.flags.c_contiguous:
        return None, array.nbytes
    if min(array.strides) < 0:
        raise _misfit(argument, "cannot take an array with a negative stride")
    last = sum((count - 1) * stride for count, stride in zip(array.shape, array.strides, strict=True))
    return array.strides, last + array.itemsize


def _fill(region: Region, pattern: bytes) -> None:
    """A caller has written what a private pointer leads to."""
    assert isinstance(region.storage, Dense)
    own_part = np.resize(np.frombuffer(pattern, np.uint8), len(region.bounds))
    region.storage.data[:] = np.resize(own_part, len(region.storage.data))
    assert region.shadow
    region.shadow.states.data.fill(0)


def _misfit(argument: Argument, problem: str) -> LaunchError:
    return LaunchError(f"argument {argument.index} (`{argument.typed_text}`) {problem}")
