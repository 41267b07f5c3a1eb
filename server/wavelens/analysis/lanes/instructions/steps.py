"""What an instruction does, in the form that the evaluator needs. It is read once for each distinct line."""

from typing import NamedTuple

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.analysis.lanes.terms.integers import OPERAND_COUNTS
from wavelens.analysis.lanes.terms.term import Term, term_of
from wavelens.analysis.lanes.terms.vectors import MOST_ELEMENTS, vector
from wavelens.caches import bounded_cache
from wavelens.ir.constants import FloatConstant, IntConstant, NullPointer, Undefined, VectorConstant
from wavelens.ir.data_layout import DataLayout
from wavelens.ir.instructions import Instruction
from wavelens.ir.recurring import operand_sources, per_line
from wavelens.ir.values import Value
from wavelens.syntax.types import IntType, PointerType, Type, VectorType

_WIDEST_INTEGER = 192
_WIDEST_VALUE = 4096
_STAND_IN_BITS = 64
_KEPT_AS_IT_IS = (int, Undefined)

Source = int | Term | Value
"""An operand: a place in the instruction's `inputs`, a number, or a constant that is not just a number."""


class Step(NamedTuple):
    operation: str
    """An opcode, the predicate of an `icmp`, or the name of an intrinsic."""
    sources: tuple[Source, ...]
    source_bits: tuple[int, ...]
    bits: int
    element_count: int
    """How many elements the result has: 1 for a scalar, and 0 if they are too many to follow."""
    is_integer: bool
    """Whether the result's elements are integers or pointers."""
    is_arithmetic: bool
    """Whether `algebra.apply` can do it, element by element."""


@bounded_cache(1024)
def bits_of(type: Type) -> int:
    """Terms of aggregates are never taken apart, so any width will do for those that have none."""
    bits = DataLayout().size_in_bits(type)
    return bits if bits and bits <= _WIDEST_VALUE else _STAND_IN_BITS


def count_of(type: Type) -> int:
    count = type.count if isinstance(type, VectorType) else 1
    return count if count <= MOST_ELEMENTS and bits_of(type) == count * bits_of(type.scalar) else 0


def is_integer(type: Type) -> bool:
    scalar = type.scalar
    return isinstance(scalar, PointerType) or (isinstance(scalar, IntType) and scalar.bits <= _WIDEST_INTEGER)


def number_term(value: Value) -> Term | None:
    """For a constant that needs no look at the module. Undefined elements count as 0."""
    bits = bits_of(value.type)
    if isinstance(value, IntConstant):
        return term_of(bits, value.value) if is_integer(value.type) else None
    if isinstance(value, FloatConstant):
        return term_of(bits, value.value.bits)
    if isinstance(value, NullPointer | Undefined):
        return term_of(bits)
    if isinstance(value, VectorConstant) and count_of(value.type):
        parts = [part for each in value.elements if (part := number_term(each))]
        return vector(parts) if len(parts) == len(value.elements) else None
    return None


@per_line
def step_of(instruction: Instruction) -> Step:
    operation = called_intrinsic(instruction) or instruction.opcode
    if operation in ("icmp", "fcmp") and instruction.opcode != "call":
        operation = instruction.predicate if operation == "icmp" else f"fcmp {instruction.predicate}"
    elif operation == "or" and "disjoint" in instruction.flags:
        operation = "add"
    sources = [
        each if isinstance(each, _KEPT_AS_IT_IS) else number_term(each) or each
        for each in operand_sources(instruction)
    ]
    return Step(operation, tuple(sources), *_typing(operation, instruction.type, *instruction.operand_types))


@bounded_cache(1024)
def _typing(operation: str, type: Type, *types: Type) -> tuple[tuple[int, ...], int, int, bool, bool]:
    """The fields of a step that follow from its types, which thousands of lines share."""
    count = count_of(type)
    is_arithmetic = (
        OPERAND_COUNTS.get(operation) == len(types)
        and count > 0
        and all(count_of(each) == count for each in types)
        and (operation == "select" or all(map(is_integer, (type, *types))))
        and _has_fitting_types(operation, type, types)
    )
    return tuple(map(bits_of, types)), bits_of(type), count, is_integer(type), is_arithmetic


def _has_fitting_types(operation: str, result: Type, types: tuple[Type, ...]) -> bool:
    """Half-typed code may mix widths, which the arithmetic must never see."""
    if operation in ("zext", "sext", "trunc"):
        return (bits_of(result) < bits_of(types[0])) == (operation == "trunc") and result is not types[0]
    if operation == "select":
        return bits_of(types[0].scalar) == 1 and types[1] is types[2] is result
    alike = types[:1] if operation in ("llvm.abs", "llvm.ctlz", "llvm.cttz") else types
    return all(each is types[0] for each in alike) and (result is types[0] or bits_of(result.scalar) == 1)
