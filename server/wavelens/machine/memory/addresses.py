"""Where regions lie.

Each address space is a window of the flat space, cut into large slots. A region starts at the middle of a
slot and has it to itself, so an address some way before or after an array still tells which array was meant.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.machine.endings import Ending, Stop, not_modelled

UNKNOWN_LDS_BYTES = 1 << 19
"""More than any GPU has."""
FAT_POINTER_OFFSET_BITS = 32
_WINDOW_BYTES = 1 << 32
RUNTIME = range(4 << 60, 5 << 60)
"""Stands for the memory that only a GPU's runtime fills in, such as the buffer behind `printf`."""


class Window(NamedTuple):
    space: AddressSpace
    aperture: int
    """The flat address of its address 0."""
    slot_bits: int
    launch_slots: range
    """For arguments and `alloca`s. In LDS, slot 0 holds what is allocated at launch."""
    module_slots: range
    """For the module's variables and functions."""

    def slot_of(self, flat_address: int) -> int:
        return (flat_address - self.aperture + (1 << self.slot_bits - 1)) >> self.slot_bits

    def slots_for(self, first: int, size: int) -> range:
        last = self.slot_of(self.aperture + (first << self.slot_bits) + size + (1 << self.slot_bits - 2))
        return range(first, last + 1)


# A buffer descriptor has 48 bits for its base, which the slots of global arguments stay within.
GLOBAL = Window(AddressSpace.GLOBAL, 0, 38, range(1, 512), range(512, 1 << 18))
LDS = Window(AddressSpace.LDS, 1 << 60, 21, range(896, 1023), range(1, 896))
PRIVATE = Window(AddressSpace.PRIVATE, 2 << 60, 17, range(1, 1 << 14), range(0))
CONSTANT_32BIT = Window(AddressSpace.GLOBAL, 3 << 60, 24, range(1, 64), range(64, 127))

WINDOWS: dict[int | str, Window] = {
    AddressSpace.FLAT: GLOBAL,
    AddressSpace.GLOBAL: GLOBAL,
    AddressSpace.CONSTANT: GLOBAL,
    AddressSpace.LDS: LDS,
    AddressSpace.PRIVATE: PRIVATE,
    AddressSpace.CONSTANT_32BIT: CONSTANT_32BIT,
}


def window_of(space: int | str) -> Window:
    if space not in WINDOWS:
        raise not_modelled(f"memory in address space {space}")
    return WINDOWS[space]


def window_at(flat_address: int) -> Window:
    for window in (LDS, PRIVATE, CONSTANT_32BIT):
        if abs(flat_address - window.aperture) < _WINDOW_BYTES:
            return window
    return GLOBAL


def flat_addresses(window: Window, pointers: NDArray[np.unsignedinteger]) -> NDArray[np.int64]:
    """They are signed, so that an address just before a region lies just before it here too."""
    if window is GLOBAL:
        return pointers.astype(np.int64)
    return pointers.astype(np.int32).astype(np.int64) + window.aperture


class SlotAllocator:
    def __init__(self, for_module: bool) -> None:
        self._for_module = for_module
        self._next: dict[Window, int] = {}

    def take(self, window: Window, size: int) -> range:
        allowed = window.module_slots if self._for_module else window.launch_slots
        slots = window.slots_for(self._next.get(window, allowed.start), size)
        if slots.stop > allowed.stop:
            kind = "LDS" if window is LDS else window.space.name.lower()
            raise Stop(Ending.MEMORY_LIMIT, f"it has too many or too large allocations in {kind} memory")
        self._next[window] = slots.stop
        return slots


def cast_between(
    source: int | str | None, result: int | str | None
) -> Callable[[NDArray[Any]], NDArray[Any]]:
    """What `addrspacecast` does. In LDS and private memory, the null pointer has all bits set."""
    if (source, result) == (AddressSpace.BUFFER_RESOURCE, AddressSpace.BUFFER_FAT_POINTER):
        return lambda resources: resources << FAT_POINTER_OFFSET_BITS
    if (source, result) == (AddressSpace.BUFFER_FAT_POINTER, AddressSpace.BUFFER_RESOURCE):
        return lambda pointers: pointers >> FAT_POINTER_OFFSET_BITS
    if source not in WINDOWS or result not in WINDOWS:
        raise not_modelled(f"a cast from address space {source} to {result}")
    old, new = WINDOWS[source], WINDOWS[result]
    if old is new:
        return lambda pointers: pointers
    if GLOBAL not in (old, new):
        raise not_modelled(f"a cast from address space {source} to {result}")
    null = np.uint32(0 if CONSTANT_32BIT in (old, new) else _WINDOW_BYTES - 1)
    if old is GLOBAL:
        return lambda pointers: np.where(pointers == 0, null, pointers.astype(np.uint32))
    return lambda pointers: np.where(pointers == null, np.uint64(0), pointers + np.uint64(old.aperture))
