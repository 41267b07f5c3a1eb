"""Semantic tokens line by line."""

from collections.abc import Iterator
from typing import NamedTuple

from wavelens.engine.analyzer import Analyzer
from wavelens.ide.semantic_tokens.encoding import encoded_tokens
from wavelens.syntax.token_runs import Token


class Row(NamedTuple):
    line: int
    tokens: list[Token]


def token_rows(analyzer: Analyzer, first_line: int = 0, last_line: int | None = None) -> Iterator[Row]:
    """In source order, both lines included."""
    line = column = 0
    for piece in filter(None, encoded_tokens(analyzer, first_line, last_line)):
        rows: dict[int, list[Token]] = {}
        numbers = map(int, piece.split(","))
        for down, right, length, colour, modifiers in zip(*[numbers] * 5, strict=True):
            line, column = line + down, right if down else column + right
            if first_line <= line and (last_line is None or line <= last_line):
                rows.setdefault(line, []).append((column, length, colour, modifiers))
        yield from map(Row._make, rows.items())
