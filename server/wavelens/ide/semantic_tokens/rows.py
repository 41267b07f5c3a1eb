"""Semantic tokens: each statement's colours, with what is known about the values in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import attrgetter, itemgetter
from typing import NamedTuple

from wavelens.analysis.facts import Facts
from wavelens.analysis.propagation import Caution
from wavelens.engine.analyzer import Analyzer
from wavelens.ir.instructions import Argument, Instruction
from wavelens.syntax.colouring import DIVERGENT, Colour, Coloured, Token, colour_comments, colour_statement
from wavelens.syntax.segment import Segment
from wavelens.syntax.splitter import Placed
from wavelens.syntax.statement import Statement
from wavelens.text.buffer import advance, without_end


class Row(NamedTuple):
    """Tokens on one line, from left to right. A line with several statements has several rows."""

    line: int
    tokens: list[Token]


def token_rows(analyzer: Analyzer, first_line: int = 0, last_line: int | None = None) -> Iterator[Row]:
    """In source order, both lines included. Lazy: pause after any row, and abandon it after an edit."""
    document = analyzer.document
    last_line = len(document.buffer.lines) - 1 if last_line is None else last_line
    for segment in document.segments_between(first_line, last_line):
        first, last = max(0, first_line - segment.start), min(last_line, segment.stop - 1) - segment.start
        for line, tokens in _segment_rows(analyzer, segment, first, last):
            if tokens and first <= line <= last:
                yield Row(segment.start + line, tokens)


def _segment_rows(
    analyzer: Analyzer, segment: Segment, first: int, last: int
) -> Iterator[tuple[int, list[Token]]]:
    lines = segment.lines
    if segment.opens:
        yield 0, [(0, len(without_end(lines[0])), Colour.COMMENT, 0)]
        return
    statements = analyzer.document.outline(segment).statements
    # The statement above may run into the range, and comments are lexed from where it ends.
    above = bisect_left(statements, first, key=itemgetter(0)) - 1
    visible = statements[max(0, above) : bisect_right(statements, last, key=itemgetter(0))]
    position = (visible[0][0], visible[0][1].column) if above >= 0 and visible else (0, 0)
    functions = iter(analyzer.facts_in(segment))
    facts, painter = next(functions, None), None
    end = facts.function.source.span[2:] if facts else (0, 0)
    for placed in visible:
        line, statement = placed
        start = line, statement.column
        if position < start:
            yield from _comment_rows(lines, position, start, first)
        while facts and start >= end:
            facts, painter = next(functions, None), None
            end = facts.function.source.span[2:] if facts else end
        coloured = colour_statement(statement)
        rows = coloured.rows
        if coloured.values and facts and line >= facts.function.source.header[0]:
            painter = painter or _Painter(facts, line)
            rows = painter.paint(placed, coloured)
        yield from enumerate(rows, line)
        position = _end_of(line, statement, len(rows))
    yield from _comment_rows(lines, position, (last + 1, 0), first)


def _end_of(line: int, statement: Statement, row_count: int) -> tuple[int, int]:
    if statement.text[-1] in "\r\n":
        return line + row_count, 0
    return advance(line, statement.column, statement.text)


def _comment_rows(
    lines: list[str], start: tuple[int, int], stop: tuple[int, int], first: int
) -> Iterator[tuple[int, list[Token]]]:
    """Lines above `first` matter only if they open or close a `/* */` comment."""
    is_inside = False
    for number in range(start[0], stop[0] + bool(stop[1])):
        if number >= first or "*" in lines[number]:
            line = without_end(lines[number])
            begin, end = start[1] * (number == start[0]), stop[1] if number == stop[0] else len(line)
            tokens, is_inside = colour_comments(line, begin, end, is_inside)
            yield number, tokens


class _Painter:
    """Marks one function's arguments and divergent values. Takes its statements in source order."""

    def __init__(self, facts: Facts, line: int) -> None:
        self._function = facts.function
        self._verdicts = facts.uniformity.at(Caution.ASSUMPTIONS) if facts.target.is_amdgpu else None
        self._next = bisect_left(facts.function.instructions, line, key=attrgetter("line"))

    def paint(self, placed: Placed, coloured: Coloured) -> list[list[Token]]:
        function, verdicts = self._function, self._verdicts
        user = self._instruction(placed)
        rows = [row.copy() for row in coloured.rows]
        for row, index, name in coloured.values:
            column, length, colour, modifiers = rows[row][index]
            value = function.values.get(name)
            if value is None:
                # In a statement that does not parse, a block reads as a value.
                colour = Colour.LABEL if name in function.blocks_by_name else colour
            else:
                colour = Colour.PARAMETER if type(value) is Argument else colour
                if verdicts and (
                    verdicts.is_divergent_at(value, user) if user else verdicts.causes[value.index]
                ):
                    modifiers |= DIVERGENT
            rows[row][index] = column, length, colour, modifiers
        return rows

    def _instruction(self, placed: Placed) -> Instruction | None:
        line, statement = placed
        instructions = self._function.instructions
        while self._next < len(instructions):
            instruction = instructions[self._next]
            if instruction.line == line and instruction.statement is statement:
                return instruction
            if (instruction.line, instruction.statement.column) > (line, statement.column):
                break
            self._next += 1
        return None
