"""A cold `check` of one large kernel, with and without the rules that run it."""

from collections.abc import Iterator
from pathlib import Path

from processes import WAVELENS, Cost, median_cost

from wavelens.engine.runs import run_rules
from wavelens.rules.registry import all_rules


def cold_checks(kernel: Path, mcpu: str, runs: int) -> Iterator[tuple[str, Cost, float]]:
    """What was measured, its cost, and its goal as a multiple of PRINT."""
    check: list[str | Path] = [WAVELENS, "check", "--no-cache", "--mcpu", mcpu, kernel]
    names = ",".join(rule.name for rule in run_rules(all_rules().values()))
    yield "Cold `check`, kernel", median_cost(check, runs), 0.5
    yield "The same without running it", median_cost([*check, "--ignore", names], runs), 0.25
