"""A document that the editor has open, and long work on it."""

import asyncio
from collections.abc import Callable, Generator
from functools import partial
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from wavelens.engine.analyzer import Analyzer
from wavelens.lsp.compiled_code import CompiledCode
from wavelens.lsp.disk import path_of
from wavelens.lsp.held_findings import HeldFindings
from wavelens.lsp.inbox import Inbox
from wavelens.lsp.positions import Positions
from wavelens.lsp.slices import in_slices
from wavelens.lsp.user_run import UserRun
from wavelens.rules.rule import FileNote
from wavelens.text.span import Span

_T = TypeVar("_T")
_BACKLOG_OF_AN_EDIT = 8


class OpenFile(Positions):
    def __init__(self, uri: str, version: int, analyzer: Analyzer, encoding: str, inbox: Inbox) -> None:
        super().__init__(analyzer.document.buffer, encoding)
        self.uri = uri
        self.path = path_of(uri)
        self.version = version
        self.analyzer = analyzer
        self.generation = 0
        """Goes up whenever results are outdated: by an edit, by settings, or by closing."""
        self.analysis: asyncio.Task[None] | None = None
        """The background work that ends in this generation's diagnostics."""
        self.running: asyncio.Task[None] | None = None
        """What follows that: the runs on guessed launches."""
        self.run_findings = HeldFindings()
        self.user_run: UserRun | None = None
        self.compiled = CompiledCode(self.path)
        self.chosen_mcpu: str | None = None
        self.chosen_wave_size: int | None = None
        self.test_failures: dict[int, list[FileNote]] = {}
        """For each RUN line that has been run on this text, by its number."""
        self.reason_not_fixed: str | None = None
        """What the user was last told when fix-all left the file alone."""
        self._inbox = inbox

    def location(self, span: Span) -> lsp.Location:
        return lsp.Location(self.uri, self.range(span))

    async def run(self, steps: Generator[Any, None, _T], between: Callable[[], None] | None = None) -> _T:
        """Runs a generator in short slices, serving other messages between them, and gives its return value.

        Raises the protocol's ContentModified error if the text or the settings change meanwhile.
        """
        return await in_slices(steps, self._inbox, partial(self.require, self.generation), between)

    async def after_diagnostics(self) -> None:
        """Lets the analysis of an edit finish first. That of a whole library is not waited for."""
        generation = self.generation
        if self.analysis and 0 < self.analyzer.backlog <= _BACKLOG_OF_AN_EDIT:
            await asyncio.wait([self.analysis])
        self.require(generation)

    async def after_reading_cache(self) -> None:
        """Waits, through any edits, until the code in Triton's cache has been read."""
        while self.compiled.has_unread_cache and self.analysis and not self.analysis.done():
            await asyncio.wait([self.analysis])

    def require(self, generation: int) -> None:
        """Refuses the request in hand if it began in an earlier generation."""
        if generation != self.generation:
            raise JsonRpcException("the document changed", code=lsp.LSPErrorCodes.ContentModified)
