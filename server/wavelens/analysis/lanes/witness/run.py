"""Runs one wave through the blocks of a plan."""

from collections import Counter
from collections.abc import Callable, Iterator

from wavelens.analysis.lanes.flow.evaluator import block_chosen
from wavelens.analysis.lanes.terms.term import Term
from wavelens.analysis.lanes.witness.plan import End, Plan
from wavelens.analysis.lanes.witness.trial import Trial
from wavelens.ir.function import Block

_MOST_PASSES_WHILE_OTHERS_WAIT = 8


Order = Callable[[Block], list[int]]


def values_at(goal: Block, term: Term, plan: Plan, trial: Trial, order: Order) -> Iterator[list[int]]:
    """The term in the lanes that run the goal together, each time. It ends if the launch is invalid."""
    for block in _run(plan, trial, order, given_up=set()):
        if block is goal:
            values = _defined(term, trial)
            if values is None or not _keeps_promises(plan, trial):
                return
            yield values


def comes_without_some(goal: Block, via: Block, plan: Plan, trial: Trial, order: Order) -> bool:
    """Whether lanes part at the end of `via`, and then only some of them run the goal together."""
    parted: set[int] = set()
    given_up: set[int] = set()
    for block in _run(plan, trial, order, given_up):
        if block is goal and not parted.isdisjoint(trial.active) and parted - given_up - set(trial.active):
            return _keeps_promises(plan, trial)
        if block is via and len(set(_targets(block, plan, trial) or ())) > 1:
            parted = set(trial.active)
    return False


def _run(plan: Plan, trial: Trial, order: Order, given_up: set[int]) -> Iterator[Block]:
    """Each block as it is entered, with the trial's active lanes and phis set. Adds to `given_up`."""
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
                given_up.update(lanes)
                continue
        _set_phis(block, plan, trial, came_from)
        yield block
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


def _keeps_promises(plan: Plan, trial: Trial) -> bool:
    """A lane that does not come to the goal can break a promise too. One with poison never made it."""
    return all(0 not in trial.of(promise) for promise in plan.promises)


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
    """Where each active lane goes. None if that is not known, or if one branches on poison."""
    way, branch = plan.ways[block], block.terminator
    if isinstance(way, End):
        return None if way is End.UNKNOWN else [None] * len(trial.active)
    if isinstance(way, Block):
        return [way] * len(trial.active)
    choices = _defined(way, trial)
    return None if choices is None or branch is None else [block_chosen(branch, each) for each in choices]
