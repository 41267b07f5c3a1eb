"""What a kernel can learn of its launch: ids, sizes, and the packets that the runtime fills in."""

import struct
from collections.abc import Callable, Sequence

import numpy as np

from wavelens.ir.instructions import Instruction
from wavelens.machine.endings import not_modelled
from wavelens.machine.launch import Launch
from wavelens.machine.memory import addresses
from wavelens.machine.operations.context import Builder, Context
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.group import Operation
from wavelens.semantics.arrays.values import Array, LaneValue, data_of, marked, marks_of

_Query = Callable[[WorkGroup, int], Array | int]
"""Takes an axis."""

_AXES = "xyz"
_WORD = (1 << 32) - 1
_IMPLICIT_BYTES = 256
_IMPLICIT_ALIGNMENT = 8
# Where the implicit arguments point to the host-call buffer, the heap, the queues and the like.
_RUNTIME_POINTERS = (72, 80, 88, 96, 104, 112, 200)
_RUNTIME_POINTERS_IN_VERSION_4 = (24, 32, 40, 48)


def _local_id(group: WorkGroup, axis: int) -> Array:
    return group.item_ids[axis]


def _group_id(group: WorkGroup, axis: int) -> int:
    return group.id[axis]


def _global_id(group: WorkGroup, axis: int) -> Array:
    return group.item_ids[axis].astype(np.uint64) + group.id[axis] * group.launch.shape[axis]


def _global_size(group: WorkGroup, axis: int) -> int:
    return group.launch.grid[axis] * group.launch.shape[axis]


def _global_linear_id(group: WorkGroup) -> Array:
    x, y, z = (_global_id(group, axis) for axis in range(len(_AXES)))
    return (z * _global_size(group, 1) + y) * _global_size(group, 0) + x


def _dimensions(launch: Launch) -> int:
    used = [axis + 1 for axis in range(len(_AXES)) if launch.grid[axis] * launch.shape[axis] > 1]
    return max(used, default=1)


def _answering(answer: Callable[[WorkGroup], Array | int]) -> Builder:
    def build(instruction: Instruction, context: Context) -> Operation:
        dtype = context.meanings.dtype(instruction.type)
        return lambda group: np.atleast_1d(answer(group)).astype(dtype, copy=False)

    return build


def _along_axis(query: _Query, axis: int) -> Builder:
    return _answering(lambda group: query(group, axis))


def _by_axis(query: _Query, beyond: int) -> Builder:
    """For a library function that takes the axis, and gives `beyond` for one that does not exist."""

    def build(instruction: Instruction, context: Context) -> Operation:
        dtype = context.meanings.dtype(instruction.type)

        def ask(group: WorkGroup, axes: LaneValue) -> LaneValue:
            answer = np.full(1, beyond, dtype)
            for axis in range(len(_AXES)):
                if (is_asked := data_of(axes) == axis).any():
                    answer = np.where(is_asked, np.asarray(query(group, axis)).astype(dtype), answer)
            return marked(answer, marks_of(axes))

        return ask

    return build


def _dispatch_packet(group: WorkGroup, context: Context) -> bytes:
    launch = group.launch
    sizes = [_global_size(group, axis) & _WORD for axis in range(len(_AXES))]
    return struct.pack("<6H5I32x", 0, _dimensions(launch), *launch.shape, 0, *sizes, 0, launch.lds_bytes or 0)


def _implicit_arguments(group: WorkGroup, context: Context) -> bytes:
    """As in code objects from version 5 on. Version 4 starts with the global offsets, which are zero."""
    launch, packet = group.launch, bytearray(_IMPLICIT_BYTES)
    is_version_4 = context.facts.function.scope.mentions('code_object_version", i32 400')
    for offset in _RUNTIME_POINTERS_IN_VERSION_4 if is_version_4 else _RUNTIME_POINTERS:
        struct.pack_into("<Q", packet, offset, addresses.RUNTIME.start)
    if is_version_4:
        return bytes(packet)
    struct.pack_into("<3I3H", packet, 0, *launch.grid, *launch.shape)
    struct.pack_into("<H", packet, 64, _dimensions(launch))
    struct.pack_into("<I", packet, 120, launch.lds_bytes or 0)
    struct.pack_into("<2I", packet, 192, addresses.PRIVATE.aperture >> 32, addresses.LDS.aperture >> 32)
    return bytes(packet)


