"""Runs a program under caps, and ends it if wavelens ends first, even by SIGKILL. For POSIX only.

    python -I -S supervisor.py PARENT_PID MEMORY_BYTES OUTPUT_BYTES PROGRAM [ARGUMENT...]

It is started as the leader of a new process group, and imports nothing of wavelens, to start quickly.
"""

import os
import resource
import signal
import sys

_CANNOT_START = 127
_SECONDS_BETWEEN_LOOKS = 0.1


def _supervise(parent: int, memory_bytes: int, output_bytes: int, command: list[str]) -> int:
    child = os.fork()
    if child == 0:
        _become(command, memory_bytes, output_bytes)

    def end_if_orphaned(*_: object) -> None:
        if os.getppid() != parent:
            os.killpg(os.getpid(), signal.SIGKILL)

    signal.signal(signal.SIGALRM, end_if_orphaned)
    signal.setitimer(signal.ITIMER_REAL, _SECONDS_BETWEEN_LOOKS, _SECONDS_BETWEEN_LOOKS)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    signal.setitimer(signal.ITIMER_REAL, 0)
    return status if status >= 0 else 128 - status


def _become(command: list[str], memory_bytes: int, output_bytes: int) -> None:
    caps = {resource.RLIMIT_AS: memory_bytes, resource.RLIMIT_FSIZE: output_bytes, resource.RLIMIT_CORE: 0}
    for kind, cap in caps.items():
        try:
            resource.setrlimit(kind, (cap, cap))
        except (OSError, ValueError):
            continue  # The limit is lower already, or this is macOS, which has none on memory.
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    try:
        os.execv(command[0], command)
    except OSError as error:
        os.write(2, f"{error.strerror}\n".encode())
        os._exit(_CANNOT_START)


if __name__ == "__main__":
    sys.exit(_supervise(int(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), sys.argv[4:]))
