"""Renames FileCheck's variables, and keeps its directives right when a name of the IR changes."""

import re
from collections.abc import Iterator

from wavelens.ide.rename.errors import RenameError
from wavelens.ir.checks.variables import Environment, Mention, linked_mentions
from wavelens.ir.document import Document
from wavelens.ir.function import Function
from wavelens.syntax.filecheck.directives import Directive
from wavelens.syntax.filecheck.names import label_name, mentions_of
from wavelens.syntax.filecheck.patterns import VARIABLE_NAME
from wavelens.syntax.filecheck.runs import CheckRun
from wavelens.text.span import Edit, Span

_Placed = list[tuple[int, Directive]]


def variable_edits(document: Document, mention: Mention, typed: str) -> list[Edit]:
    old, new = mention.variable.name, typed.strip()
    if not VARIABLE_NAME.fullmatch(new):
        raise RenameError(
            "A FileCheck variable takes letters, digits and `_`, and cannot start with a digit."
        )
    runs, directives = document.checks.runs, list(document.checks.directives())
    linked, _ = linked_mentions(runs, directives, mention)
    if not any(each.variable.is_definition for each in linked):
        raise RenameError(f"No directive above defines {old}.")
    is_numeric = mention.variable.is_numeric
    for line, directive in directives:
        if any(each.name == new and each.is_numeric != is_numeric for each in directive.variables):
            raise RenameError(f"{new} is another kind of variable, on line {line + 1}.")
    before = [
        (line, directive)
        for line, directive in directives
        if directive.is_label or any(each.name in (old, new) for each in directive.variables)
    ]
    after = [(line, _renamed(line, directive, linked, new)) for line, directive in before]
    for run in runs:
        for (use, meant), (_, now) in zip(_bindings(run, before), _bindings(run, after), strict=True):
            if meant != now:
                raise RenameError(f"With that name, the variable on line {use.line + 1} would mean another.")
    return sorted(Edit(each.span, new) for each in linked) if new != old else []


def _renamed(line: int, directive: Directive, linked: set[Mention], new: str) -> Directive:
    variables = (each._replace(name=new) if (line, each) in linked else each for each in directive.variables)
    return directive._replace(variables=tuple(variables))


def _bindings(run: CheckRun, directives: _Placed) -> Iterator[tuple[Mention, tuple[int, int] | None]]:
    for use, definition in Environment(run).uses(directives):
        yield use, (definition.line, definition.variable.start) if definition else None


def global_edits(document: Document, old: str, new: str, lines: range) -> Iterator[Edit]:
    """For the directives on those lines. Names are without their `@`."""
    for line, directive in document.checks.directives():
        for column in mentions_of(old, directive) if line in lines else ():
            yield Edit(Span(line, column, line, column + len(old)), new)


def local_edits(function: Function, old: str, new: str) -> Iterator[Edit]:
    """For the directives in a function's body, and those that follow a label with its name.

    A number is left alone, since a pass numbers its output afresh.
    """
    if old.isdigit() or new.isdigit():
        return
    document = function.scope.module.document
    body = function.span.shifted(function.scope.segment.start)
    written = re.compile(rf"(?:%|%ir\.|%ir-block\.|^(?={re.escape(old)}:))({re.escape(old)})(?![-\w$.])")
    labelled = None
    for line, directive in document.checks.directives():
        if directive.is_label and (name := label_name(directive)) and _is_function(name.text, function):
            labelled = name.text
        if body.line <= line <= body.end_line or (
            labelled == function.name and not _is_in_a_body(document, line)
        ):
            for found in written.finditer(directive.pattern):
                start = directive.pattern_start + found.start(1)
                yield Edit(Span(line, start, line, start + len(old)), new)


def _is_function(name: str, beside: Function) -> bool:
    return beside.scope.module.definition(f"@{name}") is not None


def _is_in_a_body(document: Document, line: int) -> bool:
    segment = document.segment_at(line)
    spans = (each.span for each in document.outline(segment).functions)
    return any(span.line <= line - segment.start <= span.end_line for span in spans)
