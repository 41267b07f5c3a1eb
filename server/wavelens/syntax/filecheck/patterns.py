"""Finds the regular expressions and the variables in a directive's pattern."""

import re
from collections.abc import Iterator
from typing import NamedTuple

VARIABLE_NAME = re.compile(r"\$?[A-Za-z_][A-Za-z_0-9]*")

_OPENING = re.compile(r"\{\{|\[\[(?!\[)")
_BRACKET = re.compile(r"\\.|[\[\]]")
_STRING_VARIABLE = re.compile(rf"({VARIABLE_NAME.pattern})(:|$)")
_FORMAT_AND_NAME = re.compile(rf"#\s*(?:%[^,(]*,)?\s*(?:({VARIABLE_NAME.pattern})\s*:)?")
# `@LINE`, the `x1F` of `0x1F` and the `add` of `add(A, B)` are no variables.
_OPERAND = re.compile(rf"(?<![\w@$]){VARIABLE_NAME.pattern}+(?!\s*\()")


class Variable(NamedTuple):
    name: str
    start: int
    is_definition: bool
    is_numeric: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.name)


class Block(NamedTuple):
    """A `{{...}}` or a `[[...]]`, with its brackets."""

    start: int
    end: int
    variables: tuple[Variable, ...]
    """In the order in which FileCheck takes them: the uses of `[[#A:A+1]]` before its definition."""


def blocks_in(line: str, start: int, end: int) -> Iterator[Block]:
    """One that is never closed ends the pattern."""
    while opening := _OPENING.search(line, start, end):
        is_regex = opening[0] == "{{"
        closing = line.find("}}", opening.end(), end) if is_regex else _closing(line, opening.end(), end)
        if closing < 0:
            return
        start = closing + len("]]")
        yield Block(opening.start(), start, () if is_regex else _variables(line, opening.end(), closing))


def _closing(line: str, start: int, end: int) -> int:
    """Where the `]]` is. In `[[V:v[0-9]]]` the first `]` belongs to the regular expression."""
    depth = 0
    for found in _BRACKET.finditer(line, start, end):
        if found[0] == "[":
            depth += 1
        elif found[0] == "]" and depth > 0:
            depth -= 1
        elif found[0] == "]":
            return found.start() if line.startswith("]]", found.start(), end) else -1
    return -1


def _variables(line: str, start: int, end: int) -> tuple[Variable, ...]:
    if numeric := _FORMAT_AND_NAME.match(line, start, end):
        operands = _OPERAND.finditer(line, numeric.end(), end)
        variables = [
            Variable(each[0], each.start(), is_definition=False, is_numeric=True) for each in operands
        ]
        if numeric[1]:
            variables.append(Variable(numeric[1], numeric.start(1), is_definition=True, is_numeric=True))
        return tuple(variables)
    found = _STRING_VARIABLE.match(line, start, end)
    return (Variable(found[1], start, is_definition=bool(found[2])),) if found else ()
