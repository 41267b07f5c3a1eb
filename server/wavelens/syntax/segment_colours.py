"""Colours a segment's lines: its statements, and the comments between them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import itemgetter

from wavelens.syntax.colouring import DECLARATION, Colour, colour_comments, colour_statement
from wavelens.syntax.outline import Outline
from wavelens.syntax.segment import Segment
from wavelens.syntax.shape_colours import run_by_shape
from wavelens.syntax.statement import Statement
from wavelens.syntax.token_runs import Measure, Run, in_units, run_of
from wavelens.text.buffer import advance, without_end

PlacedRun = tuple[int, int, Run]
"""The line and column at which a statement or comment starts, and its tokens."""


def runs_in(
    segment: Segment, outline: Outline, first: int, last: int, measure: Measure
) -> Iterator[PlacedRun]:
    """For those lines of the segment. A statement that reaches into them is coloured whole."""
    lines, statements = segment.lines, outline.statements
    if segment.opens:
        if first == 0 and (length := measure(without_end(lines[0]))):
            yield 0, 0, run_of([[(0, length, Colour.COMMENT, 0)]], {}, {})
        return
    # The statement above may run into the range, and comments are lexed from where it ends.
    above = bisect_left(statements, first, key=itemgetter(0)) - 1
    visible = statements[max(0, above) : bisect_right(statements, last, key=itemgetter(0))]
    position = (visible[0][0], visible[0][1].column) if above >= 0 and visible else (0, 0)
    for line, statement in visible:
        column, text = statement.column, statement.text
        if position < (line, column):
            yield from _comment_runs(lines, position, (line, column), first, measure)
        position = (line + 1, 0) if text == lines[line] else advance(line, column, text)
        if position > (first, 0) and (run := statement.colours or _run_of(statement, lines, line, measure)):
            yield line, column, run
    yield from _comment_runs(lines, position, (last + 1, 0), first, measure)


def _run_of(statement: Statement, lines: list[str], line: int, measure: Measure) -> Run | None:
    """A statement outlives edits to the lines around it, so with its run kept, a keystroke lexes one line."""
    is_kept = not statement.column and statement.text.isascii()
    if is_kept and (run := run_by_shape(statement)):
        statement.colours = run
        return run
    rows, values = colour_statement(statement)
    if not any(rows):
        return None
    defined = {(row, place): name for row, place, name in values if rows[row][place][3] & DECLARATION}
    used = {(row, place): name for row, place, name in values if (row, place) not in defined}
    if not is_kept:
        # Its columns then depend on the editor's units, so the run is not kept.
        rows = [in_units(lines[line + row], tokens, measure) for row, tokens in enumerate(rows)]
        return run_of(rows, defined, used)
    statement.colours = run_of(rows, defined, used)
    return statement.colours


def _comment_runs(
    lines: list[str], start: tuple[int, int], stop: tuple[int, int], first: int, measure: Measure
) -> Iterator[PlacedRun]:
    """Lines above `first` matter only if they open or close a `/* */` comment."""
    is_inside = False
    for number in range(start[0], stop[0] + bool(stop[1])):
        if (number >= first or "*" in lines[number]) and (line := without_end(lines[number])):
            begin, end = start[1] * (number == start[0]), stop[1] if number == stop[0] else len(line)
            tokens, is_inside = colour_comments(line, begin, end, is_inside)
            if tokens and number >= first:
                yield number, begin, run_of([in_units(line, tokens, measure)], {}, {})
