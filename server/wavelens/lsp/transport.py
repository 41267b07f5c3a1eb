"""Runs a protocol over standard input and output."""

import asyncio
import os
import sys
import threading
from typing import BinaryIO

from pygls.io_ import StdoutWriter

from wavelens.lsp import housekeeping
from wavelens.lsp.inbox import Inbox
from wavelens.lsp.protocol import Protocol

_SWITCH_INTERVAL = 0.001


async def serve_stdio(protocol: Protocol) -> None:
    """Returns when the client closes the stream."""
    # A stray print must not reach the client, and a large reply must go out in one piece.
    protocol.set_writer(StdoutWriter(os.fdopen(os.dup(1), "wb")))
    os.dup2(2, 1)
    # The reader thread must get its turn promptly while analysis keeps this one busy.
    sys.setswitchinterval(_SWITCH_INTERVAL)
    inbox = protocol.inbox
    arguments = os.fdopen(os.dup(0), "rb"), inbox, asyncio.get_running_loop()
    threading.Thread(target=_read_messages, args=arguments, daemon=True).start()
    while await inbox.has_message():
        if protocol.receive(inbox.take()):
            # An async handler must start on the text that its request was about.
            await asyncio.sleep(0)
            housekeeping.while_busy()


def _read_messages(stream: BinaryIO, inbox: Inbox, loop: asyncio.AbstractEventLoop) -> None:
    length = None
    try:
        while header := stream.readline():
            name, _, value = header.partition(b":")
            if name.lower() == b"content-length" and value.strip().isdigit():
                length = int(value)
            elif length is not None and not header.strip():
                inbox.deliver(stream.read(length), loop)
                length = None
    finally:
        inbox.deliver(None, loop)
