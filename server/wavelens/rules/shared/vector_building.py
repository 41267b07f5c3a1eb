"""Builds a shorter vector, or a scalar, from some elements of an operand."""

from collections.abc import Sequence

from wavelens.analysis.values.vector_elements import Element, ElementOf, element_of
from wavelens.ir.constants import Constant, Poison, Undef, VectorConstant, is_all_zero_bits, zero
from wavelens.ir.instructions import Instruction, Operand
from wavelens.ir.values import Value
from wavelens.rewrite.rewriter import Rewriter, typed
from wavelens.syntax import types


def selected_elements(rewrite: Rewriter, operand: Operand, positions: Sequence[int], stem: str) -> Value:
    """Those elements of a short vector, as a scalar if there is one, ready for the operand's user.

    An existing value or a constant is preferred. An `insertelement` chain that nothing else uses is built
    again at the new length, and the old one goes as dead code. New instructions are named after `stem`.
    """
    vector, user = operand.value, operand.user
    elements = [element_of(vector, position) for position in positions]
    if len(elements) == 1:
        return _scalar(rewrite, user, elements[0], stem)
    type = types.vector(len(elements), vector.type.scalar)
    sources = {each.vector for each in elements if isinstance(each, ElementOf)}
    if not sources and (_is_single_use(vector) or all(isinstance(each, Constant) for each in elements)):
        return _from_scalars(rewrite, user, [each for each in elements if isinstance(each, Value)], stem)
    mask: Sequence[int | None] = positions
    if len(sources) == 1 and all(isinstance(each, ElementOf | Poison) for each in elements):
        vector = sources.pop()
        mask = [each.position if isinstance(each, ElementOf) else None for each in elements]
    if vector.type is type and is_identity(mask):
        return vector
    return rewrite.insert(user, stem, type, shuffle_text(vector, mask))


def is_identity(mask: Sequence[int | None]) -> bool:
    """None stands for poison, which any value may replace."""
    return all(picked in (position, None) for position, picked in enumerate(mask))


def shuffle_text(vector: Value, mask: Sequence[int | None]) -> str:
    entries = ", ".join(f"i32 {'poison' if each is None else each}" for each in mask)
    return f"shufflevector {typed(vector)}, {vector.type} poison, <{len(mask)} x i32> <{entries}>"


def insertion_text(vector: Value, scalar: Value, position: int) -> str:
    return f"insertelement {typed(vector)}, {typed(scalar)}, i64 {position}"


def constant_part(scalars: Sequence[Value]) -> Value:
    """A vector of the constants among them, with poison in place of the rest."""
    vector = VectorConstant([each if isinstance(each, Constant) else Poison(each.type) for each in scalars])
    for undefined in (Poison, Undef):
        if all(isinstance(each, undefined) for each in vector.elements):
            return undefined(vector.type)
    return zero(vector.type) if is_all_zero_bits(vector) else vector


def _is_single_use(vector: Value) -> bool:
    return isinstance(vector, Instruction) and vector.sole_user is not None


def _scalar(rewrite: Rewriter, user: Instruction, element: Element, stem: str) -> Value:
    if isinstance(element, Value):
        return element
    operation = f"extractelement {typed(element.vector)}, i64 {element.position}"
    return rewrite.insert(user, stem, element.vector.type.scalar, operation)


def _from_scalars(rewrite: Rewriter, user: Instruction, scalars: Sequence[Value], stem: str) -> Value:
    result = constant_part(scalars)
    for position, scalar in enumerate(scalars):
        if not isinstance(scalar, Constant):
            operation = insertion_text(result, scalar, position)
            result = rewrite.insert(user, f"{stem}{position}", result.type, operation)
    return result
