"""An open source file: it watches for its builds, checks them, and publishes their findings."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from lsprotocol import types as lsp

from wavelens.engine.analyzer import Analyzer
from wavelens.engine.kernel_runs import load_the_machine
from wavelens.engine.settings import Settings
from wavelens.engine.steps import Steps
from wavelens.ide.source.checking import CheckedBuild, check_build, settings_for
from wavelens.ide.source.findings import SourceFinding
from wavelens.ide.source.overview import Overview
from wavelens.ide.source.places import first_kernel_line
from wavelens.lsp.diagnostics import RELATED_INFORMATION, SEVERITIES
from wavelens.lsp.inbox import Json
from wavelens.lsp.positions import Positions
from wavelens.lsp.server import Server
from wavelens.lsp.slices import in_slices
from wavelens.text.buffer import Buffer
from wavelens.text.limits import MAX_FILE_BYTES
from wavelens.toolchain.builds.of_source import BuildsOfSource, SourceBuild, Survey
from wavelens.toolchain.builds.stored import StoredBuild, skipped_in_words
from wavelens.toolchain.files import read_ordinary_file
from wavelens.toolchain.source_text import MAX_SOURCE_BYTES, SourceText

BUILDS_CHANGED = "wavelens/buildsChanged"

_T = TypeVar("_T")
_SECONDS_BETWEEN_LOOKS = 1
_PAUSE_IN_TYPING_SECONDS = 0.15
# Where looking takes long, it is done less often, so that it takes no more than this part of a core.
_MOST_LOAD = 1 / 30
_MOST_LINKS_TO_IR = 3

Surroundings = Callable[[], tuple[Settings, list[Path]]]
"""Gives the file's settings, and the places to look for its builds."""


