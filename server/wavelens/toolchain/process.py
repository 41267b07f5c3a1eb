"""A running program, under caps on time, memory and output, that never outlives its `with` block."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from wavelens.engine.steps import Steps

CANNOT_START = 127
MAX_OUTPUT_BYTES = 500_000_000

_MAX_ERROR_BYTES = 1_000_000
_SECONDS_PER_STEP = 0.003
_SUPERVISOR = Path(__file__).with_name("supervisor.py")


class Finished(NamedTuple):
    status: int
    """Above 128 for a signal, as in a shell."""
    output: str
    errors: str


class Running(NamedTuple):
    process: "subprocess.Popen[bytes]"
    output: IO[bytes]
    errors: IO[bytes]

    def wait(self, deadline: float) -> Steps[Finished]:
        """Raises TimeoutError once `time.monotonic()` passes the deadline."""
        while self.process.poll() is None:
            if time.monotonic() > deadline:
                raise TimeoutError
            time.sleep(_SECONDS_PER_STEP)
            yield
        status = self.process.returncode
        return Finished(
            status if status >= 0 else 128 - status,
            _text_in(self.output, MAX_OUTPUT_BYTES),
            _text_in(self.errors, _MAX_ERROR_BYTES),
        )


@contextmanager
def started(
    command: Sequence[str], text: str, memory_bytes: int, cwd: str | None = None
) -> Iterator[Running]:
    """Starts the command with `text` as its input. Its files have no names, so none can be left behind."""
    if sys.platform != "win32":
        caps = map(str, (os.getpid(), memory_bytes, MAX_OUTPUT_BYTES))
        command = [sys.executable, "-I", "-S", str(_SUPERVISOR), *caps, *command]
    with ExitStack() as stack:
        given, output, errors = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(3))
        given.write(encoded(text))
        given.seek(0)
        process = subprocess.Popen(
            command,
            cwd=cwd,
            stdin=given,
            stdout=output,
            stderr=errors,
            # Naming the functions in a stack dump takes longer than the compile did.
            env=os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1", "LLVM_DISABLE_CRASH_REPORT": "1"},
            start_new_session=sys.platform != "win32",
        )
        stack.callback(_end, process)
        yield Running(process, output, errors)


def _end(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        process.kill()
    elif process.returncode != 0:
        # The whole group, since the program may be a script that started the real one.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def encoded(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:  # An editor can send half of a surrogate pair.
        return text.encode("utf-8", "replace")


def _text_in(file: IO[bytes], max_bytes: int) -> str:
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    return file.read(min(size, max_bytes)).decode("utf-8", "replace")
