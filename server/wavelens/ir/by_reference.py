"""Kernel arguments that arrive behind a pointer, as clang passes a struct."""

from wavelens.ir.instructions import Argument
from wavelens.ir.symbols import Prototype
from wavelens.syntax.types import Type


def referenced_type(argument: Argument) -> Type | None:
    """The `T` of `byref(T)`."""
    text, scope = argument.attributes.words.get("byref"), argument.function.scope
    # The grammar takes an attribute's parentheses as mere text, so the type is read as a declaration's.
    statement = scope.module.document.parser.parse(f"declare {text} @f()") if text else None
    declared = Prototype(statement, scope).type if statement else None
    return declared.result if declared else None
