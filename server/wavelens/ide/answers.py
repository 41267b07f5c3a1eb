"""Keeps each feature's answer for a segment, so that a keystroke redoes only what it outdates.

An answer lives in the segment's scope, which the analyzer drops whenever the segment must be analysed again.
"""

from collections.abc import Hashable, Iterable
from typing import Generic, Protocol, Self, TypeVar

from wavelens.engine.analyzer import Analyzer
from wavelens.syntax.segment import Segment


class Movable(Protocol):
    def moved(self, lines: int) -> Self:
        """The same, that many lines further down."""


_Item = TypeVar("_Item", bound=Movable)


class Answers(Generic[_Item]):
    """One feature's answers. Their items have places in the file, and follow the segment when it moves."""

    def find(
        self, analyzer: Analyzer, segment: Segment, options: Hashable = None
    ) -> tuple[_Item, ...] | None:
        """The very same tuple each time, until the segment moves."""
        known = analyzer.scope_of(segment).answers.get(self)
        if known is None or known[0] != options:
            return None
        _, start, items = known
        if start == segment.start or not items:
            return items
        return self.keep(analyzer, segment, [each.moved(segment.start - start) for each in items], options)

    def keep(
        self, analyzer: Analyzer, segment: Segment, items: Iterable[_Item], options: Hashable = None
    ) -> tuple[_Item, ...]:
        """`options` is whatever else they depend on."""
        kept = tuple(items)
        analyzer.scope_of(segment).answers[self] = options, segment.start, kept
        return kept
