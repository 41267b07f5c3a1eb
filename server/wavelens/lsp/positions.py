"""Converts between the engine's columns, in code points, and those of the editor's position encoding."""

from collections.abc import Iterable
from typing import Any

from lsprotocol import types as lsp

from wavelens.text.buffer import Buffer
from wavelens.text.span import Edit, Span

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    def __init__(self, buffer: Buffer, encoding: str) -> None:
        self.buffer = buffer
        self._codec, self._unit_bytes = _CODECS[encoding]

    def cursor(self, position: lsp.Position) -> tuple[int, int]:
        """The line and the column in code points, moved into the text if they lie beyond it."""
        line, column = self.buffer.line(position.line), position.character
        if not line.isascii():
            before = line.encode(self._codec, "replace")[: column * self._unit_bytes]
            column = len(before.decode(self._codec, "ignore"))
        return self.buffer.clamp(Span(position.line, column, position.line, column))[:2]

    def span(self, range: lsp.Range) -> Span:
        return Span(*self.cursor(range.start), *self.cursor(range.end))

    def length(self, text: str) -> int:
        """In the editor's units. A lone surrogate counts as one."""
        return len(text.encode(self._codec, "replace")) // self._unit_bytes

    def character(self, line: int, column: int) -> int:
        """A column in the editor's units."""
        lines = self.buffer.lines
        return column if line >= len(lines) or lines[line].isascii() else self.length(lines[line][:column])

    def position(self, line: int, column: int) -> lsp.Position:
        return lsp.Position(line, self.character(line, column))

    def range(self, span: Span) -> lsp.Range:
        return lsp.Range(self.position(*span[:2]), self.position(*span[2:]))

    def plain_range(self, span: Span) -> dict[str, Any]:
        """As JSON, for messages with thousands of ranges."""
        return {
            "start": {"line": span.line, "character": self.character(span.line, span.column)},
            "end": {"line": span.end_line, "character": self.character(span.end_line, span.end_column)},
        }

    def text_edits(self, edits: Iterable[Edit]) -> list[lsp.TextEdit]:
        return [lsp.TextEdit(self.range(span), text) for span, text in edits]

    def edit_of(self, change: lsp.TextDocumentContentChangeEvent) -> Edit | None:
        if isinstance(change, lsp.TextDocumentContentChangePartial):
            return Edit(self.buffer.clamp(self.span(change.range)), change.text)
        return self.buffer.difference(change.text)
