"""Stand-ins for llc, and ways to watch the processes that a test starts."""

import sys
import time
from pathlib import Path

import psutil

WAVELENS = [sys.executable, "-m", "wavelens"]


def fake_llc(path, body="exec sleep 600", version="22.1.0"):
    """A shell script that answers --version as llc does. Each other run adds its flags to `PATH.log`."""
    path = Path(path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f'#!/bin/sh\nif [ "$1" = --version ]; then echo "LLVM version {version}"; exit; fi\n'
        f'echo "$@" >> "$0.log"\n{body}\n'
    )
    path.chmod(0o755)
    return path


def runs_of(program):
    log = Path(f"{program}.log")
    return log.read_text().splitlines() if log.exists() else []


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def descendants(pid=None):
    return psutil.Process(pid).children(recursive=True)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
