"""Cuts lines into statements, and recovers from broken ones.

Nearly every line is one statement. Where that fails, the grammar itself finds the boundaries: a
statement runs until a token does not fit.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

from wavelens.syntax import grammar
from wavelens.syntax.broken import broken_statement
from wavelens.syntax.demangled import parse_demangled
from wavelens.syntax.grammar import Stop
from wavelens.syntax.names import LACKS_EQUALS, NAME
from wavelens.syntax.parser import Parser
from wavelens.syntax.statement import Statement, SyntaxProblem
from wavelens.text.buffer import LineChange, without_end

Placed = tuple[int, Statement]
"""A statement, and the line on which it starts."""

_BLANK = " \t\r\n\f\v\0\ufeff"
_GAP = re.compile(rf"(?:[{_BLANK}]++|;[^\r\n]*+|/\*[\s\S]*?\*/)*+")
_CALL = re.compile(r"\s*(?:tail )?call ")
_ENDS_CALL = re.compile(r"[)0-9]\s*$")
_FRESH_START = re.compile(rf"\s*(?:[%@!]{NAME}\s*=|(?:store|br|ret|define|declare)\s)")
_COMMENT_OR_STRING = re.compile(r'"[^"]*"|;.*|/\*.*?\*/|(/\*)')
_UNASSIGNED_NAME = re.compile(rf"[%@!]{NAME}{LACKS_EQUALS}")
_SWITCH_CASE = re.compile(r"\s*i[0-9]+ ")
_QUOTED_LENGTH = 30
_PASTED_CHARACTERS = {
    "\x1b": "this is a terminal's colour code; save the IR without colours",
    "\xa0": "this is a no-break space, as web pages use; LLVM needs a plain one",
}


class Resplit(NamedTuple):
    statements: list[Placed]
    first: int
    """The index at which the `added` statements took the place of the `removed` ones."""
    removed: list[Placed]
    added: list[Placed]


def split(lines: Sequence[str], parser: Parser, known: dict[str, Statement]) -> list[Placed]:
    """`known` maps text to its statement. It is consulted first, and added to."""
    placed: list[Placed] = []
    resume = 0
    for number, line in enumerate(lines):
        if number < resume:
            continue
        statement = known.get(line)
        if statement is None:
            if line.lstrip(_BLANK)[:1] in ("", ";"):
                continue
            text = line
            if line.rstrip().endswith("["):
                resume = _end_of_switch(lines, number)
                text = "".join(lines[number:resume])
            statement = known.get(text) or parser.parse(text) or parse_demangled(text, parser)
            if statement is None:
                resume = _split_irregular(lines, number, parser, placed)
                continue
            known[text] = statement
        placed.append((number, statement))
    return placed


def split_again(old: list[Placed], lines: Sequence[str], change: LineChange, parser: Parser) -> Resplit:
    """The statements after a change to some of the lines, none of which has a `/*`.

    No statement continues onto a line such as `%x = ...`, so only the stretch between the nearest such lines
    above and below the change is split again.
    """
    growth = change.new_stop - change.old_stop

    def is_cut(index: int, shift: int) -> bool:
        line = old[index][0]
        return (not index or old[index - 1][0] != line) and bool(_FRESH_START.match(lines[line + shift]))

    above, below = (bisect_left(old, line, key=itemgetter(0)) for line in (change.start, change.old_stop))
    first = next((index for index in reversed(range(above)) if is_cut(index, 0)), None)
    stop = next((index for index in range(below, len(old)) if is_cut(index, growth)), len(old))
    first, start = (0, 0) if first is None else (first, old[first][0])
    end = old[stop][0] + growth if stop < len(old) else len(lines)
    middle = split(lines[start:end], parser, statements_by_text(old[first:stop]))
    added = [(start + line, statement) for line, statement in middle]
    statements = old.copy()
    if growth:
        statements[stop:] = [(line + growth, statement) for line, statement in old[stop:]]
    statements[first:stop] = added
    return Resplit(statements, first, old[first:stop], added)


def statements_by_text(placed: Iterable[Placed]) -> dict[str, Statement]:
    """Those that `split` may use again for a line that reads the same."""
    return {each.text: each for _, each in placed if not (each.column or each.problem)}


def end_of_block_comment(lines: Sequence[str], number: int) -> int:
    """The first line after `number` that does not start inside a `/* */` comment."""
    column = 0
    while any(match[1] for match in _COMMENT_OR_STRING.finditer(lines[number], column)):
        number = next((below for below in range(number + 1, len(lines)) if "*/" in lines[below]), -1)
        if number < 0:
            return len(lines)
        column = lines[number].index("*/") + 2
    return number + 1


def _end_of_switch(lines: Sequence[str], number: int) -> int:
    for below in range(number + 1, len(lines)):
        if not _SWITCH_CASE.match(lines[below]):
            return below + 1 if lines[below].lstrip().startswith("]") else number + 1
    return number + 1


def _split_irregular(lines: Sequence[str], number: int, parser: Parser, placed: list[Placed]) -> int:
    """Splits from a line that is not one statement up to the next fresh start, which it returns."""
    stop = end_of_block_comment(lines, number)
    while stop < len(lines) and not _starts_afresh(lines, stop):
        stop = end_of_block_comment(lines, stop)
    if placed and not _starts_afresh(lines, number):
        number, _ = placed.pop()  # This line may continue the statement above.
    placed += _Passage(lines[number:stop], number, parser).statements()
    return stop


def _starts_afresh(lines: Sequence[str], number: int) -> bool:
    """No valid statement continues onto such a line, so an unclosed quote or bracket stops there."""
    if _CALL.match(lines[number]):
        return bool(_ENDS_CALL.search(lines[number - 1].partition(";")[0]))
    return bool(_FRESH_START.match(lines[number]))


class _Passage:
    def __init__(self, lines: Sequence[str], first_line: int, parser: Parser) -> None:
        self._lines = lines
        self._first_line = first_line
        self._parser = parser
        self._text = "".join(lines)
        self._line_starts = [0, *accumulate(map(len, lines))]

    def statements(self) -> list[Placed]:
        placed = []
        start = self._skip_gap(0)
        while start < len(self._text):
            statement = self._statement_at(start)
            placed.append((self._first_line + self._line_of(start), statement))
            start = self._skip_gap(start + len(statement.text))
        return placed

    def _statement_at(self, start: int) -> Statement:
        outcome = grammar.parse(self._text, start)
        if not isinstance(outcome, Stop):
            return self._whole(start, outcome.end)
        line_start = self._line_starts[self._line_of(outcome.start)]
        if grammar.starts_statement(outcome.terminal) and (statement := self._parse(start, outcome.good_end)):
            return statement
        if line_start > start:
            above = grammar.parse(self._text, start, line_start)
            if not isinstance(above, Stop):
                return self._whole(start, above.end)
            if not above.terminal:
                return self._broken(start, above)
        return self._broken(start, self._blame(start, outcome))

    def _blame(self, start: int, stop: Stop) -> Stop:
        """A quote left open pairs with one lines below, and the parser then stops far from the fault."""
        line = self._line_of(start)
        if self._line_of(stop.start) > line and self._lines[line].partition(";")[0].count('"') % 2:
            alone = grammar.parse(self._text, start, self._line_starts[line + 1])
            if isinstance(alone, Stop):
                return alone
        return stop

    def _broken(self, start: int, stop: Stop) -> Statement:
        text = self._text
        on_later_line = self._line_of(stop.start) > self._line_of(max(start, stop.good_end - 1))
        if stop.terminal == "$END" or (on_later_line and grammar.starts_statement(stop.terminal)):
            end = stop.good_end
            problem = SyntaxProblem(end - 1 - start, end - start, f"{stop.expected} after this")
        else:
            end = self._end_of_debris(stop)
            problem = SyntaxProblem(stop.start - start, stop.end - start, self._complaint(start, stop))
        return broken_statement(text[start:end], self._column_of(start), problem)

    def _complaint(self, start: int, stop: Stop) -> str:
        if self._text.startswith("/*", stop.start):
            return "expected `*/` to close this comment"
        if stop.terminal == "$CHARACTER" and '"' in self._text[stop.start : stop.start + 2]:
            return 'expected `"` to close this string'
        if not stop.terminal:
            return stop.expected
        if stop.start == start and _UNASSIGNED_NAME.match(self._text, start):
            return "expected `=` after this name"
        found = self._text[stop.start : stop.end]
        if found in _PASTED_CHARACTERS:
            return _PASTED_CHARACTERS[found]
        found = found if found.isprintable() else ascii(found)[1:-1]
        return f"{stop.expected}, found `{found[:_QUOTED_LENGTH]}{'…' * (len(found) > _QUOTED_LENGTH)}`"

    def _end_of_debris(self, stop: Stop) -> int:
        """The rest of the line goes with a broken statement, and so do lines that only continue it."""
        if self._text.startswith("/*", stop.start):
            return len(self._text)
        line = self._line_of(stop.end - 1)
        for below in range(line + 1, len(self._lines)):
            terminal = grammar.first_terminal(self._text, *self._line_starts[below : below + 2])
            is_field = terminal == "LABEL" and stop.depth > 0 and "," in self._lines[below - 1]
            if (grammar.starts_statement(terminal) and not is_field) or (
                terminal == "WORD" and not stop.depth
            ):
                break
            if terminal != "$END":
                line = below
        return self._line_starts[line] + len(without_end(self._lines[line]))

    def _whole(self, start: int, end: int) -> Statement:
        statement = self._parse(start, end)
        assert statement
        return statement

    def _parse(self, start: int, end: int) -> Statement | None:
        return self._parser.parse(self._text[start:end], self._column_of(start)) if end > start else None

    def _skip_gap(self, offset: int) -> int:
        gap = _GAP.match(self._text, offset)
        return gap.end() if gap else offset

    def _line_of(self, offset: int) -> int:
        return min(bisect_right(self._line_starts, offset), len(self._lines)) - 1

    def _column_of(self, offset: int) -> int:
        return offset - self._line_starts[self._line_of(offset)]
