"""Finds the `-LABEL` directives that name no function of the file."""

from collections.abc import Iterator
from typing import NamedTuple

from wavelens.ir.checks.index import GLOBALS, labelled_key
from wavelens.ir.scope import Scope
from wavelens.syntax.filecheck.directives import Directive
from wavelens.syntax.filecheck.names import LabelName, label_name
from wavelens.syntax.near_misses import is_one_slip_from

# A pass names a function that it makes like `kernel.1` or `__amdgpu_helper`.
_MARKS_OF_A_MADE_NAME = (".", "$", "__")


class StaleLabel(NamedTuple):
    line: int
    name: LabelName
    function: str
    """The one that it stands in or above, which has no label of its own."""


def stale_labels(scope: Scope) -> Iterator[StaleLabel]:
    for line, directive in scope.module.document.checks.of(scope.segment).directives:
        name = label_name(directive) if directive.is_label else None
        if name is None or _is_defined(name.text, scope):
            continue
        scope.consulted.add(GLOBALS)
        function = _function_at(line, scope)
        if function and _is_meant_for(function, name, directive, scope) and not _matches_any(name, scope):
            yield StaleLabel(line, name, function)


def _is_defined(name: str, scope: Scope) -> bool:
    scope.consulted.add(f"@{name}")
    return any(module.definition(f"@{name}") for module in scope.module.document.modules)


def _matches_any(name: LabelName, scope: Scope) -> bool:
    return any(
        key[0] == "@" and name.matches(key[1:].strip('"')) and module.definition(key)
        for module in scope.module.document.modules
        for key in module.possible_keys()
    )


def _function_at(line: int, scope: Scope) -> str | None:
    """The one around a line of the segment, or else the next below it."""
    document = scope.module.document
    here = scope.segment.start + line
    for segment in document.segments_between(here, len(document.buffer.lines)):
        for function in document.outline(segment).functions:
            if here <= segment.start + function.span.end_line:
                return function.name
    return None


def _is_meant_for(function: str, name: LabelName, directive: Directive, scope: Scope) -> bool:
    index = scope.module.document.checks
    if not function[0].isalpha() and function[0] != "_":
        return False  # Its name is a number or has quotes, and is printed in other ways.
    is_close = is_one_slip_from(name.text, function)
    if not is_close and any(mark in name.text and mark not in function for mark in _MARKS_OF_A_MADE_NAME):
        return False
    if not is_close and "." in function and name.text.startswith(f"{function}."):
        return False
    for run in index.runs:
        is_sure = name.is_plain or run.reads_assembly or is_close
        if run.is_judged and directive.prefix in run.prefixes and is_sure:
            keys = [labelled_key(prefix, function) for prefix in run.prefixes]
            scope.consulted.update(keys)
            if not any(map(index.holders, keys)):
                return True
    return False
