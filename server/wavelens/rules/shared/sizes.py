"""How large a value is on the GPU."""

from wavelens.syntax.types import FloatType, IntType, PointerType, Type, VectorType

_POINTER_BITS: dict[int | str, int] = {0: 64, 1: 64, 2: 32, 3: 32, 4: 64, 5: 32, 6: 32}


def size_in_bits(type: Type) -> int:
    """0 unless it is made of numbers or plain pointers."""
    if isinstance(type, VectorType):
        return 0 if type.scalable else type.count * size_in_bits(type.element)
    if isinstance(type, PointerType):
        return _POINTER_BITS.get(type.address_space, 0)
    return type.bits if isinstance(type, IntType | FloatType) else 0
