"""The type faults of a function or a segment, each at its place."""

from collections.abc import Iterator
from typing import NamedTuple

from wavelens.ir.function import Function
from wavelens.ir.instructions import Instruction, Local
from wavelens.ir.scope import Scope
from wavelens.ir.sites import Reference
from wavelens.ir.typecheck.named_types import NamedTypes
from wavelens.ir.typecheck.statement_types import statement_faults
from wavelens.ir.unresolved import debug_uses
from wavelens.syntax.nodes import Kind, Role
from wavelens.syntax.outline import Outline
from wavelens.text.span import SegmentSpan


class Fault(NamedTuple):
    span: SegmentSpan
    message: str


def instruction_faults(function: Function) -> dict[Instruction, Fault]:
    """The first fault of each instruction that is wrong in itself, whatever its operands were defined as."""
    faults = statement_faults([each.statement for each in function.instructions], function.scope)
    return {
        each: Fault(each.span_of(fault.node), fault.message)
        for each in (function.instructions if faults else ())
        if (fault := faults.get(each.statement))
    }


def initializer_faults(outline: Outline, scope: Scope) -> Iterator[Fault]:
    """In global variables and metadata."""
    for line, statement in outline.top_level:
        if statement.shape.kind in (Kind.VARIABLE, Kind.METADATA):
            for node, message in statement_faults([statement], scope).values():
                yield Fault(statement.span(node, line), message)


def uses_as_another_type(function: Function) -> list[tuple[Local, Reference]]:
    """The uses whose type is certainly not that of their value's definition."""
    uses = debug_uses(function)
    uses += (use for each in function.with_odd_inputs for use in each.site.references(Role.VALUE))
    names = NamedTypes(function.scope)
    named = ((function.values.get(use.name), use) for use in uses)
    return [(value, use) for value, use in named if value and names.certainly_differ(value.type, use.type)]
