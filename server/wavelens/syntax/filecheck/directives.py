"""Finds a line's directive as FileCheck does: the first prefix, anywhere, that a colon follows."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from wavelens.syntax.filecheck.patterns import Variable, blocks_in

SUFFIXES = ("NEXT", "SAME", "LABEL", "DAG", "NOT", "EMPTY")
SUFFIX = rf"{'|'.join(SUFFIXES)}|COUNT-[0-9]+"
MODIFIER = r"\{\s*LITERAL\s*\}"


class Directive(NamedTuple):
    """Offsets are columns, so equal lines share one."""

    prefix: str
    suffix: str
    """Such as `NEXT`, or empty."""
    start: int
    pattern_start: int
    pattern: str
    variables: tuple[Variable, ...]

    @property
    def is_label(self) -> bool:
        return self.suffix == "LABEL"


class DirectiveReader:
    def __init__(self, prefixes: Iterable[str], comment_prefixes: Iterable[str]) -> None:
        self.prefixes = frozenset(prefixes)
        self.comment_prefixes = frozenset(comment_prefixes) - self.prefixes
        longest_first = sorted(self.prefixes | self.comment_prefixes, key=len, reverse=True)
        self._find = re.compile(
            rf"(?<![\w-])({'|'.join(longest_first)})(?:-({SUFFIX}))?({MODIFIER})?:[ \t]*", re.ASCII
        ).search

    def is_commented_out(self, line: str) -> bool:
        found = self._find(line)
        return found is not None and found[1] in self.comment_prefixes

    def read(self, line: str) -> Directive | None:
        found = self._find(line) if ":" in line else None
        if found is None or found[1] not in self.prefixes:
            return None
        start, end = found.end(), len(line.rstrip())
        blocks = blocks_in(line, start, end) if "[[" in line and not found[3] else ()
        variables = tuple(variable for block in blocks for variable in block.variables)
        return Directive(found[1], found[2] or "", found.start(), start, line[start:end], variables)
