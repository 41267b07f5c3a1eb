"""Colours a statement without lexing it, from another statement of its shape.

Two such statements have the same tokens, and only those that hold a hole differ in length. So each number
of a run is a constant, plus the length of at most one hole.
"""

from bisect import bisect_right
from typing import NamedTuple

from wavelens.syntax.colouring import DECLARATION, colour_statement
from wavelens.syntax.names import canonical
from wavelens.syntax.shape_cache import ShapeCache
from wavelens.syntax.statement import Statement
from wavelens.syntax.token_runs import Run


class _Recipe(NamedTuple):
    first_column: int
    template: str
    """A run's template, with `%d` for each number that depends on a hole."""
    numbers: list[tuple[int, int]]
    """For each of those, a constant and the hole whose length is added to it."""
    last_token_from_end: tuple[int, int | None]
    """The same for how far before the end of the text the last token starts."""
    defined: list[int]
    used: list[int]
    """The holes that have the names of the values."""


def run_by_shape(statement: Statement) -> Run | None:
    """For ASCII text at the start of a line. None if the statement has to be lexed."""
    [recipe] = _RECIPES.answers([statement]) if _is_plain(statement) else [None]
    if recipe is None:
        return None
    holes = statement.holes
    template = recipe.template % tuple([base + len(holes[hole]) for base, hole in recipe.numbers])
    base, hole = recipe.last_token_from_end
    last_column = len(statement.text) - base - (0 if hole is None else len(holes[hole]))
    defined = tuple([canonical(holes[each]) for each in recipe.defined])
    used = tuple([canonical(holes[each]) for each in recipe.used])
    return Run(0, recipe.first_column, template, 0, last_column, defined, used)


def _is_plain(statement: Statement) -> bool:
    """On one line, and with no comment, whose colours depend on what it says."""
    text = statement.text.rstrip("\r\n")
    return not (statement.problem or ";" in text or "/*" in text or "\n" in text or "\r" in text)


def _recipe_of(statement: Statement) -> _Recipe | None:
    """None unless each hole lies in a token of its own."""
    [tokens], values = colour_statement(statement)
    starts, holes = [token[0] for token in tokens], statement.holes
    hole_in: dict[int, int] = {}
    for hole, end in enumerate(map(statement.offset, statement.shape.hole_ends)):
        place = bisect_right(starts, end - len(holes[hole])) - 1
        if place < 0 or place in hole_in or end > starts[place] + tokens[place][1]:
            return None
        hole_in[place] = hole
    value_places = [place for _, place, _ in values]
    if not tokens or not hole_in.keys() >= set(value_places):
        return None
    numbers: list[tuple[int, int]] = []

    def spelled(number: int, place: int) -> str:
        if place not in hole_in:
            return str(number)
        numbers.append((number - len(holes[hole_in[place]]), hole_in[place]))
        return "%d"

    pieces, open_places = [], set(value_places)
    for place, (column, length, colour, modifiers) in enumerate(tokens):
        pieces += ["0", spelled(column - starts[place - 1], place - 1)] if place else []
        pieces += (spelled(length, place), "%%s" if place in open_places else f"{colour:d},{modifiers}")
    last_hole = hole_in.get(len(tokens) - 1)
    from_end = len(statement.text) - starts[-1] - (0 if last_hole is None else len(holes[last_hole]))
    defined = [hole_in[place] for place in value_places if tokens[place][3] & DECLARATION]
    used = [hole_in[place] for place in value_places if not tokens[place][3] & DECLARATION]
    return _Recipe(starts[0], ",".join(pieces), numbers, (from_end, last_hole), defined, used)


_RECIPES = ShapeCache(_recipe_of)
