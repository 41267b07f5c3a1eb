"""Runs long work on the event loop without holding up other messages."""

import asyncio
import time
from collections.abc import Callable, Generator
from typing import Any, TypeVar

from wavelens.lsp import housekeeping
from wavelens.lsp.inbox import Inbox

_T = TypeVar("_T")
_SLICE_SECONDS = 0.004


async def in_slices(
    steps: Generator[Any, None, _T],
    inbox: Inbox,
    before: Callable[[], None] | None = None,
    between: Callable[[], None] | None = None,
) -> _T:
    """Gives the generator's return value. `before` is called before each slice, and may raise to end it."""
    while True:
        await inbox.until_handled()
        if before:
            before()
        deadline = time.monotonic() + _SLICE_SECONDS
        try:
            while time.monotonic() < deadline:
                next(steps)
        except StopIteration as finished:
            value: _T = finished.value
            return value
        housekeeping.while_busy()
        if between:
            between()
        await asyncio.sleep(0)
