"""Parses statements, running lark once per shape and filling in the holes for the rest.

A regular expression cuts out whatever can vary without changing how a statement parses. These two lines

    %a = add i32 %x, 1, !dbg !7
    %sum = add i32 %left, 250, !dbg !31

both leave `%_ = add i32 %_, _, !dbg !_`, which is their shape, and have the holes `a x 1 7` and
`sum left 250 31`. lark parses only the first. The second reuses its nodes, whose offsets a `Statement`
corrects by the difference in length of the holes before them.

A hole inside a type or an index does change the parse: `<4 x i32>` and `<8 x i32>` are different types. Such
holes are pinned, and the shapes that differ only in them form a family.
"""

import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate
from operator import itemgetter

from wavelens.syntax import grammar
from wavelens.syntax.literals import ELIDED, LONG_STRING, without_long_strings
from wavelens.syntax.names import NAME
from wavelens.syntax.nodes import StatementNode
from wavelens.syntax.statement import Shape, Statement

# A lead character, then the part of a token that may vary without changing how the statement parses.
# Each alternative mirrors a terminal of the grammar. The test between the two dismisses most blanks at once.
_HOLE = re.compile(
    rf"""([%@$!#;"/ \n]) (?! (?<=[ ]) [^-0-9f] ) (
        (?<=[%@]) {NAME}
      | (?<=[ ]) (?: -?[0-9]++(?:\.[0-9]*+(?:e[-+][0-9]++)?+)?+ | (?:f0x|0x[HR]?)[0-9A-F]++ )(?![-\w.$:])
      | (?<=[!#]) [0-9]++
      | (?<=;) [^\r\n]*+
      | (?<=") [^"]*+"
      | (?<=\n) [-a-zA-Z$._0-9]++(?=:)
      | (?<=\$) (?<![-\w.$]\$) {NAME}(?!:)
      | (?<=/) \*[\s\S]*?(?=\*/|\Z)
    )""",
    re.VERBOSE,
)
_MAX_SHAPES = 20_000


class _Family:
    """Shapes with the same text around their holes, told apart by holes inside types and indices."""

    __slots__ = ("pick", "shapes")

    def __init__(self, pinned: list[int]) -> None:
        self.pick: Callable[[list[str]], object] = itemgetter(*pinned)
        self.shapes: dict[object, Shape] = {}


class Parser:
    """Holds the shapes seen so far, and counts its work."""

    def __init__(self) -> None:
        self._shapes: dict[str, Shape | _Family] = {}
        self.statements_parsed = 0
        self.shapes_parsed = 0

    def parse(self, text: str, column: int = 0) -> Statement | None:
        """None unless `text` is exactly one valid statement. `column` is where it starts on its line."""
        if len(text) > LONG_STRING and (statement := self._parse_elided(text, column)):
            return statement
        self.statements_parsed += 1
        parts = _HOLE.split("\n" + text)
        holes = parts[2::3]
        del parts[2::3]
        key = "\udfff".join(parts)
        shape = self._shapes.get(key)
        if isinstance(shape, _Family):
            shape = shape.shapes.get(shape.pick(holes))
        if shape is None:
            shape = self._learn(text, key, parts, holes)
        return Statement(text, shape, holes, column) if shape else None

    def _parse_elided(self, text: str, column: int) -> Statement | None:
        short, places = without_long_strings(text)
        parsed = self.parse(short, column) if places else None
        if parsed is None or parsed.holes.count(ELIDED) != len(places):
            return None
        strings = (text[place] for place in places)
        holes = [next(strings) if hole == ELIDED else hole for hole in parsed.holes]
        return Statement(text, parsed.shape, holes, column)

    def _learn(self, text: str, key: str, around: list[str], holes: list[str]) -> Shape | None:
        self.shapes_parsed += 1
        node = grammar.parse(text)
        if not isinstance(node, StatementNode):
            return None
        if self.shapes_parsed % _MAX_SHAPES == 0:
            self._shapes.clear()
        steps = (len(before) + 1 + len(hole) for before, hole in zip(around[::2], holes, strict=False))
        hole_ends = list(accumulate(steps, initial=-1))[1:]
        shape = Shape(node, holes, hole_ends)
        pinned = {
            hole
            for part in node.fixed
            for hole in range(bisect_right(hole_ends, part.start), bisect_right(hole_ends, part.end))
        }
        if pinned:
            family = self._shapes.setdefault(key, _Family(sorted(pinned)))
            assert isinstance(family, _Family)
            family.shapes[family.pick(holes)] = shape
        else:
            self._shapes[key] = shape
        return shape
