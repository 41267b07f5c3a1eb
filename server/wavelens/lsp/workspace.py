"""Keeps the open files in step with the editor and the disk: their text and their settings."""

import asyncio
from collections.abc import Sequence

from lsprotocol import types as lsp

from wavelens.engine.analyzer import Analyzer
from wavelens.lsp.compiler import Compiler
from wavelens.lsp.configuration import Configuration
from wavelens.lsp.diagnostics import Publisher
from wavelens.lsp.disk import path_of
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.positions import Positions
from wavelens.lsp.server import Server
from wavelens.text.buffer import Buffer
from wavelens.text.limits import MAX_FILE_BYTES, TOO_LARGE

_SECONDS_BETWEEN_LOOKS_AT_THE_DISK = 1


class Workspace:
    def __init__(self, server: Server) -> None:
        self.configuration = Configuration(server)
        self.publisher = Publisher(server)
        self.compiler = Compiler(server, self.publisher)
        self._server = server
        self._sizes: dict[str, int] = {}
        self._too_large: dict[str, Positions] = {}
        """Only the text of these is kept, so that they come back once an edit makes them small enough."""

    def open(self, uri: str, version: int, text: str) -> None:
        self.close(uri)
        server = self._server
        self._sizes[uri] = len(text)
        if len(text) > MAX_FILE_BYTES:
            self._set_aside(uri, Buffer(text))
            return
        analyzer = Analyzer(text, self.configuration.settings_for(uri), path=str(path_of(uri) or "FILE"))
        file = OpenFile(uri, version, analyzer, server.client.position_encoding, server.protocol.inbox)
        server.files[uri] = file
        server.housekeeper.opened(uri, analyzer)
        self.publisher.restart(file)

    def change(self, uri: str, version: int, changes: Sequence[lsp.TextDocumentContentChangeEvent]) -> None:
        if uri not in self._sizes:
            return
        for change in changes:
            self._apply(uri, change)
        if file := self._server.files.get(uri):
            file.version = version
            if file.compiled.outdate():
                self.publisher.announce_code(file)
            self.publisher.restart(file)
        elif self._sizes[uri] <= MAX_FILE_BYTES:
            self.open(uri, version, self._too_large[uri].buffer.text)

    def close(self, uri: str) -> None:
        self._sizes.pop(uri, None)
        self._too_large.pop(uri, None)
        self._stop_serving(uri)

    def reconfigure(self) -> None:
        """Reads each file's settings again, and redoes what a change in them outdates."""
        changed = False
        for file in self._server.files.values():
            settings = self.configuration.settings_for(file.uri)
            if settings != file.analyzer.settings:
                if settings.claims != file.analyzer.settings.claims:
                    file.compiled.drop()
                self.publisher.announce_code(file)
                file.analyzer.configure(settings)
                self.publisher.restart(file)
                changed = True
        if changed:
            self._server.refresh_views()

    async def watch_disk(self) -> None:
        """Many editors watch no files, and none watches those above its workspace."""
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS_AT_THE_DISK)
            self._look_at_disk()

    def _look_at_disk(self) -> None:
        """A method of its own, because a variable of the endless loop would keep a closed file alive."""
        if self.configuration.has_changed_on_disk():
            self.reconfigure()
        for file in self._server.files.values():
            if file.compiled.look_at_disk(file.buffer):
                self.publisher.republish(file)

    def _apply(self, uri: str, change: lsp.TextDocumentContentChangeEvent) -> None:
        file = self._server.files.get(uri)
        text = file or self._too_large[uri]
        if (edit := text.edit_of(change)) is None:
            return
        self._sizes[uri] += len(edit.text) - len(text.buffer.slice(edit.span))
        if file is None:
            text.buffer.apply(edit)
        elif self._sizes[uri] > MAX_FILE_BYTES:
            self._set_aside(uri, Buffer(file.buffer.edited([edit])))
        else:
            file.analyzer.apply(edit)
            file.run_findings.follow(edit)

    def _set_aside(self, uri: str, buffer: Buffer) -> None:
        self._stop_serving(uri)
        self._too_large[uri] = Positions(buffer, self._server.client.position_encoding)
        self._server.warn(f"{uri} is {TOO_LARGE}.")

    def _stop_serving(self, uri: str) -> None:
        if file := self._server.files.pop(uri, None):
            self.publisher.clear(file)
            self._server.housekeeper.closed(uri)
