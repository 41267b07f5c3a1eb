"""A statement: a shared shape, and the names and numbers that fill its holes."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

from wavelens.syntax.names import canonical, number_in
from wavelens.syntax.nodes import Form, Kind, Mention, Node, Role, StatementNode
from wavelens.syntax.token_runs import Run
from wavelens.text.span import SegmentSpan

TERMINATORS = frozenset(
    {"ret", "br", "switch", "indirectbr", "invoke", "callbr", "resume", "unreachable"}
    | {"catchswitch", "catchret", "cleanupret"}
)
_LINE_END = re.compile(r"\r\n?|\n")
_SIGILS = {Role.GLOBAL: "@", Role.ATTRIBUTE_GROUP: "#", Role.METADATA: "!", Role.COMDAT: "$"}
_MODULE_ROLES = (*_SIGILS, Role.TYPE)
CALLEE = "call @"
"""Stands in for the sigil of a function that is called."""

Picker = Callable[[list[str]], Sequence[str]]


class SyntaxProblem(NamedTuple):
    """Offsets are into the statement's text."""

    start: int
    end: int
    message: str


class Shape:
    """What all statements share that differ only in names, numbers, strings and comments."""

    __slots__ = (
        "callee_hole",
        "debug_mentions",
        "global_holes",
        "group_holes",
        "hole_ends",
        "hole_totals",
        "is_call",
        "is_terminator",
        "kind",
        "module_holes",
        "module_mentions",
        "name_hole",
        "node",
        "opcode",
        "parameter_holes",
        "pick_blocks",
        "pick_reads",
        "read_types",
        "type",
        "words",
    )

    def __init__(self, node: StatementNode, holes: list[str], hole_ends: list[int]) -> None:
        self.node = node
        self.kind = node.kind
        self.opcode = node.opcode
        self.type = node.type
        self.is_call = node.callee is not None
        self.is_terminator = node.opcode in TERMINATORS
        self.words = tuple(attribute.word for attribute in node.leading)
        self.hole_ends = hole_ends
        self.hole_totals = [0, *accumulate(map(len, holes))]
        for mention in node.mentions:
            mention.hole = bisect_left(hole_ends, mention.end)
        has_name_hole = node.name and node.kind is not Kind.LABEL and node.kind is not Kind.METADATA
        self.name_hole = bisect_left(hole_ends, node.name.end) if node.name and has_name_hole else -1
        self.parameter_holes = [
            bisect_left(hole_ends, each.name.end) if each.name else -1 for each in node.parameters
        ]
        self.group_holes = {
            each.start: each.hole for each in node.mentions if each.role is Role.ATTRIBUTE_GROUP
        }
        """For each attribute group that it names, by the offset of the `#`."""
        callee = node.callee
        self.callee_hole = (
            callee.mention.hole if callee and callee.mention and callee.form is Form.GLOBAL else -1
        )
        reads = [mention for mention in node.mentions if mention.role is Role.VALUE]
        self.read_types = tuple(mention.type for mention in reads)
        self.pick_reads = _picker(reads)
        self.pick_blocks = _picker([mention for mention in node.mentions if mention.role is Role.BLOCK])
        self.module_mentions = tuple(mention for mention in node.mentions if mention.role in _MODULE_ROLES)
        self.module_holes = tuple(
            (CALLEE if each.hole == self.callee_hole else _SIGILS.get(each.role, "%"), each.hole)
            for each in self.module_mentions
        )
        self.global_holes = tuple(hole for sigil, hole in self.module_holes if sigil == "@")
        """Of the globals that it names, other than as a callee."""
        self.debug_mentions = tuple(each for each in node.mentions if each.role is Role.DEBUG_VALUE)


def _picker(mentions: list[Mention]) -> Picker:
    if len(mentions) > 1:
        return itemgetter(*(mention.hole for mention in mentions))
    return itemgetter(slice(mentions[0].hole, mentions[0].hole + 1)) if mentions else _nothing


