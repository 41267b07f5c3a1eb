"""A document that the editor has open, and its positions in the editor's encoding."""

import asyncio
import time
from collections.abc import Callable, Generator, Iterable
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from wavelens.engine.analyzer import Analyzer
from wavelens.engine.garbage import collector
from wavelens.text.span import Edit, Span

_T = TypeVar("_T")
_SLICE_SECONDS = 0.004
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class OpenFile:
    def __init__(self, uri: str, version: int, analyzer: Analyzer, encoding: str) -> None:
        self.uri = uri
        self.version = version
        self.analyzer = analyzer
        self.generation = 0
        """Goes up whenever results are outdated: by an edit, by settings, or by closing."""
        self.chosen_mcpu: str | None = None
        self.chosen_wave_size: int | None = None
        self._codec, self._unit_bytes = _CODECS[encoding]

    def cursor(self, position: lsp.Position) -> tuple[int, int]:
        """The line and the column in code points, moved into the text if they lie beyond it."""
        buffer = self.analyzer.document.buffer
        line, column = buffer.line(position.line), position.character
        if not line.isascii():
            before = line.encode(self._codec, "replace")[: column * self._unit_bytes]
            column = len(before.decode(self._codec, "ignore"))
        return buffer.clamp(Span(position.line, column, position.line, column))[:2]

    def span(self, range: lsp.Range) -> Span:
        return Span(*self.cursor(range.start), *self.cursor(range.end))

    def character(self, line: int, column: int) -> int:
        """A column in the editor's units."""
        lines = self.analyzer.document.buffer.lines
        if line >= len(lines) or lines[line].isascii():
            return column
        return len(lines[line][:column].encode(self._codec, "replace")) // self._unit_bytes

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

    def location(self, span: Span) -> lsp.Location:
        return lsp.Location(self.uri, self.range(span))

    def text_edits(self, edits: Iterable[Edit]) -> list[lsp.TextEdit]:
        return [lsp.TextEdit(self.range(span), text) for span, text in edits]

    async def run(self, steps: Generator[Any, None, _T], between: Callable[[], None] | None = None) -> _T:
        """Runs a generator in short slices, serving other messages between them, and gives its return value.

        Raises the protocol's ContentModified error if the text or the settings change meanwhile.
        """
        generation = self.generation
        while generation == self.generation:
            deadline = time.monotonic() + _SLICE_SECONDS
            try:
                while time.monotonic() < deadline:
                    next(steps)
            except StopIteration as finished:
                value: _T = finished.value
                return value
            collector.tidy_if_overdue()
            if between:
                between()
            # A message takes two turns of the loop to get from the reader thread to its handler.
            for _ in range(3):
                await asyncio.sleep(0)
        raise JsonRpcException("the document changed", code=lsp.LSPErrorCodes.ContentModified)
