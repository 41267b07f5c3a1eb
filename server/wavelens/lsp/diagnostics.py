"""Analyses open files in the background, and publishes what is found for the version analysed."""

import asyncio
from typing import Any

from lsprotocol import types as lsp

from wavelens.engine.analyzer import Result
from wavelens.engine.garbage import collector
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.progress import Progress
from wavelens.lsp.server import Server
from wavelens.rules.rule import Severity

_PAUSE_IN_TYPING_SECONDS = 0.3
_SEVERITIES = {
    Severity.ERROR: lsp.DiagnosticSeverity.Error.value,
    Severity.WARNING: lsp.DiagnosticSeverity.Warning.value,
    Severity.INFO: lsp.DiagnosticSeverity.Information.value,
}


class Publisher:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._tidying: asyncio.Task[None] | None = None

    def restart(self, file: OpenFile) -> None:
        """Call after any change. Work on the older text stops, but what it finished is kept."""
        self._stop(file)
        file.analysis = self._server.in_background(self._analyse(file))

    def clear(self, file: OpenFile) -> None:
        self._stop(file)
        self._server.protocol.notify_plain(
            lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, {"uri": file.uri, "diagnostics": []}
        )

    def _stop(self, file: OpenFile) -> None:
        file.generation += 1
        for task in filter(None, (file.analysis, self._tidying)):
            task.cancel()
        file.analysis = None

    async def _analyse(self, file: OpenFile) -> None:
        analyzer = file.analyzer
        with Progress(
            self._server, "Analysing", lambda: 1 - analyzer.backlog / len(analyzer.document.segments)
        ) as progress:
            await file.run(analyzer.work(), progress.tick)
        diagnostics = [diagnostic_of(self._server, file, result) for result in analyzer.results()]
        self._server.protocol.notify_plain(
            lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS,
            {"uri": file.uri, "version": file.version, "diagnostics": diagnostics},
        )
        collector.tidy_if_long_ago()
        self._tidying = self._server.in_background(_tidy_at_a_pause())


async def _tidy_at_a_pause() -> None:
    """An edit cancels this wait, so a burst of typing is not held up."""
    await asyncio.sleep(_PAUSE_IN_TYPING_SECONDS)
    collector.tidy()


def diagnostic_of(server: Server, file: OpenFile, result: Result) -> dict[str, Any]:
    diagnostic = {
        "range": file.plain_range(result.span),
        "severity": _SEVERITIES[result.rule.severity],
        "source": "wavelens",
        "code": result.rule.name,
        "message": result.message,
    }
    if result.finding.notes and server.client.has("textDocument.publishDiagnostics.relatedInformation"):
        diagnostic["relatedInformation"] = [
            {"location": {"uri": file.uri, "range": file.plain_range(span)}, "message": message}
            for span, message in result.notes
        ]
    return diagnostic
