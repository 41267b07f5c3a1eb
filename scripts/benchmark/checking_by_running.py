"""A cold `check` of one large kernel, with and without the rules that run it."""

from collections.abc import Iterator
from pathlib import Path

from processes import WAVELENS, Cost, median_cost

from wavelens.engine.runs import RunRule
from wavelens.rules.registry import all_rules


def cold_checks(kernel: Path, mcpu: str, runs: int) -> Iterator[tuple[str, Cost, float]]:
    """What was measured, its cost, and its goal as a multiple of PRINT."""
    check: list[str | Path] = [WAVELENS, "check", "--no-cache", "--mcpu", mcpu, kernel]
    run_rules = ",".join(name for name, rule in all_rules().items() if isinstance(rule, RunRule))
    yield "Cold `check`, kernel", median_cost(check, runs), 0.5
    yield "The same without running it", median_cost([*check, "--ignore", run_rules], runs), 0.25
