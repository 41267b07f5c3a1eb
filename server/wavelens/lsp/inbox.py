"""The messages that have arrived and are not yet handled.

Looking ahead in them is what keeps the server abreast of typing: a request that the editor has already
cancelled, or whose text it has already changed, is answered without any work.
"""

import asyncio
import json
from collections import Counter, deque
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

from lsprotocol import types as lsp

Json = dict[str, Any]

NOT_JSON = object()
"""Stands for a message that could not be decoded."""

_OUTDATING = (lsp.TEXT_DOCUMENT_DID_CHANGE, lsp.TEXT_DOCUMENT_DID_CLOSE)


class Inbox:
    def __init__(self) -> None:
        self._arrived: deque[bytes | None] = deque()
        self._waiting: deque[object] = deque()
        self._ahead: Counter[Hashable] = Counter()
        self._has_news = asyncio.Event()
        self._taken = 0
        self._is_closed = False

    def deliver(self, body: bytes | None, loop: asyncio.AbstractEventLoop) -> None:
        """For the thread that reads the stream. None marks its end."""
        self._arrived.append(body)
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(self._has_news.set)

    async def has_message(self) -> bool:
        """Waits for one, and reads all that have arrived. False once the stream has ended."""
        while True:
            self._read_arrivals()
            if self._waiting or self._is_closed:
                return bool(self._waiting)
            self._has_news.clear()
            await self._has_news.wait()

    def take(self) -> object:
        message = self._waiting.popleft()
        self._taken += 1
        if effect := _effect_of(message):
            self._ahead -= Counter([effect])
        return message

    def is_cancelled(self, request: Json) -> bool:
        return ("cancels", request["id"]) in self._ahead

    def is_outdated(self, request: Json) -> bool:
        """Whether a waiting message changes or closes the document that the request is about."""
        return ("outdates", document_uri(request)) in self._ahead

    async def until_handled(self) -> None:
        """Call before each slice of long work, since a waiting message may make that work pointless.

        Later requests are not waited for, or a steady stream of them would keep the work from ever running.
        """
        self._read_arrivals()
        due = self._taken + len(self._waiting)
        while self._taken < due or self._ahead:
            await asyncio.sleep(0)
            self._read_arrivals()

    def _read_arrivals(self) -> None:
        while self._arrived:
            body = self._arrived.popleft()
            if body is None:
                self._is_closed = True
                return
            try:
                message = json.loads(body)
            except (ValueError, RecursionError):
                message = NOT_JSON
            self._waiting.append(message)
            if effect := _effect_of(message):
                self._ahead[effect] += 1


def document_uri(message: Json) -> str | None:
    match message:
        case {"params": {"textDocument": {"uri": str(uri)}}}:
            return uri
    return None


def _effect_of(message: Any) -> Hashable:
    """What the message does to the requests before it, if anything."""
    match message:
        case {"method": lsp.CANCEL_REQUEST, "params": {"id": int() | str() as request_id}}:
            return "cancels", request_id
        case {"method": method} if method in _OUTDATING and (uri := document_uri(message)):
            return "outdates", uri
    return None
