"""What a whole process costs."""

import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

WAVELENS = Path(sys.executable).with_name("wavelens")
_LAUNCHER = Path(__file__).with_name("launcher.py")


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def cost_of(command: Sequence[str | Path]) -> Cost:
    report = subprocess.check_output([sys.executable, "-S", _LAUNCHER, *command])
    status, *cost = map(float, report.split())
    # For wavelens, 1 only means that there are findings.
    if status not in (0, int(WAVELENS in command)):
        sys.exit(f"this command failed: {' '.join(map(str, command))}")
    return Cost(*cost)


def median_cost(
    command: Sequence[str | Path], runs: int, prepare: Callable[[], object] = lambda: None
) -> Cost:
    costs = []
    for _ in range(runs):
        prepare()
        costs.append(cost_of(command))
    return median_of(costs)


def median_of(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))
