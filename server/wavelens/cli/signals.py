"""Ending on a signal in good order: running programs are stopped, and no file is left half written."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

_TERMINATING = [signal.SIGTERM] if sys.platform == "win32" else [signal.SIGTERM, signal.SIGHUP]
_ENDING = [signal.SIGINT, *_TERMINATING]


def exit_on_termination() -> None:
    """Turns SIGTERM and SIGHUP into SystemExit, so that `finally` blocks run. `nohup` is respected."""
    for number in _TERMINATING:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _exit)


def leave_interrupts_to_the_parent() -> None:
    """For a worker, which starts with signals held back."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    exit_on_termination()
    _unblock()


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Holds back the signals that would end the process, until the block is done."""
    arrived: list[int] = []
    # A mask alone would not do: another thread, such as the progress bar's, would take the signal.
    handlers = {
        number: signal.signal(number, lambda number, _: arrived.append(number))
        for number in _ENDING
        if signal.getsignal(number) is not signal.SIG_IGN
    }
    # The mask is for a worker started in the block, which inherits it until it has handlers of its own.
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK, _ENDING)
    try:
        yield
    finally:
        _unblock()
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if arrived:
            signal.raise_signal(arrived[0])


def _unblock() -> None:
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _ENDING)


def _exit(number: int, _: object) -> NoReturn:
    raise SystemExit(128 + number)
