"""The four components of a texel, and the dmask that chooses among them."""

from collections.abc import Sequence

from wavelens.ir.constants import IntConstant
from wavelens.syntax import types
from wavelens.syntax.types import FloatType, IntType, Type

COMPONENTS = range(4)


def is_component_type(type: Type) -> bool:
    """Whether an element of this type is one component. A 64-bit one takes two."""
    return isinstance(type, IntType | FloatType) and type.bits <= 32


def has_component_form(count: int, element: Type) -> bool:
    """Whether llc compiles an image or format access with this many elements."""
    return not (count == 3 and element is types.BFLOAT)


def components_of(dmask: int) -> list[int]:
    return [component for component in COMPONENTS if dmask >> component & 1]


def dmask_of(components: Sequence[int]) -> IntConstant:
    return IntConstant(types.I32, sum(1 << component for component in components))


def letters(components: Sequence[int]) -> str:
    """Such as `xyw`."""
    return "".join("xyzw"[component] for component in components)
