"""Checks files in other processes.

`concurrent.futures` can neither stop a task in hand nor tell which task a dead worker had, so each worker
here has its own pipe and one file at a time. Workers never write files, so they can be ended at any moment.
"""

import logging
import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait

from wavelens.cli import housekeeping
from wavelens.cli.check_file import Job, Outcome, check_file
from wavelens.cli.errors import LOG_FORMAT
from wavelens.cli.signals import leave_interrupts_to_the_parent, uninterrupted

# Windows cannot wait for more pipes than this at once.
MAX_WORKERS = 61

_SECONDS_TO_END = 0.5
_SIGKILL = 9  # The `signal` module has no such name on Windows.


def outcomes_in_parallel(jobs: Sequence[Job], cores: int) -> Generator[tuple[int, Outcome], None, None]:
    """Each job's index and outcome, as they finish. Closing the generator ends the workers."""
    waiting = deque(enumerate(jobs))
    workers: list[_Worker] = []
    idle: list[_Worker] = []
    busy: dict[object, tuple[_Worker, int]] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < min(cores, MAX_WORKERS):
                if not idle:
                    with uninterrupted():
                        workers.append(_Worker())
                    idle.append(workers[-1])
                worker, (index, job) = idle.pop(), waiting.popleft()
                busy[worker.pipe] = (worker, index)
                with suppress(OSError):  # If it has died, reading from it says so.
                    worker.pipe.send(job)
            for pipe in wait([worker.pipe for worker, _ in busy.values()]):
                worker, index = busy.pop(pipe)
                try:
                    outcome = worker.pipe.recv()
                    idle.append(worker)
                except (EOFError, OSError):
                    outcome = Outcome(problem=f"{jobs[index].path}: not checked, because {worker.fate()}")
                yield index, outcome
    finally:
        with uninterrupted():
            for worker in workers:
                worker.process.terminate()
            for worker in workers:
                worker.end()


class _Worker:
    def __init__(self) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.Process(target=_serve, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()

    def end(self) -> None:
        self.process.join(_SECONDS_TO_END)
        self.process.kill()
        self.process.join()
        self.pipe.close()

    def fate(self) -> str:
        self.end()
        status = self.process.exitcode or 0
        if status >= 0:
            return f"its worker process exited with status {status}"
        remark = ", perhaps for lack of memory" if -status == _SIGKILL else ""
        return f"its worker process was killed by signal {-status}{remark}"


def _serve(pipe: Connection) -> None:
    threading.Thread(target=_exit_with_the_parent, daemon=True).start()
    leave_interrupts_to_the_parent()
    logging.basicConfig(format=LOG_FORMAT)
    housekeeping.start()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(check_file(pipe.recv()))


def _exit_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
