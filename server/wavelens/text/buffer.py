"""A text as a list of lines, edited in place."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from wavelens.text.span import Edit, Span

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n|\Z)")
# Looking for one character is several times faster than looking for either of two.
_LINE_WITHOUT_CR = re.compile(r"[^\n]*+(?:\n|\Z)")


def split_lines(text: str) -> list[str]:
    """Splits at LF, CRLF and CR only, as LSP does. Ends are kept; the last line has none."""
    lines = (_LINE if "\r" in text else _LINE_WITHOUT_CR).findall(text)
    if len(lines) > 1 and not lines[-2].endswith(("\n", "\r")):
        lines.pop()
    return lines


def without_end(line: str) -> str:
    return line.rstrip("\r\n")


class LineChange(NamedTuple):
    """The lines from `start` up to `old_stop` became those from `start` up to `new_stop`."""

    start: int
    old_stop: int
    new_stop: int


class Buffer:
    def __init__(self, text: str) -> None:
        self.lines = split_lines(text)

    @property
    def text(self) -> str:
        return "".join(self.lines)

    def line(self, number: int) -> str:
        """That line without its end; empty if there is no such line."""
        return without_end(self.lines[number]) if 0 <= number < len(self.lines) else ""

    def line_end(self, number: int) -> str:
        """The line end to use for new lines near that one."""
        line = self.lines[max(0, min(number, len(self.lines) - 2))]
        return line[len(without_end(line)) :] or "\n"

    def clamp(self, span: Span) -> Span:
        start, end = sorted((self._clamp(*span[:2]), self._clamp(*span[2:])))
        return Span(*start, *end)

    def slice(self, span: Span) -> str:
        if span.line == span.end_line:
            return self.lines[span.line][span.column : span.end_column]
        first, *middle, last = self.lines[span.line : span.end_line + 1]
        return "".join((first[span.column :], *middle, last[: span.end_column]))

    def apply(self, edit: Edit) -> LineChange:
        lines = self.lines
        start, column, last, end_column = self.clamp(edit.span)
        text = lines[start][:column] + edit.text + lines[last][end_column:]
        if start and text.startswith("\n") and lines[start - 1].endswith("\r"):
            start -= 1  # The two halves of a CRLF have met.
            text = lines[start] + text
        new = split_lines(text)
        if last < len(lines) - 1:
            new.pop()
        lines[start : last + 1] = new
        return LineChange(start, last + 1, start + len(new))

    def edited(self, edits: Iterable[Edit], within: Span | None = None) -> str:
        """The text, or the part `within`, as it would be after edits that do not overlap."""
        within = within or self.clamp(Span(0, 0, len(self.lines), 0))
        pieces: list[str] = []
        position = within[:2]
        for span, text in sorted(edits, key=lambda edit: edit.span):
            if span[:2] < position:
                raise ValueError(f"edits overlap on line {span.line + 1}")
            pieces += (self.slice(Span(*position, *span[:2])), text)
            position = span[2:]
        pieces.append(self.slice(Span(*position, *within[2:])))
        return "".join(pieces)

    def difference(self, text: str) -> Edit | None:
        """The smallest single edit that turns this text into that one."""
        old, new = self.lines, split_lines(text)
        if old == new:
            return None
        shared = min(len(old), len(new)) - 1
        head = next((i for i in range(shared) if old[i] != new[i]), shared)
        tail = next((i for i in range(shared - head) if old[~i] != new[~i]), shared - head)
        before, after = "".join(old[head : len(old) - tail]), "".join(new[head : len(new) - tail])
        return narrowed_edit(head, 0, before, after)

    def _clamp(self, line: int, column: int) -> tuple[int, int]:
        if line >= len(self.lines):
            return len(self.lines) - 1, len(self.lines[-1])
        return line, min(column, len(self.line(line)))


def advance(line: int, column: int, text: str) -> tuple[int, int]:
    """The position reached by writing `text` at a position."""
    if "\n" not in text and "\r" not in text:
        return line, column + len(text)
    lines = split_lines(text)
    return line + len(lines) - 1, len(lines[-1])


def narrowed_edit(line: int, column: int, before: str, after: str) -> Edit:
    """Replaces `before`, which stands at that position, by `after`, leaving their common ends alone."""
    shared = min(len(before), len(after))
    head = next((i for i in range(shared) if before[i] != after[i]), shared)
    if head and before[head - 1] == "\r":
        head -= 1  # No position lies inside a CRLF.
    tail = next((i for i in range(shared - head) if before[~i] != after[~i]), shared - head)
    if tail and before[: len(before) - tail + 1].endswith("\r\n"):
        tail -= 1
    start = advance(line, column, before[:head])
    end = advance(*start, before[head : len(before) - tail])
    return Edit(Span(*start, *end), after[head : len(after) - tail])
