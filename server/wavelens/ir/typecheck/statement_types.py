"""Finds the statements whose own types are wrong. Most of the work is done once for each shape."""

from bisect import bisect_left
from contextlib import suppress

from wavelens.ir.scope import Scope
from wavelens.ir.typecheck.constant_types import all_operands, constant_fault, global_misfit, number_misfit
from wavelens.ir.typecheck.named_types import NamedTypes, UnknownTypeError
from wavelens.ir.typecheck.operation_types import TypeFault, operation_faults
from wavelens.syntax.names import canonical
from wavelens.syntax.nodes import Form, Kind
from wavelens.syntax.shape_cache import ShapeCache
from wavelens.syntax.statement import Statement
from wavelens.syntax.types import Type

_Hole = tuple[int, Type, bool]
"""A number or a global that varies within a shape: its place, its type, and whether it is a global."""

_NO_NAMES = NamedTypes(None)


def statement_faults(statements: list[Statement], scope: Scope) -> dict[Statement, TypeFault]:
    """The first fault of each statement that has one."""
    statements = [each for each in statements if not each.has_sound_types]
    suspects = []
    globals_used: dict[tuple[str, Type], list[Statement]] = {}
    for statement, holes in zip(statements, _HOLES.answers(statements), strict=True):
        if holes is None:
            suspects.append(statement)
            continue
        is_sound = True
        for hole, type, is_global in holes:
            if is_global:
                is_sound = False
                globals_used.setdefault((statement.holes[hole], type), []).append(statement)
            elif number_misfit(statement.holes[hole], type):
                is_sound = False
                suspects.append(statement)
        statement.has_sound_types = is_sound
    for (name, type), users in globals_used.items():
        if global_misfit(f"@{canonical(name)}", type, scope):
            suspects += users
    if not suspects:
        return {}
    names = NamedTypes(scope)
    return {each: fault for each in dict.fromkeys(suspects) if (fault := _first_fault(each, names, scope))}


def _first_fault(statement: Statement, names: NamedTypes, scope: Scope | None) -> TypeFault | None:
    with suppress(UnknownTypeError):
        if statement.shape.kind is Kind.INSTRUCTION:
            for fault in operation_faults(statement.node, names):
                return fault
        for operand in all_operands(statement):
            if found := constant_fault(statement, operand, names, scope):
                return found
    return None


def _holes_to_check(statement: Statement) -> list[_Hole] | None:
    """The holes whose content can make a statement of this shape wrong. None asks for a full check."""
    has_bytes = any(operand.value.form is Form.BYTES for operand in all_operands(statement))
    if has_bytes or _first_fault(statement, _NO_NAMES, None):
        return None
    ends = statement.shape.hole_ends
    holes: list[_Hole] = []
    for operand in all_operands(statement):
        value = operand.value
        hole = bisect_left(ends, value.end)
        if value.form in (Form.NUMBER, Form.GLOBAL) and ends[hole : hole + 1] == [value.end]:
            holes.append((hole, operand.type, value.form is Form.GLOBAL))
    return holes


_HOLES = ShapeCache(_holes_to_check)
