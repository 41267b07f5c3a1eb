"""When the server frees memory: at a pause in typing if it can wait, and during work if it cannot."""

import asyncio

from wavelens.engine.analyzer import Analyzer
from wavelens.engine.garbage import collector
from wavelens.lsp.protocol import Protocol

_PAUSE_IN_TYPING_SECONDS = 0.3
_VERSIONS_WITHOUT_A_PAUSE = 4
_RELEASE_DELAY_SECONDS = 0.2


def start() -> None:
    """Call once the protocol's many classes are loaded, so that no collection scans them."""
    collector.take_over()


def while_busy() -> None:
    collector.tidy_if_overdue()


class Housekeeper:
    def __init__(self, protocol: Protocol) -> None:
        self._protocol = protocol
        self._analyzers: dict[str, Analyzer] = {}
        self._pause: asyncio.TimerHandle | None = None
        self._dropped_lines = 0

    def opened(self, uri: str, analyzer: Analyzer) -> None:
        self._analyzers[uri] = analyzer

    def changed(self, analyzer: Analyzer) -> None:
        """After an edit or a change of settings."""
        if self._pause:
            self._pause.cancel()
        self._release_soon(analyzer.take_dropped_lines())

    def published(self, analyzer: Analyzer) -> None:
        analyzer.free_outdated(at_least=_VERSIONS_WITHOUT_A_PAUSE)
        if not self._protocol.is_answering():
            collector.tidy_if_long_ago()
        self._await_a_pause()

    def closed(self, uri: str) -> None:
        self._release_soon(len(self._analyzers.pop(uri).document.buffer.lines))

    def _await_a_pause(self) -> None:
        if self._pause:
            self._pause.cancel()
        self._pause = asyncio.get_running_loop().call_later(_PAUSE_IN_TYPING_SECONDS, self._tidy)

    def _tidy(self) -> None:
        if self._protocol.is_answering():
            self._await_a_pause()
            return
        for analyzer in self._analyzers.values():
            analyzer.free_outdated()
        collector.tidy()

    def _release_soon(self, lines: int) -> None:
        """The cancelled analysis and any outdated requests must first let go of what was dropped."""
        if lines and not self._dropped_lines:
            asyncio.get_running_loop().call_later(_RELEASE_DELAY_SECONDS, self._release)
        self._dropped_lines += lines

    def _release(self) -> None:
        open_lines = sum(len(each.document.buffer.lines) for each in self._analyzers.values())
        collector.release(self._dropped_lines, open_lines)
        self._dropped_lines = 0
