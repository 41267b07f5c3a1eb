"""Consecutive coloured tokens, kept in the form in which editors take them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

Token = tuple[int, int, int, int]
"""Its column, its length, its `Colour`, and a bit for each of its `MODIFIERS`."""

Measure = Callable[[str], int]
"""The length of a text in the units in which the editor counts columns."""


class Run(NamedTuple):
    """Rows count from the line on which the statement or comment starts.

    Editors take five numbers for each token: how many lines and columns it lies after the one before, its
    length, its colour and its modifiers. `template` has these numbers, less the first two, which depend on
    the run above. The last two of each local value are left open, since only an analysis knows them:

        %y = freeze i32 %x   gives   "2,%s,0,5,6,0,0,0,7,3,1,0,0,4,2,%s", defined ("y",) and used ("x",)
    """

    first_row: int
    first_column: int
    template: str
    last_row: int
    last_column: int
    """Where the last token starts."""
    defined: tuple[str, ...]
    used: tuple[str, ...]


def run_of(
    rows: Sequence[Sequence[Token]], defined: dict[tuple[int, int], str], used: dict[tuple[int, int], str]
) -> Run:
    """There must be a token. The names of values go by their row and their place in it."""
    pieces: list[str] = []
    first = last = next((row, tokens[0][0]) for row, tokens in enumerate(rows) if tokens)
    for row, tokens in enumerate(rows):
        for place, (column, length, colour, modifiers) in enumerate(tokens):
            step = f"{row - last[0]},{column - last[1] * (row == last[0])}," if pieces else ""
            is_open = (row, place) in defined or (row, place) in used
            pieces.append(f"{step}{length},%s" if is_open else f"{step}{length},{colour:d},{modifiers}")
            last = row, column
    return Run(*first, ",".join(pieces), *last, tuple(defined.values()), tuple(used.values()))


def in_units(line: str, tokens: Sequence[Token], measure: Measure) -> list[Token]:
    """From code points."""
    converted: list[Token] = []
    end = end_in_units = 0
    for column, length, colour, modifiers in tokens:
        start = end_in_units + measure(line[end:column])
        end = column + length
        end_in_units = start + measure(line[column:end])
        converted.append((start, end_in_units - start, colour, modifiers))
    return converted
