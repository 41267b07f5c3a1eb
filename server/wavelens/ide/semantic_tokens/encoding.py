"""Semantic tokens: each statement's colours, with what is known about the values in it."""

import sys
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.engine.analyzer import Analyzer
from wavelens.ide.answers import Answers
from wavelens.syntax.colouring import DECLARATION, DIVERGENT, Colour
from wavelens.syntax.segment import Segment
from wavelens.syntax.segment_colours import PlacedRun, runs_in
from wavelens.syntax.token_runs import Measure

_RUNS_PER_BATCH = 256
_SEGMENTS_PER_PIECE = 256


class _Batch(NamedTuple):
    """Consecutive tokens. Their numbers lack the first two, which depend on the batch above."""

    line: int
    column: int
    numbers: str
    last_line: int
    last_column: int

    def moved(self, lines: int) -> "_Batch":
        return _Batch(self.line + lines, self.column, self.numbers, self.last_line + lines, self.last_column)


_BATCHES: Answers[_Batch] = Answers()


def encoded_tokens(
    analyzer: Analyzer, first_line: int = 0, last_line: int | None = None, measure: Measure = len
) -> Iterator[str]:
    """The protocol's numbers for those lines, in pieces to be joined with commas. The last may be empty.

    Pause after any piece, and abandon the rest after an edit. A statement that reaches into the lines is
    given whole. `measure` gives a text's length in the editor's units.
    """
    document = analyzer.document
    last_line = len(document.buffer.lines) - 1 if last_line is None else last_line
    units = measure("\N{EURO SIGN}\N{GRINNING FACE}")
    pieces: list[str] = []
    above = left = 0
    for segment in document.segments_between(first_line, last_line):
        is_whole = first_line <= segment.start and segment.stop <= last_line + 1
        kept = _BATCHES.find(analyzer, segment, units) if is_whole else None
        fresh = []
        for batch in _batches(analyzer, segment, first_line, last_line, measure) if kept is None else kept:
            line, column, numbers, *_ = batch
            pieces.append(f"{line - above},{column - left * (line == above)},{numbers}")
            above, left = batch[3:]
            if kept is None or len(pieces) >= _SEGMENTS_PER_PIECE:
                fresh.append(batch)
                yield ",".join(pieces)
                pieces = []
        if is_whole and kept is None:
            _BATCHES.keep(analyzer, segment, fresh, units)
    yield ",".join(pieces)


def _batches(
    analyzer: Analyzer, segment: Segment, first_line: int, last_line: int, measure: Measure
) -> Iterator[_Batch]:
    start = segment.start
    first, last = max(0, first_line - start), min(last_line, segment.stop - 1) - start
    runs = runs_in(segment, analyzer.document.outline(segment), first, last, measure)
    painter = _Painter(analyzer.facts_in(segment))
    while some := list(islice(runs, _RUNS_PER_BATCH)):
        yield painter.paint(some).moved(start)


def _look(colour: Colour, modifiers: int = 0) -> str:
    return f"{colour:d},{modifiers}"


_AS_DEFINED = {
    _look(colour, bits): _look(colour, bits | DECLARATION) for colour in Colour for bits in (0, DIVERGENT)
}
_AS_DIVERGENT = {
    _look(colour, bits): _look(colour, DIVERGENT) for colour in Colour for bits in (0, DIVERGENT)
}


class _Looks(dict[str, str]):
    """The colour and modifiers of a use of each name."""

    def __missing__(self, name: str) -> str:
        return _look(Colour.VARIABLE)


def _looks_in(facts: Facts) -> _Looks:
    function = facts.function
    is_divergent = facts.get(Uniformity).is_divergent if facts.target.is_amdgpu else lambda _: False
    uniform, divergent = _look(Colour.VARIABLE), _look(Colour.VARIABLE, DIVERGENT)
    looks = _Looks(
        {name: divergent if is_divergent(value) else uniform for name, value in function.values.items()}
    )
    # In a statement that does not parse, a block reads as a value.
    looks.update(dict.fromkeys(function.blocks_by_name, _look(Colour.LABEL)))
    for argument in reversed(function.arguments):
        looks[argument.name or ""] = _look(Colour.PARAMETER, DIVERGENT * is_divergent(argument))
    return looks


class _Painter:
    """Fills in the values of a segment's runs, which it takes in source order."""

    def __init__(self, functions: list[Facts]) -> None:
        self._ahead = functions[::-1]
        self._until = (0, 0)
        """Where the function in hand ends, or else where the next one starts."""
        self._late_uses: dict[tuple[int, int], set[str]] = {}
        """For each statement that has any, the uniform values that it uses after a divergent loop."""
        self._looks = _Looks()

    def paint(self, runs: list[PlacedRun]) -> _Batch:
        pieces: list[str] = []
        above = left = 0
        use = self._looks.__getitem__
        for line, column, (row, first_column, numbers, last_row, last_column, defined, used) in runs:
            if defined or used:
                if line >= self._until[0] and (line, column) >= self._until:
                    self._move_to((line, column))
                    use = self._looks.__getitem__
                if self._late_uses and (late := self._late_uses.get((line, column))):
                    uses = [_AS_DIVERGENT[use(name)] if name in late else use(name) for name in used]
                    numbers %= (*[_AS_DEFINED[use(name)] for name in defined], *uses)
                elif len(defined) == 1:
                    numbers %= (_AS_DEFINED[use(defined[0])], *map(use, used))
                else:
                    numbers %= (*[_AS_DEFINED[use(name)] for name in defined], *map(use, used))
            if pieces:
                down = line + row - above
                numbers = f"{down},{first_column if down else first_column - left},{numbers}"
            pieces.append(numbers)
            above, left = line + last_row, last_column
        line, _, first = runs[0]
        return _Batch(line + first.first_row, first.first_column, ",".join(pieces), above, left)

    def _move_to(self, position: tuple[int, int]) -> None:
        ahead = self._ahead
        while ahead and ahead[-1].function.span[2:] <= position:
            ahead.pop()
        start = ahead[-1].function.header_site.position if ahead else (sys.maxsize, 0)
        facts = ahead[-1] if start <= position else None
        self._until = facts.function.span[2:] if facts else start
        self._looks = facts.get(_looks_in) if facts else _Looks()
        self._late_uses = {}
        for use in facts.get(Uniformity).temporal_uses if facts and facts.target.is_amdgpu else ():
            self._late_uses.setdefault(use.user.site.position, set()).add(use.value.name or "")
