"""A document's outline: its symbols, and the stretches that can be folded."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from wavelens.engine.analyzer import Analyzer
from wavelens.syntax.nodes import Kind
from wavelens.syntax.outline import FunctionSource
from wavelens.syntax.splitter import Placed
from wavelens.syntax.types import UNKNOWN
from wavelens.text.span import Span

_LONGEST_DETAIL = 120
_IS_COMMENT = re.compile(r"\s*;")


class EntryKind(Enum):
    FUNCTION = auto()
    DECLARATION = auto()
    BLOCK = auto()
    VARIABLE = auto()
    CONSTANT = auto()
    TYPE = auto()


class Entry(NamedTuple):
    name: str
    kind: EntryKind
    detail: str
    span: Span
    name_span: Span
    children: Sequence["Entry"] = ()


class Fold(NamedTuple):
    line: int
    last_line: int
    is_comment: bool = False


_KINDS = {
    Kind.DECLARE: EntryKind.DECLARATION,
    Kind.VARIABLE: EntryKind.VARIABLE,
    Kind.ALIAS: EntryKind.VARIABLE,
    Kind.TYPE: EntryKind.TYPE,
}


def entries(analyzer: Analyzer) -> Iterator[list[Entry]]:
    """Functions with their labelled blocks, globals and types. One list for each segment, lazily."""
    for segment in analyzer.document.segments:
        if not any(key[0] in "@%" for key in segment.keys):
            yield []
            continue
        outline = analyzer.document.outline(segment)
        found = [_function(source, segment.start) for source in outline.functions if source.header[1].name]
        for line, statement in outline.top_level:
            if kind := _KINDS.get(statement.shape.kind):
                kind = EntryKind.CONSTANT if statement.shape.opcode == "constant" else kind
                found.append(_entry((line, statement), kind, segment.start))
        yield sorted(found, key=lambda entry: entry.span)


def folds(analyzer: Analyzer) -> Iterator[list[Fold]]:
    """Functions, blocks and runs of comments. One list for each segment, lazily."""
    for segment in analyzer.document.segments:
        found: list[Fold] = []
        if len(segment.lines) > 1 and not segment.opens:
            for source in analyzer.document.outline(segment).functions:
                found += _function_folds(source, segment.start)
            found += _comment_folds(segment.lines, segment.start)
        yield sorted(fold for fold in found if fold.last_line > fold.line)


def _entry(placed: Placed, kind: EntryKind, start: int) -> Entry:
    line, statement = placed
    node = statement.node
    detail = "" if statement.shape.type is UNKNOWN else statement.shape.type.text
    detail = detail if len(detail) <= _LONGEST_DETAIL else f"{detail[: _LONGEST_DETAIL - 1]}…"
    name = f"%{statement.name}" if kind is EntryKind.BLOCK else statement.key or ""
    span, name_span = statement.span(node, start + line), statement.span(node.name or node, start + line)
    return Entry(name, kind, detail, span, name_span)


def _function(source: FunctionSource, start: int) -> Entry:
    blocks = [
        _entry(label, EntryKind.BLOCK, start)._replace(span=span.shifted(start))
        for label, span in _labelled_blocks(source)
    ]
    entry = _entry(source.header, EntryKind.FUNCTION, start)
    return entry._replace(span=source.span.shifted(start), children=blocks)


def _labelled_blocks(source: FunctionSource) -> Iterator[tuple[Placed, Span]]:
    body = source.body
    labels = [index for index, (_, statement) in enumerate(body) if statement.shape.kind is Kind.LABEL]
    for first, stop in zip(labels, [*labels[1:], len(body)], strict=False):
        yield body[first], _span(body[first]).through(_span(body[stop - 1]))


def _span(placed: Placed) -> Span:
    line, statement = placed
    return statement.span(statement.node, line)


def _function_folds(source: FunctionSource, start: int) -> Iterator[Fold]:
    """The closing brace stays in view."""
    span = source.span.shifted(start)
    last = span.end_line - (source.close is not None)
    yield Fold(span.line, last)
    for _, block in _labelled_blocks(source):
        yield Fold(start + block.line, min(start + block.end_line, last))


def _comment_folds(lines: list[str], start: int) -> Iterator[Fold]:
    for is_comment, run in groupby(map(bool, map(_IS_COMMENT.match, lines))):
        length = len(list(run))
        if is_comment:
            yield Fold(start, start + length - 1, is_comment=True)
        start += length
