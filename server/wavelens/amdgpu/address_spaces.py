"""AMDGPU's address spaces. The data layout has the sizes of their pointers."""

from enum import IntEnum

from wavelens.syntax.types import PointerType, Type


class AddressSpace(IntEnum):
    FLAT = 0
    GLOBAL = 1
    REGION = 2
    """The global data share."""
    LDS = 3
    CONSTANT = 4
    PRIVATE = 5
    CONSTANT_32BIT = 6
    BUFFER_FAT_POINTER = 7
    BUFFER_RESOURCE = 8
    BUFFER_STRIDED_POINTER = 9


def address_space_of(type: Type) -> int | str | None:
    """Of a pointer or a vector of pointers, else None. A symbolic one, such as "A", is a string."""
    scalar = type.scalar
    return scalar.address_space if isinstance(scalar, PointerType) else None
