"""Finds the functions and values on a document's lines."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from operator import attrgetter

from wavelens.analysis.facts import Facts
from wavelens.engine.analyzer import Analyzer
from wavelens.ir.function import Function
from wavelens.ir.instructions import Instruction, Local
from wavelens.text.span import SegmentSpan, Span

_LINE = attrgetter("line")


def document_span(value: Local, span: SegmentSpan | None = None) -> Span:
    """Of the value, or of another span in its function."""
    return (span or value.span).shifted(value.function.scope.segment.start)


def instructions_on(function: Function, first_line: int, last_line: int) -> list[Instruction]:
    """Those that lie on those lines of the document, in whole or in part."""
    start, instructions = function.scope.segment.start, function.instructions
    first = bisect_left(instructions, first_line - start, key=_LINE)
    if first and instructions[first - 1].span.end_line >= first_line - start:
        first -= 1
    return instructions[first : bisect_right(instructions, last_line - start, key=_LINE)]


def counterpart(facts: Facts, others: Iterable[Facts]) -> Facts:
    """Those of `others` that are about the same function, such as a run's; or else `facts`."""
    place = facts.function.scope.segment, facts.function.name
    return next(
        (each for each in others if (each.function.scope.segment, each.function.name) == place), facts
    )


def nearest_function(analyzer: Analyzer, line: int, column: int) -> Facts | None:
    """The function at the position; else the next one below, or failing that the last one above."""
    if facts := analyzer.facts_at(line, column):
        return facts
    document = analyzer.document
    below = document.segments_between(line, len(document.buffer.lines))
    for segment in (*below, *reversed(document.segments_between(0, line))):
        if any("define" in text for text in segment.lines) and (found := analyzer.facts_in(segment)):
            return found[0]
    return None
