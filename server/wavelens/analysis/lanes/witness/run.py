"""Runs one wave through the blocks of a plan."""

from collections import Counter
from collections.abc import Callable, Iterator

from wavelens.analysis.lanes.flow.evaluator import block_chosen
from wavelens.analysis.lanes.terms.term import Term
from wavelens.analysis.lanes.witness.plan import Plan
from wavelens.analysis.lanes.witness.trial import Trial
from wavelens.ir.function import Block

_MOST_PASSES_WHILE_OTHERS_WAIT = 8


def values_at(
    goal: Block, term: Term, plan: Plan, trial: Trial, order: Callable[[Block], list[int]]
) -> Iterator[list[int]]:
    """The term in the lanes that run the goal together, each time. It ends if the launch is invalid."""
    if not _passes_tests(plan, trial):
        return
    waiting = {plan.start: list(trial.active)}
    came_from: dict[int, Block] = {}
    passes = Counter[Block]()
    while waiting:
        trial.allowance.spend(1)
        block = min(waiting, key=order) if len(waiting) > 1 else next(iter(waiting))
        lanes = trial.active = sorted(waiting.pop(block))
        if waiting and not plan.mixes_lanes:
            passes[block] += 1
            # One lane with a huge trip count would use up the trial. Those that have left can do without it.
            if passes[block] > _MOST_PASSES_WHILE_OTHERS_WAIT:
                continue
        _set_phis(block, plan, trial, came_from)
        if block is goal:
            values = _defined(term, trial)
            if values is None or not all(_is_kept(each, trial) for each in plan.promises):
                return
            yield values
        targets = _targets(block, plan, trial)
        if targets is None:
            return
        for lane, target in zip(lanes, targets, strict=True):
            if target and target in plan.ways and target is not plan.start:
                waiting.setdefault(target, []).append(lane)
                came_from[lane] = block


def _passes_tests(plan: Plan, trial: Trial) -> bool:
    """Leaves active the lanes that come to the start. At least two must."""
    for test in plan.tests:
        passed = _defined(test, trial)
        if passed is None:
            return False
        trial.active = [lane for lane, has_passed in zip(trial.active, passed, strict=True) if has_passed]
    return len(trial.active) > 1


def _is_kept(promise: Term, trial: Trial) -> bool:
    """A lane that does not come to the goal can break a promise too. One with poison never made it."""
    return 0 not in trial.of(promise)


def _defined(term: Term, trial: Trial) -> list[int] | None:
    """The values in the active lanes, unless one is poison."""
    values = trial.of(term)
    numbers = [number for lane in trial.active if (number := values[lane]) is not None]
    return numbers if len(numbers) == len(trial.active) else None


def _set_phis(block: Block, plan: Plan, trial: Trial, came_from: dict[int, Block]) -> None:
    phis = plan.phis.get(block, {})
    lanes_from: dict[Block | None, list[int]] = {}
    for lane in trial.active if phis else ():
        lanes_from.setdefault(came_from.get(lane), []).append(lane)
    # All the phis of a block read their inputs before any of them changes.
    arriving = [
        (symbol, lanes, trial.of(inputs[source]))
        for symbol, inputs in phis.items()
        for source, lanes in lanes_from.items()
        if source in inputs
    ]
    for each in arriving:
        trial.bind(*each)


def _targets(block: Block, plan: Plan, trial: Trial) -> list[Block | None] | None:
    """Where each active lane goes. None if one branches on poison."""
    way, branch = plan.ways[block], block.terminator
    if not isinstance(way, Term):
        return [way] * len(trial.active)
    choices = _defined(way, trial)
    return None if choices is None or branch is None else [block_chosen(branch, each) for each in choices]
