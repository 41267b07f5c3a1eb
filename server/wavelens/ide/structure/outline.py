"""A document's outline: its symbols, and the stretches that can be folded."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from wavelens.engine.analyzer import Analyzer
from wavelens.ide.markdown import clipped
from wavelens.ir.sites import Site, header_of, labelled_blocks, top_level_sites
from wavelens.syntax.nodes import Kind
from wavelens.syntax.outline import FunctionSource
from wavelens.syntax.segment import Segment
from wavelens.syntax.types import UNKNOWN
from wavelens.text.span import Span

_LONGEST_DETAIL = 120


class EntryKind(Enum):
    FUNCTION = auto()
    DECLARATION = auto()
    BLOCK = auto()
    VARIABLE = auto()
    CONSTANT = auto()
    TYPE = auto()
    PASS = auto()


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


def entries(analyzer: Analyzer) -> Iterator[Sequence[Entry]]:
    """Segment by segment, lazily."""
    return (entries_in(analyzer, segment) for segment in analyzer.document.segments)


def folds(analyzer: Analyzer) -> Iterator[Sequence[Fold]]:
    """Segment by segment, lazily."""
    return (folds_in(analyzer, segment) for segment in analyzer.document.segments)


def entries_in(analyzer: Analyzer, segment: Segment) -> tuple[Entry, ...]:
    """Functions with their labelled blocks, globals and types. A dump's banner gives its pass."""
    if segment.opens and (banner := analyzer.document.module_of(segment).banner):
        span = Span(segment.start, 0, segment.start, len(segment.lines[0].rstrip()))
        return (Entry(banner.pass_name, EntryKind.PASS, banner.function or "", span, span),)
    found: list[Entry] = []
    if any(key[0] in "@%" for key in segment.keys):
        outline = analyzer.document.outline(segment)
        found += (_function(source, segment.start) for source in outline.functions if source.name)
        for site in top_level_sites(outline):
            if kind := _KINDS.get(site.kind):
                found.append(
                    _entry(site, EntryKind.CONSTANT if site.opcode == "constant" else kind, segment.start)
                )
    return tuple(sorted(found, key=lambda entry: entry.span))


def folds_in(analyzer: Analyzer, segment: Segment) -> tuple[Fold, ...]:
    """Functions, blocks and runs of comments."""
    if len(segment.lines) < 2 or segment.opens:
        return ()
    found = list(_comment_folds(segment.lines, segment.start))
    for source in analyzer.document.outline(segment).functions:
        found += _function_folds(source, segment.start)
    return tuple(sorted(fold for fold in found if fold.last_line > fold.line))


def _entry(site: Site, kind: EntryKind, start: int) -> Entry:
    detail = "" if site.type is UNKNOWN else clipped(site.type.text, _LONGEST_DETAIL)
    return Entry(site.key or "", kind, detail, site.span.shifted(start), site.name_span.shifted(start))


def _function(source: FunctionSource, start: int) -> Entry:
    blocks = [
        _entry(label, EntryKind.BLOCK, start)._replace(span=span.shifted(start))
        for label, span in labelled_blocks(source)
    ]
    entry = _entry(header_of(source), EntryKind.FUNCTION, start)
    return entry._replace(span=source.span.shifted(start), children=blocks)


def _function_folds(source: FunctionSource, start: int) -> Iterator[Fold]:
    """The closing brace stays in view."""
    span = source.span.shifted(start)
    last = span.end_line - 1 if source.is_closed else span.end_line
    yield Fold(span.line, last)
    for _, block in labelled_blocks(source):
        yield Fold(start + block.line, min(start + block.end_line, last))


def _comment_folds(lines: list[str], start: int) -> Iterator[Fold]:
    for is_comment, run in groupby([";" in line and line.lstrip().startswith(";") for line in lines]):
        length = len(list(run))
        if is_comment:
            yield Fold(start, start + length - 1, is_comment=True)
        start += length
