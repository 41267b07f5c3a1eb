"""Work that may be long is a generator, so that its caller can pause it at each `yield`."""

from collections.abc import Generator
from typing import TypeVar

from wavelens.engine.garbage import collector

_T = TypeVar("_T")

Steps = Generator[None, None, _T]


def finish(steps: Steps[_T]) -> _T:
    """Runs the work without a pause, and gives its result."""
    try:
        while True:
            next(steps)
            collector.tidy_if_overdue()
    except StopIteration as finished:
        result: _T = finished.value
        return result
