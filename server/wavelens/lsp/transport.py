"""Runs a protocol over standard input and output."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO

from pygls.io_ import StdoutWriter

from wavelens.engine.garbage import collector
from wavelens.lsp.protocol import Protocol

_SWITCH_INTERVAL = 0.001


async def serve_stdio(protocol: Protocol) -> None:
    """Returns when the client closes the stream."""
    # A stray print must not reach the client, and a large reply must go out in one piece.
    protocol.set_writer(StdoutWriter(os.fdopen(os.dup(1), "wb")))
    os.dup2(2, 1)
    # The reader thread must get its turn promptly while analysis keeps this one busy.
    sys.setswitchinterval(_SWITCH_INTERVAL)
    loop = asyncio.get_running_loop()
    inbox: asyncio.Queue[bytes | None] = asyncio.Queue()

    def deliver(body: bytes | None) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(inbox.put_nowait, body)

    threading.Thread(target=_read_messages, args=(os.fdopen(os.dup(0), "rb"), deliver), daemon=True).start()
    while (body := await inbox.get()) is not None:
        if protocol.receive(body):
            # An async handler must start on the text that its request was about.
            await asyncio.sleep(0)
            collector.tidy_if_overdue()


def _read_messages(stream: BinaryIO, deliver: Callable[[bytes | None], None]) -> None:
    length = None
    try:
        while header := stream.readline():
            name, _, value = header.partition(b":")
            if name.lower() == b"content-length" and value.strip().isdigit():
                length = int(value)
            elif length is not None and not header.strip():
                deliver(stream.read(length))
                length = None
    finally:
        deliver(None)
