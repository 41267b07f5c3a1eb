"""The components of a texel or a short vector, the dmask that chooses among them, and words for both."""

from collections.abc import Sequence

from wavelens.amdgpu.immediates.decoded import listing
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


def describe_demand(used: Sequence[int]) -> str:
    """Such as `only elements 0 and 2 are used`."""
    if len(used) == 1:
        return f"only element {used[0]} is used"
    is_run = len(used) > 2 and used[-1] - used[0] + 1 == len(used)
    return f"only elements {f'{used[0]} to {used[-1]}' if is_run else listing(used)} are used"


def letters(components: Sequence[int]) -> str:
    """Such as `xyw`."""
    return "".join("xyzw"[component] for component in components)
