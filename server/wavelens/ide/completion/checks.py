"""Completion in a lit test's comments: directives, their variables, and the functions that labels name."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import takewhile

from wavelens.ide.completion.candidates import Candidate, Item, ItemKind
from wavelens.ide.navigation.checks import directive_on
from wavelens.ir.checks.variables import Environment, Mention
from wavelens.ir.document import Document
from wavelens.syntax.filecheck.directives import Directive
from wavelens.syntax.filecheck.patterns import blocks_in
from wavelens.text.span import Span

_MEANINGS = {
    ":": "Matches somewhere after the last match.",
    "-NEXT:": "Matches on the line after the last match.",
    "-SAME:": "Matches on the line of the last match.",
    "-LABEL:": "Matches first, and parts the output, so that a mismatch stays within its part.",
    "-NOT:": "Must not match between the matches around it.",
    "-DAG:": "Matches in any order with the DAG lines next to it.",
    "-EMPTY:": "The line after the last match is empty.",
    "-COUNT-2:": "Matches that many times in a row.",
}
_LONGEST_LINE = 2000
_DIRECTIVE = re.compile(r"[ \t]*;+[ \t]*([A-Za-z][\w-]*)")
_REST_OF_DIRECTIVE = re.compile(r"[\w-]*:?")
_VARIABLE = re.compile(r"\[\[(#[^\]:]*?)?(?<![\w@$%])(\$?\w*)$")
_NAME = re.compile(r"(?:@|^|^\{\{\^\}\})([\w$.]*)$")
_REST_OF_NAME = re.compile(r"[\w$.]*")


def check_candidates(document: Document, line: int, column: int) -> tuple[Span, list[Candidate]] | None:
    """What they replace, and the candidates. None if the cursor is at no such place."""
    if not document.checks.runs or column > _LONGEST_LINE or line >= len(document.buffer.lines):
        return None
    text, directive = document.buffer.lines[line], directive_on(document, line)
    rest = _REST_OF_NAME
    if word := _DIRECTIVE.fullmatch(text, 0, column):
        typed, rest = word[1], _REST_OF_DIRECTIVE
        candidates = list(_directives(document, typed))
    elif directive is None or column < directive.pattern_start:
        return None
    elif variable := _VARIABLE.search(text, directive.pattern_start, column):
        typed = variable[2]
        candidates = list(_variables(document, line, directive, is_numeric=variable[1] is not None))
    elif (name := _NAME.search(text[directive.pattern_start : column])) and (
        directive.is_label or name[0].startswith("@")
    ):
        typed = name[1]
        candidates = list(_globals(document, line))
    else:
        return None
    after = rest.match(text, column)
    span = Span(line, column - len(typed), line, after.end() if after else column)
    return (span, candidates) if candidates else None


def _directives(document: Document, typed: str) -> Iterator[Candidate]:
    """Only those that start with what was typed, so that a remark opens no list."""
    for prefix in sorted(document.checks.reader.prefixes):
        lines = ", ".join(
            dict.fromkeys(str(run.run_line) for run in document.checks.runs if prefix in run.prefixes)
        )
        for rank, (suffix, meaning) in enumerate(_MEANINGS.items()):
            if (name := prefix + suffix).startswith(typed):
                yield Candidate(name, (rank,), partial(Item, name, ItemKind.KEYWORD, f"RUN {lines}", meaning))


def _variables(document: Document, line: int, directive: Directive, is_numeric: bool) -> Iterator[Candidate]:
    """Those that every run of the directive knows at its line, the nearest first."""
    above = list(takewhile(lambda each: each[0] < line, document.checks.directives()))
    environments = [Environment(run) for run in document.checks.runs if directive.prefix in run.prefixes]
    for environment in environments:
        environment.read(above)
    first, *others = environments
    for name, definition in first.definitions.items():
        if definition.variable.is_numeric == is_numeric and all(name in each.definitions for each in others):
            yield Candidate(name, (line - definition.line,), partial(_variable, document, definition))
    for name in sorted(frozenset.intersection(*(each.run.variables for each in environments))):
        yield Candidate(name, (line,), partial(Item, name, ItemKind.CONSTANT, "from -D"))


def _variable(document: Document, definition: Mention) -> Item:
    text, variable = document.buffer.lines[definition.line], definition.variable
    written = (
        text[start:end] for start, end, _ in blocks_in(text, 0, len(text)) if start < variable.start < end
    )
    return Item(variable.name, ItemKind.VALUE, next(written, ""), f"Defined on line {definition.line + 1}.")


def _globals(document: Document, line: int) -> Iterator[Candidate]:
    """The function around the line first, and then those below it."""
    here = document.segment_at(line)
    ends = [here.start + each.span.end_line for each in document.outline(here).functions]
    start = here.start if any(line <= end for end in ends) else here.stop
    for segment in document.segments:
        for key in (key for key in segment.keys if key[0] == "@" and key[1] != '"'):
            rank = segment.start < start, abs(segment.start - start)
            yield Candidate(key[1:], rank, partial(_global, document, segment.start, key))


def _global(document: Document, line: int, key: str) -> Item | None:
    """None if only a comment there mentions it."""
    segment = document.segment_at(line)
    return Item(key[1:], ItemKind.FUNCTION) if key in document.outline(segment).definitions else None
