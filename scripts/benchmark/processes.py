"""What a whole process costs."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

WAVELENS = Path(sys.executable).with_name("wavelens")


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def median_cost(
    command: Sequence[str | Path], runs: int, prepare: Callable[[], object] = lambda: None
) -> Cost:
    costs = []
    for _ in range(runs):
        prepare()
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        costs.append(Cost(time.perf_counter() - started, usage.ru_maxrss / 1024))
        # For wavelens, 1 only means that there are findings.
        if os.waitstatus_to_exitcode(status) not in (0, int(command[0] == WAVELENS)):
            sys.exit(f"this command failed: {' '.join(map(str, command))}")
    return Cost(*map(statistics.median, zip(*costs, strict=True)))
