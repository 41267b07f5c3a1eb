"""A stand-in for llc that never finishes, for tests of what starts it and what stops it."""

import sys

import psutil

SCRIPT = """\
import os, signal, sys
with open(sys.argv[0] + ".runs", "a") as runs:
    print(os.getpid(), *sys.argv[1:], file=runs)
if "--version" in sys.argv:
    print("LLVM version 22.0.0")
else:
    signal.pause()
"""


class SlowLlc:
    def __init__(self, path):
        self.path = path
        path.write_text(f"#!{sys.executable} -IS\n{SCRIPT}")
        path.chmod(0o755)
        self._runs = path.with_name(f"{path.name}.runs")

    @property
    def was_started(self):
        return self._runs.exists()

    def compiling(self):
        """The ids of the processes that are still at it."""
        runs = self._runs.read_text().splitlines() if self.was_started else []
        return [pid for run in runs if "--version" not in run and _is_alive(pid := int(run.split()[0]))]


def _is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
