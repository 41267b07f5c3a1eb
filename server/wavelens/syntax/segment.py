"""Segments: the units in which a document is parsed, cached and invalidated.

A segment runs from one line that starts a top-level entity to the next, so it is mostly one function
or one definition with the comments below it. Finding segments takes no parsing; a segment's
statements are parsed when first asked for.
"""

import re
from collections.abc import Iterator, Sequence

from wavelens.syntax.demangled import demangled_keys
from wavelens.syntax.literals import LONG_STRING, without_long_strings
from wavelens.syntax.names import LACKS_EQUALS, NAME, canonical
from wavelens.syntax.outline import Outline
from wavelens.syntax.parser import Parser
from wavelens.syntax.sections import MARKER, MARKER_LEADS, MODULE_ID, Section, is_marker, read_marker
from wavelens.syntax.splitter import end_of_block_comment, split, split_again
from wavelens.syntax.statement import Statement
from wavelens.text.buffer import LineChange

USE_LIST_ORDER = "uselistorder"
"""The key of a segment that may fix the order of a global's uses."""

_ENTITY = re.compile(rf"(?:define|declare|attributes)\s|[@!$^]{NAME}\s*=|%{NAME}\s*=\s*type\b")
_BOUNDARY = re.compile(f"{_ENTITY.pattern}|{MODULE_ID}")
_END_OF_LOG = re.compile(f"{_BOUNDARY.pattern}|target (?:triple|datalayout)|source_filename")
_LEADS = frozenset("da@!$^%;") | MARKER_LEADS
_ASSIGNED = re.compile(rf"([@$#]{NAME}|![-a-zA-Z$._0-9\\]++)(?=\s*=)|(%{NAME})(?=\s*=\s*type)")
_UNASSIGNED = re.compile(rf"\n([@!]{NAME}|%{NAME}(?=[ \t]++type)){LACKS_EQUALS}")
_FUNCTION = re.compile(rf"de(?:fine|clare)(?=[^@]{{0,4000}}+(@{NAME}))")
_TARGET = re.compile(r"target\s+(triple|datalayout)")
# A brace may end the function, and a line that starts with `=` may finish a definition on the line above.
_NOTABLE = re.compile(r"}|RUN:|XFAIL:|wavelens:|^\s*[=@]", re.MULTILINE)
_DIRECTIVE = re.compile(r"\s*(?:;+|//|#)\s*(?:RUN|XFAIL|wavelens):")


class Segment:
    __slots__ = (
        "_has_block_comment",
        "_outline",
        "directives",
        "keys",
        "lines",
        "mentions_wavelens",
        "opens",
        "start",
    )

    def __init__(
        self, start: int, lines: list[str], opens: Section | None = None, like: "Segment | None" = None
    ) -> None:
        """`like` is an earlier version in which a scan would find the same."""
        self.start = start
        """Its first line in the document: the only thing about it that changes."""
        self.lines = lines
        self.opens = opens
        self._outline: Outline | None = None
        self._has_block_comment = False
        self.keys: Sequence[str] = ()
        """At least the key of everything that it defines."""
        self.directives: Sequence[str] = ()
        """Its `RUN:`, `XFAIL:` and `wavelens:` comment lines."""
        self.mentions_wavelens = False
        """Whether any line may have a `wavelens:` comment."""
        if like:
            self.keys, self.directives = like.keys, like.directives
            self.mentions_wavelens = like.mentions_wavelens
        elif opens is None:
            self._scan()

    @property
    def stop(self) -> int:
        return self.start + len(self.lines)

    @property
    def names_module(self) -> bool:
        return self.lines[0].startswith(MODULE_ID)

    @property
    def parsed(self) -> Outline | None:
        return self._outline

    def outline(self, parser: Parser, known: dict[str, Statement]) -> Outline:
        if self._outline is None:
            self._outline = Outline([] if self.opens else split(self.lines, parser, known))
        return self._outline

    def edited_within(self, lines: list[str], change: LineChange, parser: Parser) -> "Segment | None":
        """The segment after a change to the document's lines, if that cannot have moved its boundaries.

        This is the usual keystroke, and it spares a long function from being read line by line.
        """
        new_lines = lines[change.start : change.new_stop]
        if self._outline is None or self.opens or self._has_block_comment:
            return None
        if change.start <= self.start or change.old_stop > self.stop:
            return None
        if any("/*" in line or _BOUNDARY.match(line) or MARKER.match(line) for line in new_lines):
            return None
        within = LineChange(*(line - self.start for line in change))
        touched = "".join((*self.lines[within.start : within.old_stop], *new_lines))
        is_plain = len(touched) <= LONG_STRING and not (_NOTABLE.search(touched) or _keys_in(touched))
        edited_lines = lines[self.start : self.stop + change.new_stop - change.old_stop]
        edited = Segment(self.start, edited_lines, like=self if is_plain else None)
        edited._outline = self._outline.after(
            split_again(self._outline.statements, edited.lines, within, parser)
        )
        return edited

    def _scan(self) -> None:
        first = self.lines[0]
        has_long_line = max(map(len, self.lines)) > LONG_STRING
        text = "".join(
            [without_long_strings(line)[0] for line in self.lines] if has_long_line else self.lines
        )
        self._has_block_comment = "/*" in text
        self.mentions_wavelens = "wavelens:" in text
        if self.mentions_wavelens or "RUN:" in text or "XFAIL:" in text:
            self.directives = [line for line in self.lines if _DIRECTIVE.match(line)]
        if first.startswith("define") and text.startswith(first) and first.rstrip().endswith("{"):
            closing = text.find("}", len(first))
            text = first + (text[closing:] if closing > 0 else "")
        self.keys = _keys_in(text)


def _keys_in(text: str) -> tuple[str, ...]:
    # Patterns that start with a fixed character are found many times faster than one that joins them.
    written = _FUNCTION.findall(text) + _TARGET.findall(text) + _UNASSIGNED.findall(f"\n{text}")
    if "=" in text:
        written += map("".join, _ASSIGNED.findall(text))
    keys = [key[0] + canonical(key[1:]) for key in written]
    if USE_LIST_ORDER in text:
        keys.append(USE_LIST_ORDER)
    if "(" in text and ("@" in text or "$" in text):
        keys += demangled_keys(text)
    return tuple(dict.fromkeys(keys))


def read_segments(lines: list[str], start: int) -> Iterator[tuple[int, int, Section | None]]:
    """The start, stop and section of each segment, from a line where one starts to the end."""
    count = len(lines)
    while start < count:
        opens, stop = read_marker(lines, start) or (None, start)
        if opens is None:
            stop = _next_boundary(lines, start)
        elif opens in (Section.FOREIGN, Section.DIFF, Section.LOG):
            while stop < count and not is_marker(lines[stop]):
                if opens is Section.LOG and _END_OF_LOG.match(lines[stop]):
                    break
                stop += 1
        yield start, stop, opens
        start = stop


def _next_boundary(lines: list[str], start: int) -> int:
    resume = start
    for number in range(start, len(lines)):
        line = lines[number]
        may_start = line[:1] in _LEADS and number >= resume and number > start
        if may_start and (_BOUNDARY.match(line) or MARKER.match(line)):
            return number
        if "/*" in line and number >= resume:
            resume = end_of_block_comment(lines, number)
    return len(lines)
