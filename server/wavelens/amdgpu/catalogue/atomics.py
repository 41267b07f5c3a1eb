"""When an `atomicrmw` becomes a compare-and-swap loop.

A row of `atomics.tsv` has a hexadecimal mask for each processor. Bit N of the mask is set if the atomic is a
loop in the combination of circumstances whose value is N.
"""

from enum import Flag, auto
from functools import cache

from wavelens.amdgpu.catalogue.support import columns_for, table
from wavelens.amdgpu.processors import Processor


class Circumstance(Flag):
    WITHIN_DEVICE = auto()
    """The sync scope is narrower than the system."""
    NOT_FINE_GRAINED = auto()
    NOT_REMOTE = auto()
    # Those from here on matter to floating-point operations only.
    IGNORES_DENORMALS = auto()
    FLUSHES = auto()
    """The function flushes `float` denormals."""
    UNUSED = auto()
    """Nothing uses the old value."""


PROMISES = {
    Circumstance.NOT_FINE_GRAINED: "amdgpu.no.fine.grained.memory",
    Circumstance.NOT_REMOTE: "amdgpu.no.remote.memory",
    Circumstance.IGNORES_DENORMALS: "amdgpu.ignore.denormal.mode",
}
"""The metadata that states each."""


def atomic_key(operation: str, type: object, address_space: int | str) -> str:
    return f"{operation} {type} {address_space}"


def is_loop(key: str, circumstances: Circumstance, processor: Processor) -> bool:
    """False if it is one instruction, and for an atomic or a processor that was not probed."""
    masks, columns = _masks().get(key), columns_for(processor, None)
    if not key.startswith("f"):
        circumstances &= Circumstance(Circumstance.IGNORES_DENORMALS.value - 1)
    return bool(masks and columns and int(masks[columns[0]], 16) >> circumstances.value & 1)


@cache
def _masks() -> dict[str, list[str]]:
    return {key: row.split() for keys, row in table("atomics").items() for key in keys.split(";")}
