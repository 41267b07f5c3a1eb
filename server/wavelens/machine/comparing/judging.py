"""Runs both versions on one trial, and says whether the first allows what the second did."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from wavelens.machine.comparing.behaviour import Behaviour
from wavelens.machine.comparing.footprint import depends_on_order
from wavelens.machine.comparing.latitude import VARIATIONS, Variation
from wavelens.machine.comparing.outputs import Output, line_of, outputs_of
from wavelens.machine.comparing.refinement import rejected_rows, says_anything
from wavelens.machine.comparing.results import Difference, Obstacle
from wavelens.machine.comparing.trials import Trial
from wavelens.machine.comparing.version import Version
from wavelens.machine.endings import Ending
from wavelens.machine.lane_texts import lane_texts
from wavelens.semantics.arrays.group import Cause
from wavelens.semantics.arrays.values import Array, LaneValue

_UNDEFINED_ENDINGS = (Ending.STOPPED, Ending.TRAPPED, Ending.BROKEN_ASSUMPTION, Ending.NEVER_ENDS)
_RACE = "its lanes race in memory"
# The second version may take this many times the steps of the first, and then some.
_SLOWDOWN = 20
_SPARE_STEPS = 10_000


class Verdict(NamedTuple):
    before: Behaviour
    difference: Difference | None = None
    obstacle: Obstacle | None = None
    is_allowed: bool = True
    """False if the first version has undefined behaviour on that trial, which `obstacle` then names."""
    is_vacuous: bool = False


def judge(first: Version, second: Version, trial: Trial, max_steps: int) -> Generator[None, None, Verdict]:
    before = yield from first.run(trial, max_steps)
    if not before.outcome.is_finished:
        return Verdict(before, None, _obstacle(before), before.outcome.ending not in _UNDEFINED_ENDINGS)
    after = yield from second.run(trial, _SLOWDOWN * before.outcome.steps + _SPARE_STEPS)
    if not after.outcome.is_finished and after.outcome.ending not in _UNDEFINED_ENDINGS:
        return Verdict(before, obstacle=_obstacle(after))
    outputs: list[Output | Difference]
    with np.errstate(all="ignore"):
        outputs = (
            list(outputs_of(first, before, second, after)) if after.outcome.is_finished else [_failure(after)]
        )
        expected = [each.read(before) for each in outputs if isinstance(each, Output)]
    is_vacuous = bool(expected) and not any(map(says_anything, expected))
    runs = [before]
    while difference := _first_difference(outputs, runs, after):
        if len(runs) > VARIATIONS:
            break
        varied = yield from first.run(
            trial, 2 * before.outcome.steps + _SPARE_STEPS, Variation(len(runs) - 1)
        )
        if not varied.outcome.is_finished or len(varied.effects) != len(before.effects):
            return Verdict(
                before, obstacle=Obstacle("its path depends on how floats are rounded"), is_allowed=False
            )
        runs.append(varied)
    if difference is None:
        return Verdict(before, is_vacuous=is_vacuous)
    if depends_on_order(before):
        return Verdict(before, obstacle=Obstacle(_RACE))
    if unshared := first.assumed ^ second.assumed:
        reason = f"not modelled: `@{min(unshared)[0]}`, which is only declared"
        return Verdict(before, obstacle=Obstacle(reason))
    return Verdict(before, difference)


def _obstacle(run: Behaviour) -> Obstacle:
    return Obstacle(run.outcome.reason, run.subject.is_after, line_of(run.outcome.instruction))


def _failure(after: Behaviour) -> Difference:
    lane = int(after.fault.lanes[0]) if after.fault else None
    return Difference(
        "the run", lane, "ends normally", after.outcome.reason, line_of(after.outcome.instruction)
    )


def _first_difference(
    outputs: list[Output | Difference], runs: list[Behaviour], after: Behaviour
) -> Difference | None:
    for output in outputs:
        if isinstance(output, Difference):
            return output
        with np.errstate(all="ignore"):
            allowed = [output.read(run) for run in runs]
            # A variation that lacks this output has taken another path, so the output proves nothing.
            rows = [] if any(each is None for each in allowed) else _rejected(output, allowed, runs)
        if len(rows):
            row = int(rows[0])
            texts = _text(runs[0], output, allowed[0], row), _text(after, output, output.after, row)
            return Difference(
                output.subject(row), int(output.lanes[row]), *texts, line_of(output.instruction)
            )
    return None


def _rejected(output: Output, allowed: list[LaneValue], runs: list[Behaviour]) -> Array:
    def may_be_poison(mark: int) -> bool:
        """Not `undef`, nor frozen poison: those have some bits, and poison is less defined than that."""
        origin = runs[0].group.origin_of(mark)
        return origin is not None and origin.cause is not Cause.BROKEN_PROMISE

    is_inexact = any(run.variation and run.variation.has_nudged for run in runs)
    return np.flatnonzero(rejected_rows(allowed, output.after, len(output.lanes), may_be_poison, is_inexact))


def _text(run: Behaviour, output: Output, value: LaneValue, row: int) -> str:
    scope = run.subject.program.facts.function.scope
    return lane_texts(value, output.type, range(row, row + 1), scope, run.group.memory.map)[0]
