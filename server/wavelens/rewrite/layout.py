"""Edits that add or remove whole statements and leave the lines around them as they were."""

from wavelens.ir.document import Document
from wavelens.syntax.segment import Segment
from wavelens.text.buffer import without_end
from wavelens.text.span import SegmentEdit, SegmentSpan


class Layout:
    """Each method takes the span of a statement in the segment whose lines are given."""

    def __init__(self, lines: list[str], line_end: str) -> None:
        self._lines = lines
        self._line_end = line_end

    def insert_before(self, span: SegmentSpan, texts: list[str], indent: bool = True) -> SegmentEdit:
        lead = self._lead(span)
        if lead is None:
            return insertion(span.line, span.column, "".join(f"{text} " for text in texts))
        new_lines = "".join(f"{lead * indent}{text}{self._end_of(span.line)}" for text in texts)
        return insertion(span.line, 0, new_lines)

    def insert_after(self, span: SegmentSpan, texts: list[str]) -> SegmentEdit:
        column = len(without_end(self._lines[span.end_line]))
        if self._rest(span).lstrip()[:1] not in ("", ";"):
            column = span.end_column
        line_end = self._end_of(span.end_line)
        return insertion(span.end_line, column, "".join(line_end + text for text in texts))

    def remove(self, span: SegmentSpan) -> SegmentEdit:
        """A comment beside the statement stays."""
        rest = self._rest(span)
        if self._lead(span) is not None and not rest.strip():
            return SegmentEdit(SegmentSpan(span.line, 0, span.end_line + 1, 0), "")
        blanks = len(rest) - len(rest.lstrip(" \t"))
        return SegmentEdit(SegmentSpan(*span[:3], span.end_column + blanks), "")

    def _lead(self, span: SegmentSpan) -> str | None:
        """The indentation, if nothing else precedes the span on its line."""
        line = self._lines[span.line]
        return line[: span.column] if len(line) - len(line.lstrip()) >= span.column else None

    def _rest(self, span: SegmentSpan) -> str:
        return self._lines[span.end_line][span.end_column :]

    def _end_of(self, number: int) -> str:
        line = self._lines[number]
        return line[len(without_end(line)) :] or self._line_end


def layout_of(document: Document, segment: Segment) -> Layout:
    return Layout(segment.lines, document.buffer.line_end(segment.start))


def insertion(line: int, column: int, text: str) -> SegmentEdit:
    return SegmentEdit(SegmentSpan(line, column, line, column), text)