class SourceDocument(Positions):
    def __init__(self, server: Server, uri: str, path: Path, text: str, surroundings: Surroundings) -> None:
        super().__init__(Buffer(text), server.client.position_encoding)
        self.uri = uri
        self.path = path
        self.kernel_line: int | None = None
        """From 0. None if it has no kernel, and then nothing is done for it."""
        self._server = server
        self._surroundings = surroundings
        self._settings = Settings()
        self._builds: BuildsOfSource | None = None
        self._picked: set[Path] = set()
        self._checked: dict[StoredBuild, CheckedBuild | None] = {}
        self._overview = Overview(SourceText(b"", is_python=False), Survey([], []), (), self._checked)
        self._is_outdated, self._is_surveyed = asyncio.Event(), asyncio.Event()
        self._one_check_at_a_time = asyncio.Lock()
        self._checking: asyncio.Task[None] | None = None
        self._published: list[Json] = []
        self._logged: set[str] = set()
        self._watching = server.in_background(self._watch())
        # However that ends, no request may be left waiting for it.
        self._watching.add_done_callback(lambda _: self._is_surveyed.set())

    def outdate(self) -> None:
        """Call when the text, the settings or another file has changed."""
        if not self._watching.done():
            self._is_surveyed.clear()
            self._is_outdated.set()

    def close(self) -> None:
        for task in filter(None, (self._watching, self._checking)):
            task.cancel()
        self._publish([])

    async def overview(self) -> Overview:
        """For the present text. Its builds may not all be checked yet."""
        await self._is_surveyed.wait()
        return self._overview

    async def checked_overview(self, line: int) -> Overview:
        """The same, once the first build that may have the line, from 1, is checked."""
        overview = await self.overview()
        for build in overview.shown:
            if build.may_have_line(line) and await self.check(build):
                break
        return overview

    def pick(self, picked: Path | None, among: list[SourceBuild]) -> None:
        self._picked -= {each.stored.path for each in among}
        self._picked.update(filter(None, [picked]))
        self.outdate()

    async def check(self, build: SourceBuild) -> CheckedBuild | None:
        """None if its files are cut short or malformed."""
        stored, checked = build.stored, self._checked
        if stored not in checked:
            async with self._one_check_at_a_time:
                if stored not in checked:
                    checked[stored] = await self._check(build)
        return checked.get(stored)

    async def run(self, steps: Steps[_T]) -> _T:
        return await in_slices(steps, self._server.protocol.inbox)

    async def _watch(self) -> None:
        while True:
            self._is_outdated.clear()
            await self._survey()
            if self._is_outdated.is_set():
                continue
            self._is_surveyed.set()
            if self.kernel_line is None:
                await self._is_outdated.wait()
            else:
                await self._until_something_changes()
            if self._is_outdated.is_set():
                await asyncio.sleep(_PAUSE_IN_TYPING_SECONDS)

    async def _until_something_changes(self) -> None:
        pause: float = _SECONDS_BETWEEN_LOOKS
        while self._builds:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._is_outdated.wait(), pause)
                return
            start = time.process_time()
            settings, places = self._surroundings()
            if settings != self._settings or await self.run(self._builds.have_changed(places)):
                return
            is_idle = self._checking is None or self._checking.done()
            pause = max(_SECONDS_BETWEEN_LOOKS, (time.process_time() - start) / _MOST_LOAD if is_idle else 0)

    async def _survey(self) -> None:
        whole, had_kernel = self.buffer.text, self.kernel_line is not None
        self.kernel_line = first_kernel_line(self.path, whole) if len(whole) <= MAX_SOURCE_BYTES else None
        if self.kernel_line is None and not had_kernel:
            return
        text, survey = (
            SourceText(whole.encode("utf-8", "replace"), self.path.suffix.lower() == ".py"),
            Survey([], []),
        )
        if self.kernel_line is not None:
            settings, places = self._surroundings()
            if settings != self._settings:
                self._settings, self._checked = settings, {}
            self._builds = self._builds or BuildsOfSource(self.path)
            survey = await self.run(self._builds.survey(text, places, settings.source_map))
        for gone in self._checked.keys() - {each.stored for each in survey.builds}:
            del self._checked[gone]
        self._overview = Overview(text, survey, self._picked, self._checked)
        self._show()
        if self._checking is None or self._checking.done():
            self._checking = self._server.in_background(self._check_all())

    async def _check_all(self) -> None:
        while build := next(
            (each for each in self._overview.shown if each.stored not in self._checked), None
        ):
            await self.check(build)
            self._show()

    async def _check(self, build: SourceBuild) -> CheckedBuild | None:
        try:
            text = read_ordinary_file(build.stored.path, MAX_FILE_BYTES)
        except OSError:
            return None
        await asyncio.to_thread(load_the_machine)
        analyzer, key = Analyzer(text, settings_for(build.stored, self._settings)), f"{self.uri} {id(build)}"
        self._server.housekeeper.opened(key, analyzer)
        try:
            return await self.run(check_build(analyzer, build))
        finally:
            self._server.housekeeper.closed(key)

    def _show(self) -> None:
        if self._is_outdated.is_set():
            return
        overview = self._overview
        self._publish(list(map(self._diagnostic, overview.findings())))
        self._server.refresh_views("codeLens")
        self._server.protocol.notify_plain(BUILDS_CHANGED, {"uri": self.uri})
        for message in filter(None, (*skipped_in_words(overview.skipped), overview.survey.remark)):
            if message not in self._logged:
                self._logged.add(message)
                self._server.window_log_message(lsp.LogMessageParams(lsp.MessageType.Info, message))

    def _publish(self, diagnostics: list[Json]) -> None:
        # Editors move a diagnostic with the text, so even the same list may have to be sent again.
        if diagnostics or self._published:
            self._published = diagnostics
            self._server.protocol.notify_plain(
                lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, {"uri": self.uri, "diagnostics": diagnostics}
            )

    def _diagnostic(self, finding: SourceFinding) -> Json:
        related = [(self.uri, self.plain_range(span), message) for span, message in finding.notes]
        for path, line in finding.builds[:_MOST_LINKS_TO_IR]:
            start = {"line": line, "character": 0}
            related.append((path.as_uri(), {"start": start, "end": start}, "in the IR"))
        notes = [
            {"location": {"uri": uri, "range": span}, "message": message} for uri, span, message in related
        ]
        return {
            "range": self.plain_range(finding.span),
            "severity": SEVERITIES[finding.severity],
            "source": "wavelens",
            "code": finding.rule,
            "message": finding.message,
            **({"relatedInformation": notes} if self._server.client.has(RELATED_INFORMATION) else {}),
        }