def _nothing(_: list[str]) -> Sequence[str]:
    return ()


class Statement:
    """Shared by equal lines, and immutable but for its caches.

    Its text may include indentation, a comment and a line end.
    """

    __slots__ = (
        "_line_starts",
        "_totals",
        "callee_name",
        "colours",
        "column",
        "has_no_slip",
        "has_sound_types",
        "holes",
        "name",
        "node",
        "number",
        "problem",
        "reads",
        "shape",
        "text",
    )

    name: str | None
    """What it defines, in canonical spelling and without the sigil."""
    reads: Sequence[str]
    """The local values that it uses, in source order. `shape.read_types` has the type of each use."""

    def __init__(self, text: str, shape: Shape, holes: list[str], column: int = 0) -> None:
        self.text = text
        self.shape = shape
        self.node = shape.node
        self.holes = holes
        self.column = column
        self.problem: SyntaxProblem | None = None
        self.colours: Run | None = None
        """Its semantic tokens, kept from the first request for them."""
        self.has_no_slip = False
        """Set once `ir.slips` has found it sound in any module, so that an edit nearby skips it."""
        self.has_sound_types = False
        """The same for `ir.typecheck`."""
        self._totals: list[int] | None = None
        self._line_starts: list[int] | None = None
        self.reads = shape.pick_reads(holes)
        if shape.name_hole >= 0:
            name = holes[shape.name_hole]
            self.name = name if name[0] not in '"0' else canonical(name)
        elif shape.node.name is None:
            self.name = None
        else:
            self.name = canonical(self.slice(shape.node.name).removeprefix("!"))
        self.callee_name = None if shape.callee_hole < 0 else canonical(holes[shape.callee_hole])
        self.number = number_in(self.name) if self.name else -1
        if '"' in text:
            self.reads = [canonical(name) for name in self.reads]

    @property
    def blocks(self) -> Sequence[str]:
        """The blocks that it names, in source order."""
        return [canonical(name) for name in self.shape.pick_blocks(self.holes)]

    @property
    def key(self) -> str | None:
        """What a top-level statement defines, as a module looks it up: `@f`, `%T`, `#0`, `!7`, `triple`."""
        node = self.shape.node
        if node.kind is Kind.TARGET:
            return node.opcode
        return f"{self.text[self.offset(node.name.start)]}{self.name}" if node.name else None

    def name_of(self, mention: Mention) -> str:
        return canonical(self.holes[mention.hole])

    def key_of(self, mention: Mention) -> str:
        """The name with its sigil."""
        return _SIGILS.get(mention.role, "%") + canonical(self.holes[mention.hole])

    def offset(self, shape_offset: int) -> int:
        """Where an offset of the shape falls in this text."""
        if self._totals is None:
            self._totals = [0, *accumulate(map(len, self.holes))]
        passed = bisect_right(self.shape.hole_ends, shape_offset)
        return shape_offset + self._totals[passed] - self.shape.hole_totals[passed]

    def offsets(self, node: Node) -> tuple[int, int]:
        return self.offset(node.start), self.offset(node.end)

    def slice(self, node: Node) -> str:
        return self.text[self.offset(node.start) : self.offset(node.end)]

    def span(self, node: Node, line: int) -> SegmentSpan:
        """Where a node is, given the line on which the statement starts."""
        return self.span_between(*self.offsets(node), line)

    def span_between(self, start: int, end: int, line: int) -> SegmentSpan:
        return SegmentSpan(*self._position(start, line), *self._position(end, line))

    def _position(self, offset: int, line: int) -> tuple[int, int]:
        if self._line_starts is None:
            self._line_starts = [match.end() for match in _LINE_END.finditer(self.text)]
        below = bisect_right(self._line_starts, offset)
        return (
            (line + below, offset - self._line_starts[below - 1]) if below else (line, self.column + offset)
        )
