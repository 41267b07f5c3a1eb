"""Work-done progress for work that turns out to be long."""

import asyncio
import time
from collections.abc import Callable
from types import TracebackType
from uuid import uuid4

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from wavelens.lsp.server import Server

_QUIET_SECONDS = 0.4
_REPORT_SECONDS = 0.2


class Progress:
    """A context manager. Call `tick` often; nothing is sent unless the work outlasts a moment."""

    def __init__(
        self,
        server: Server,
        title: str,
        fraction: Callable[[], float] | None = None,
        on_cancel: Callable[[], object] | None = None,
    ) -> None:
        self._server = server
        self._title = title
        self._fraction = fraction
        self._token = str(uuid4())
        self._message: str | None = None
        self._is_cancellable = on_cancel is not None
        if on_cancel:
            server.on_progress_cancel[self._token] = on_cancel
        self._due = time.monotonic() + _QUIET_SECONDS
        self._creation: asyncio.Task[None] | None = None
        self._has_begun = False
        self._has_ended = False

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._has_ended = True
        self._fraction = None
        self._server.on_progress_cancel.pop(self._token, None)
        if self._has_begun:
            self._send(lsp.WorkDoneProgressEnd())

    def describe(self, stage: str) -> None:
        self._message = stage
        if self._has_begun:
            self._send(lsp.WorkDoneProgressReport(message=stage))

    def tick(self) -> None:
        if time.monotonic() < self._due or not self._server.client.has("window.workDoneProgress"):
            return
        self._due = time.monotonic() + _REPORT_SECONDS
        if self._creation is None:
            self._creation = self._server.in_background(self._begin())
        elif self._has_begun and self._fraction:
            self._send(lsp.WorkDoneProgressReport(percentage=self._percentage()))

    async def _begin(self) -> None:
        try:
            await self._server.window_work_done_progress_create_async(
                lsp.WorkDoneProgressCreateParams(self._token)
            )
        except JsonRpcException:
            return
        self._has_begun = True
        self._send(
            lsp.WorkDoneProgressBegin(
                self._title,
                cancellable=self._is_cancellable or None,
                message=self._message,
                percentage=self._percentage(),
            )
        )
        if self._has_ended:
            self._send(lsp.WorkDoneProgressEnd())

    def _percentage(self) -> int | None:
        return int(100 * self._fraction()) if self._fraction else None

    def _send(self, value: object) -> None:
        self._server.progress(lsp.ProgressParams(self._token, value))
