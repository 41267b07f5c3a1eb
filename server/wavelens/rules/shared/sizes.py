"""How large a value is on the GPU."""

from wavelens.ir.data_layout import DataLayout
from wavelens.syntax.types import FloatType, IntType, PointerType, Type

_LAYOUT = DataLayout()


def size_in_bits(type: Type) -> int:
    """0 unless it is a number, a pointer, or a vector of them."""
    is_plain = isinstance(type.scalar, IntType | FloatType | PointerType)
    return _LAYOUT.size_in_bits(type) or 0 if is_plain else 0
