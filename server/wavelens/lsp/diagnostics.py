"""Analyses open files in the background, and publishes what is found for the version analysed."""

import asyncio
from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types as lsp

from wavelens.engine.kernel_runs import load_the_machine
from wavelens.engine.reporting import reported
from wavelens.engine.results import Result
from wavelens.engine.runs import RunRule
from wavelens.ir.debug_info import DebugLines
from wavelens.lsp.held_findings import Shown
from wavelens.lsp.inbox import Json
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.progress import Progress
from wavelens.lsp.server import Server
from wavelens.rules.rule import Severity

ISA_CHANGED = "wavelens/isaChanged"

_FAILED_TEST = "failed-test"
_MOST_SOURCE_LINES = 200
_PAUSE_BEFORE_RUNNING_SECONDS = 0.4
RELATED_INFORMATION = "textDocument.publishDiagnostics.relatedInformation"
SEVERITIES = {
    Severity.ERROR: lsp.DiagnosticSeverity.Error.value,
    Severity.WARNING: lsp.DiagnosticSeverity.Warning.value,
    Severity.INFO: lsp.DiagnosticSeverity.Information.value,
}


class Publisher:
    def __init__(self, server: Server) -> None:
        self._server = server

    def restart(self, file: OpenFile) -> None:
        """Call after any change. Work on the older text stops, but what it finished is kept."""
        self._stop(file)
        self._server.housekeeper.changed(file.analyzer)
        file.analysis = self._server.in_background(self._analyse(file))

    def republish(self, file: OpenFile) -> None:
        """For when there is more to say about the same text. Requests under way go on."""
        _cancel(file)
        file.analysis = self._server.in_background(self._analyse(file))

    def show_new_code(self, file: OpenFile) -> None:
        self.republish(file)
        self.announce_code(file)

    def announce_code(self, file: OpenFile) -> None:
        """Tells the editor that the lenses and the ISA view of the file are out of date."""
        self._server.refresh_views("codeLens")
        if file.compiled.is_watched:
            self._server.protocol.notify_plain(ISA_CHANGED, {"uri": file.uri})

    def clear(self, file: OpenFile) -> None:
        self._stop(file)
        self._server.protocol.notify_plain(
            lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, {"uri": file.uri, "diagnostics": []}
        )

    def _stop(self, file: OpenFile) -> None:
        file.generation += 1
        file.test_failures.clear()
        file.user_run = None
        _cancel(file)

    async def _analyse(self, file: OpenFile) -> None:
        analyzer = file.analyzer
        with Progress(
            self._server, "Analysing", lambda: 1 - analyzer.backlog / len(analyzer.document.segments)
        ) as progress:
            await file.run(analyzer.work(), progress.tick)
            if file.compiled.has_unread_cache:
                await self._read_cache(file, progress)
            found, _ = await file.run(reported(analyzer), progress.tick)
        _hold_run_findings(file, found)
        self._publish(file, found)
        self._server.housekeeper.published(analyzer)
        if analyzer.runs.backlog():
            file.running = self._server.in_background(self._run_kernels(file))

    async def _run_kernels(self, file: OpenFile) -> None:
        analyzer, before = file.analyzer, file.run_findings.shown
        await asyncio.sleep(_PAUSE_BEFORE_RUNNING_SECONDS)
        # An import cannot pause, so on this thread it would hold up every answer.
        await asyncio.to_thread(load_the_machine)
        total = len(analyzer.runs.backlog())
        with Progress(
            self._server, "Running kernels", lambda: 1 - len(analyzer.runs.backlog()) / total
        ) as progress:
            await file.run(analyzer.run_kernels(), progress.tick)
        found, _ = await file.run(reported(analyzer))
        _hold_run_findings(file, found)
        if file.run_findings.shown != before:
            self._publish(file, found)
        self._server.refresh_views("codeLens")
        self._server.housekeeper.published(analyzer)

    def _publish(self, file: OpenFile, found: list[Result]) -> None:
        build = file.compiled.build
        results = [*found, *(build.results(file.analyzer) if build else ())]
        shown = [Shown.of(each) for each in results if not isinstance(each.rule, RunRule)]
        shown += file.run_findings.shown
        if file.user_run:
            shown = file.user_run.laid_over(shown)
        diagnostics = [_diagnostic(self._server, file, each) for each in shown]
        if self._server.client.has(RELATED_INFORMATION):
            _add_source_lines(self._server, file, shown, diagnostics)
        self._server.protocol.notify_plain(
            lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS,
            {"uri": file.uri, "version": file.version, "diagnostics": [*diagnostics, *_failed_tests(file)]},
        )

    async def _read_cache(self, file: OpenFile, progress: Progress) -> None:
        before = file.compiled.build
        if problem := await file.run(file.compiled.read_cache(file.analyzer), progress.tick):
            self._server.warn(problem)
        if file.compiled.build is not before:
            self.announce_code(file)


def _cancel(file: OpenFile) -> None:
    for task in filter(None, (file.analysis, file.running)):
        task.cancel()
    file.analysis = file.running = None


def _hold_run_findings(file: OpenFile, found: list[Result]) -> None:
    """A kernel with an error cannot be run, and most lines have one while they are being typed."""
    analyzer = file.analyzer
    unsettled = {
        *analyzer.runs.backlog(),
        *(each.segment for each in found if each.rule.severity is Severity.ERROR),
    }
    file.run_findings.renew(
        (each for each in found if isinstance(each.rule, RunRule)),
        lambda line: analyzer.document.segment_at(line) in unsettled,
    )


def _add_source_lines(server: Server, file: OpenFile, results: list[Shown], diagnostics: list[Json]) -> None:
    debug_lines, sources = DebugLines(file.analyzer.document), server.sources_of(file)
    for result, diagnostic in zip(results[:_MOST_SOURCE_LINES], diagnostics, strict=False):
        source = sources.own_line(debug_lines.frames_at(result.span.line, or_nearby=True))
        if source and source.is_found:
            place = {"line": source.line - 1, "character": max(source.column - 1, 0)}
            location = {"uri": Path(source.path).as_uri(), "range": {"start": place, "end": place}}
            related = {"location": location, "message": source.text or "the source line"}
            diagnostic.setdefault("relatedInformation", []).insert(0, related)


def _failed_tests(file: OpenFile) -> Iterator[Json]:
    for failures in file.test_failures.values():
        for span, message in failures:
            place = {"range": file.plain_range(span), "severity": SEVERITIES[Severity.ERROR]}
            yield place | {"source": "wavelens", "code": _FAILED_TEST, "message": message}


def diagnostic_of(server: Server, file: OpenFile, result: Result) -> Json:
    return _diagnostic(server, file, Shown.of(result))


def _diagnostic(server: Server, file: OpenFile, shown: Shown) -> Json:
    diagnostic = {
        "range": file.plain_range(shown.span),
        "severity": SEVERITIES[shown.rule.severity],
        "source": "wavelens",
        "code": shown.rule.name,
        "message": shown.message,
    }
    if shown.notes and server.client.has(RELATED_INFORMATION):
        diagnostic["relatedInformation"] = [
            {"location": {"uri": file.uri, "range": file.plain_range(span)}, "message": message}
            for span, message in shown.notes
        ]
    return diagnostic
