"""Runs the machine for a request, without holding up any other answer or any diagnostic."""

import asyncio
import sys
import time
from contextlib import closing, suppress
from typing import TypeVar

from pygls.exceptions import JsonRpcException

from wavelens.engine.kernel_runs import load_the_machine, missing_packages
from wavelens.engine.steps import Steps
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.progress import Progress
from wavelens.lsp.server import Server, refusal

_T = TypeVar("_T")
_SECONDS_BETWEEN_LOOKS_AT_OTHER_FILES = 0.01


async def run_on_machine(server: Server, file: OpenFile, steps: Steps[_T], progress: Progress) -> _T:
    """Raises ContentModified if the file changes meanwhile."""
    if missing := " ".join(missing_packages()):
        refused = refusal(
            f"Running needs NumPy. Install it with `{sys.executable} -m pip install {missing}`."
        )
        refused.data = {"remedy": "numpy"}
        raise refused
    generation = file.generation
    # An import cannot pause, so on this thread it would hold up every answer.
    await asyncio.to_thread(load_the_machine)
    with closing(steps):
        while True:
            for other in list(server.files.values()):
                with suppress(JsonRpcException):
                    await other.after_diagnostics()
            file.require(generation)
            if ended := await file.run(_for_a_moment(steps), progress.tick):
                return ended[0]


def _for_a_moment(steps: Steps[_T]) -> Steps[tuple[_T] | None]:
    """Gives their result, wrapped, if the steps end in that time."""
    deadline = time.monotonic() + _SECONDS_BETWEEN_LOOKS_AT_OTHER_FILES
    while True:
        try:
            next(steps)
        except StopIteration as finished:
            return (finished.value,)
        yield
        if time.monotonic() > deadline:
            return None
