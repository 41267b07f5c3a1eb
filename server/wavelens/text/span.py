"""Stretches of text, and replacements for them.

What is cached about a segment counts its lines from the segment's start, so that it survives edits above.
Those spans and edits have types of their own, and `shifted` is the one way from them to a place in the file.
"""

from typing import NamedTuple, Self


class _Stretch(NamedTuple):
    """From one position up to another. Lines and columns count from 0, columns in code points."""

    line: int
    column: int
    end_line: int
    end_column: int

    def through(self, last: Self) -> Self:
        return type(self)(self.line, self.column, last.end_line, last.end_column)

    def touches(self, line: int, column: int) -> bool:
        """Whether a cursor there is in the span or at either end of it."""
        return self[:2] <= (line, column) <= self[2:]

    def meets(self, other: Self) -> bool:
        return self[:2] <= other[2:] and other[:2] <= self[2:]


class Span(_Stretch):
    """Its lines count from the start of the file."""

    __slots__ = ()

    def relative_to(self, segment_start: int) -> "SegmentSpan":
        return SegmentSpan(
            self.line - segment_start, self.column, self.end_line - segment_start, self.end_column
        )


class SegmentSpan(_Stretch):
    """Its lines count from the start of a segment."""

    __slots__ = ()

    def shifted(self, segment_start: int) -> Span:
        return Span(self.line + segment_start, self.column, self.end_line + segment_start, self.end_column)


class Edit(NamedTuple):
    span: Span
    text: str


class SegmentEdit(NamedTuple):
    span: SegmentSpan
    text: str

    def shifted(self, segment_start: int) -> Edit:
        return Edit(self.span.shifted(segment_start), self.text)