def _kernel_arguments(group: WorkGroup, context: Context) -> bytes:
    packet = bytearray()
    for argument, value in zip(context.facts.function.arguments, group.arguments, strict=False):
        if "byref" in argument.attributes or group.callers:
            raise not_modelled("`kernarg.segment.ptr` outside a kernel, or with a `byref` argument")
        packet += bytes(-len(packet) % (context.layout.alignment(argument.type) or 1))
        own_bytes = context.meanings.codec(argument.type).encode(value)[0][0].tobytes()
        packet += own_bytes.ljust(context.layout.alloc_size(argument.type) or 0, b"\0")
    return bytes(packet) + bytes(-len(packet) % _IMPLICIT_ALIGNMENT) + _implicit_arguments(group, context)


def _pointing_to(name: str, contents: Callable[[WorkGroup, Context], bytes]) -> Builder:
    def build(instruction: Instruction, context: Context) -> Operation:
        def pointer(group: WorkGroup) -> Array:
            if name not in group.made_regions:
                data = np.frombuffer(contents(group, context), np.uint8).copy()
                group.made_regions[name] = group.memory.map.allocate(addresses.GLOBAL, name, data)
            return np.array([group.made_regions[name].base], np.uint64)

        return pointer

    return build


def _library_names(name: str, takes_axis: bool) -> Sequence[str]:
    """The device libraries' name, and OpenCL's."""
    return f"@__ockl_{name}", f"@_Z{len(name)}{name}{'j' if takes_axis else 'v'}"


_INTRINSICS_BY_AXIS: dict[str, _Query] = {
    "workitem.id": _local_id,
    "workgroup.id": _group_id,
    # Each work-group is a cluster by itself.
    "cluster.id": _group_id,
    "cluster.workgroup.id": lambda *_: 0,
    "cluster.workgroup.max.id": lambda *_: 0,
}
_LIBRARY_BY_AXIS: dict[str, Builder] = {
    "get_local_id": _by_axis(_local_id, 0),
    "get_group_id": _by_axis(_group_id, 0),
    "get_global_id": _by_axis(_global_id, 0),
    "get_global_offset": _by_axis(lambda *_: 0, 0),
    "get_global_size": _by_axis(_global_size, 1),
    "get_local_size": _by_axis(lambda group, axis: group.launch.shape[axis], 1),
    "get_enqueued_local_size": _by_axis(lambda group, axis: group.launch.shape[axis], 1),
    "get_num_groups": _by_axis(lambda group, axis: group.launch.grid[axis], 1),
}
_LIBRARY: dict[str, Builder] = {
    "get_work_dim": _answering(lambda group: _dimensions(group.launch)),
    "get_local_linear_id": _answering(lambda group: np.arange(group.size)),
    "get_global_linear_id": _answering(_global_linear_id),
}
BUILDERS: dict[str, Builder] = {
    **{
        f"{name}.{letter}": _along_axis(query, axis)
        for name, query in _INTRINSICS_BY_AXIS.items()
        for axis, letter in enumerate(_AXES)
    },
    **{spelled: build for name, build in _LIBRARY_BY_AXIS.items() for spelled in _library_names(name, True)},
    **{spelled: build for name, build in _LIBRARY.items() for spelled in _library_names(name, False)},
    **dict.fromkeys(
        ["wave.id", "s.get.waveid.in.workgroup"],
        _answering(lambda group: np.arange(group.size) // group.wave_size),
    ),
    **dict.fromkeys(
        ["cluster.workgroup.flat.id", "cluster.workgroup.max.flat.id", "dispatch.id"], _answering(lambda _: 0)
    ),
    "dispatch.ptr": _pointing_to("the dispatch packet", _dispatch_packet),
    "implicitarg.ptr": _pointing_to("the implicit arguments", _implicit_arguments),
    "kernarg.segment.ptr": _pointing_to("the kernel's arguments", _kernel_arguments),
}
