"""Stretches of text, and replacements for them."""

from typing import NamedTuple


class Span(NamedTuple):
    """From one position up to another. Lines and columns count from 0, columns in code points."""

    line: int
    column: int
    end_line: int
    end_column: int

    def shifted(self, lines: int) -> "Span":
        return Span(self.line + lines, self.column, self.end_line + lines, self.end_column)

    def relative_to(self, segment_start: int) -> "SegmentSpan":
        return SegmentSpan(
            self.line - segment_start, self.column, self.end_line - segment_start, self.end_column
        )

    def through(self, last: "Span") -> "Span":
        return Span(self.line, self.column, last.end_line, last.end_column)

    def touches(self, line: int, column: int) -> bool:
        """Whether a cursor there is in the span or at either end of it."""
        return self[:2] <= (line, column) <= self[2:]

    def meets(self, other: "Span") -> bool:
        return self[:2] <= other[2:] and other[:2] <= self[2:]


class Edit(NamedTuple):
    span: Span
    text: str

    def shifted(self, lines: int) -> "Edit":
        return Edit(self.span.shifted(lines), self.text)


SegmentSpan = Span
"""A span whose lines count from the start of a segment."""

SegmentEdit = Edit
