"""Where the elements of a vector come from."""

from typing import NamedTuple, TypeGuard

from wavelens.ir.constants import IntConstant, Poison, Undef, Undefined, VectorConstant
from wavelens.ir.instructions import Instruction
from wavelens.ir.values import Value
from wavelens.syntax.types import Type, VectorType

# No register tuple is longer, and the limits keep each query's cost fixed.
_MAX_ELEMENTS = 64
_MAX_STEPS = 128


class ElementOf(NamedTuple):
    """An element that is known only by its place in another vector."""

    vector: Value
    position: int


Element = Value | ElementOf


def is_short_vector(type: Type) -> TypeGuard[VectorType]:
    """Whether the vector helpers can take a value of this type apart."""
    return isinstance(type, VectorType) and not type.scalable and 0 < type.count <= _MAX_ELEMENTS


def constant_position(access: Instruction) -> int | None:
    """The index of an `extractelement` or `insertelement`, if it is constant and in range."""
    vector, index = access.operands[0].type, access.operands[-1].value
    if is_short_vector(vector) and isinstance(index, IntConstant) and index.value < vector.count:
        return index.value
    return None


def shuffle_picks(shuffle: Instruction) -> list[ElementOf | None] | None:
    """The operand's element behind each of the result's, None for poison. None if the mask is unreadable."""
    first, second, mask = (operand.value for operand in shuffle.operands)
    if not (is_short_vector(first.type) and is_short_vector(mask.type) and second.type is first.type):
        return None
    if isinstance(mask, Undefined):
        return [None] * mask.type.count
    if not isinstance(mask, VectorConstant):
        return None
    count = first.type.count
    picks: list[ElementOf | None] = []
    for entry in mask.elements:
        if isinstance(entry, Undefined):
            picks.append(None)
        elif isinstance(entry, IntConstant) and entry.value < 2 * count:
            picks.append(ElementOf(first if entry.value < count else second, entry.value % count))
        else:
            return None
    return picks


def element_of(vector: Value, position: int) -> Element:
    """One element, followed back through constants, `insertelement` chains and shuffles."""
    element: Element = ElementOf(vector, position)
    for _ in range(_MAX_STEPS):
        earlier = _one_step_back(element) if isinstance(element, ElementOf) else None
        if earlier is None:
            break
        element = earlier
    return element


def is_same_element(first: Element, second: Element) -> bool:
    """An `extractelement` counts as the element that it reads."""
    return first == second or _unextracted(first) == _unextracted(second)


def _unextracted(element: Element) -> Element:
    if isinstance(element, Instruction) and element.opcode == "extractelement":
        position = constant_position(element)
        if position is not None:
            return element_of(element.operands[0].value, position)
    return element


def _one_step_back(element: ElementOf) -> Element | None:
    vector, position = element
    scalar = vector.type.scalar
    if isinstance(vector, VectorConstant):
        return vector.elements[position]
    if isinstance(vector, Undefined):
        return Poison(scalar) if isinstance(vector, Poison) else Undef(scalar)
    if not isinstance(vector, Instruction):
        return None
    if vector.opcode == "insertelement" and (inserted_at := constant_position(vector)) is not None:
        base, inserted, _ = (operand.value for operand in vector.operands)
        if inserted.type is scalar:
            return inserted if inserted_at == position else ElementOf(base, position)
    if vector.opcode == "shufflevector" and (picks := shuffle_picks(vector)):
        return picks[position] or Poison(scalar)
    return None
