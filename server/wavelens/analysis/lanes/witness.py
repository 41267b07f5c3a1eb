"""Shows that lanes can differ, by finding inputs for which they do.

Each trial gives every input a number, and runs one wave from just above the first phi that matters to the
place in question. In

    for (k = 128; k > 0; k /= 2)
        if (id < k) ...

the lanes of a wave agree for two passes, and the third is the witness. An input of which nothing is known,
such as the result of an external call, gets one number for all lanes, so it causes no difference by itself.

A kernel often adds an input to an id, or divides an id by one: `(%base + id) / 64`. Such an input is nearly
always a multiple of the wave size, and then the lanes agree. So a difference only counts if it remains when
those inputs are rounded to such a multiple.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.cfg.dominators import Dominators
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes.evaluator import Evaluator
from wavelens.analysis.lanes.parting import is_reducible, place_in_run, sole_way_in
from wavelens.analysis.lanes.symbolic import Symbolic
from wavelens.analysis.lanes.terms import Atom, Term
from wavelens.analysis.lanes.trials import Trial, atoms_in, may_split, telling_numbers, tells_lanes_apart
from wavelens.ir.function import Block

_TRIALS = 40
# Past these limits, no witness is found.
_MOST_GUARDS = 32
_MOST_BLOCKS = 400
_MOST_STEPS_IN_TRIAL = 100
_MOST_PASSES_WHILE_OTHERS_WAIT = 8
_MOST_STEPS_IN_SEARCH = 400
_MOST_STEPS_IN_ALL = 30_000


class _Plan(NamedTuple):
    start: Block
    tests: list[Term]
    """What holds for the lanes that come to the start."""
    choices: dict[Block, Term | None]
    """For each block on the way, what its branch tests. With None, the lanes just head for the goal."""
    phis: dict[Block, dict[Atom, dict[Block, Term]]]
    mixes_lanes: bool = False
    """Whether a lane reads another's value."""


class Witnesses:
    def __init__(self, facts: Facts, exact: Evaluator, symbolic: Symbolic) -> None:
        self._facts = facts
        self._exact = exact
        self._symbolic = symbolic
        self._dominators = facts.get(Dominators)
        self._steps = self._last_step = 0
        self._place_of = cache(partial(place_in_run, facts=facts))

    def show_difference(self, term: Term, goal: Block) -> bool:
        """`term` is from the symbolic evaluator. Only lanes that run the goal together are compared."""
        plan = self._plan(term, goal)
        if plan is None:
            return False
        self._last_step = min(self._steps + _MOST_STEPS_IN_SEARCH, _MOST_STEPS_IN_ALL)
        layout, mask = self._exact.context.layout, self._exact.guards(goal).mask
        waves = [
            wave
            for wave in range(-(-layout.items // layout.wave_size))
            if may_split(term, mask, layout, wave)
        ]
        terms = list(_terms_of(plan, term))
        if not any(map(tells_lanes_apart, terms)):
            return False
        if not any(each.atoms for each in terms):
            return any(self._run(plan, term, goal, Trial(layout, wave, 0, [], False)) for wave in waves)
        telling = telling_numbers(terms)
        tipping: list[int] = []
        for number in range(_TRIALS if waves else 0):
            wave = waves[number // 2 % len(waves) if number % 2 else 0]
            # Every fourth trial aims at what the first wave was seen to compare.
            pool = tipping if number % 4 == 2 and tipping else telling
            rounded, exact = (Trial(layout, wave, number, pool, rounds) for rounds in (True, False))
            if self._run(plan, term, goal, rounded) and self._run(plan, term, goal, exact):
                return True
            tipping = tipping or rounded.tipping * (wave == waves[0])
        return False

    def _plan(self, term: Term, goal: Block) -> _Plan | None:
        """Grows, since each phi moves the start up, and each branch below the start may test more phis."""
        plan, needed = _Plan(goal, [], {}, {}), frozenset[Atom]()
        while True:
            found = [atoms_in(each) for each in _terms_of(plan, term)]
            if None in found or not self._dominators.is_reachable(goal):
                return None
            atoms = needed.union(*filter(None, found))
            if atoms == needed and plan.choices:
                return plan
            needed = atoms
            phis: dict[Block, dict[Atom, dict[Block, Term]]] = {}
            for symbol in sorted(needed & self._symbolic.symbols.keys(), key=lambda each: each.serial):
                block, inputs = self._symbolic.inputs_of(symbol)
                phis.setdefault(block, {})[symbol] = inputs
            start = self._above(goal, list(phis))
            way = _blocks_between(start, goal)
            if len(way) > _MOST_BLOCKS or (phis and not self._facts.get(is_reducible)):
                return None
            choices = {block: self._choice(block, way, needed) for block in way}
            mixes_lanes = any(each.operation in ("move", "shuffle") for each in needed)
            plan = _Plan(start, list(self._guards(start, needed)), choices, phis, mixes_lanes)

    def _above(self, goal: Block, merges: list[Block]) -> Block:
        start = goal
        for block in merges:
            while (start is block or not self._dominators.dominates(start, block)) and (
                up := self._dominators.immediate(start)
            ):
                start = up
        return start

    def _choice(self, block: Block, way: set[Block], needed: frozenset[Atom]) -> Term | None:
        onward = way.intersection(block.successors)
        if block.terminator is None or len(block.successors) < 2 or not onward or len(way) == 1:
            return None
        choice = self._symbolic.choice(block.terminator)
        return choice if len(onward) > 1 or self._matters(choice, block, needed) else None

    def _guards(self, start: Block, needed: frozenset[Atom]) -> Iterator[Term]:
        block: Block | None = start
        cycles = self._facts.get(Cycles)
        for _ in range(_MOST_GUARDS):
            if block is None:
                return
            way_in = sole_way_in(block, self._dominators)
            loop = cycles.innermost(way_in) if way_in else None
            # Every lane takes a loop's exit sooner or later, so its test holds none back.
            if way_in and (loop is None or start in loop):
                test = self._symbolic.test_into(block)
                if test and self._matters(test, way_in, needed):
                    yield test
            block = self._dominators.immediate(block)

    def _matters(self, test: Term, block: Block, needed: frozenset[Atom]) -> bool:
        """A test on other inputs, on which all lanes agree, can be taken to pass."""
        atoms = atoms_in(test)
        if atoms is not None and not (atoms and atoms.isdisjoint(needed | self._symbolic.symbols.keys())):
            return True
        return block.terminator is not None and not self._exact.choice(block.terminator).is_same

    def _run(self, plan: _Plan, term: Term, goal: Block, trial: Trial) -> bool:
        passed = [trial.of(test) for test in plan.tests]
        waiting = {plan.start: [lane for lane in trial.lanes if all(each[lane] for each in passed)]}
        came_from: dict[int, Block] = {}
        passes = Counter[Block]()
        for step in range(_MOST_STEPS_IN_TRIAL):
            self._steps += step > 0
            if not waiting or (step and self._steps > self._last_step):
                break
            block = min(waiting, key=self._place_of) if len(waiting) > 1 else next(iter(waiting))
            lanes = waiting.pop(block)
            passes[block] += bool(waiting)
            # One lane with a huge trip count would use up the trial. Those that have left can do without it.
            if passes[block] > _MOST_PASSES_WHILE_OTHERS_WAIT and waiting and not plan.mixes_lanes:
                continue
            # All the phis of a block read their inputs before any of them changes.
            arriving = [
                (symbol, [lane for lane in lanes if came_from.get(lane) is source], trial.of(value))
                for symbol, inputs in plan.phis.get(block, {}).items()
                for source, value in inputs.items()
                if any(came_from.get(lane) is source for lane in lanes)
            ]
            for each in arriving:
                trial.bind(*each)
            if block is goal and len(set(map(trial.of(term).__getitem__, lanes))) > 1:
                return True
            for lane, target in zip(lanes, _targets(block, plan, trial, lanes), strict=True):
                if target in plan.choices and target is not plan.start:
                    waiting.setdefault(target, []).append(lane)
                    came_from[lane] = block
        return False


def _terms_of(plan: _Plan, term: Term) -> Iterator[Term]:
    yield from (term, *plan.tests, *filter(None, plan.choices.values()))
    yield from (each for phis in plan.phis.values() for inputs in phis.values() for each in inputs.values())


def _blocks_between(start: Block, goal: Block) -> set[Block]:
    way = {start, goal}
    pending = [goal] * (goal is not start)
    for block in pending:
        if len(way) <= _MOST_BLOCKS:
            pending += set(block.predecessors) - way
            way.update(block.predecessors)
    return way


def _targets(block: Block, plan: _Plan, trial: Trial, lanes: list[int]) -> list[Block | None]:
    choice, successors = plan.choices[block], block.successors
    if choice is None:
        return [next((each for each in successors if each in plan.choices), None)] * len(lanes)
    values = trial.of(choice)
    if block.terminator and block.terminator.opcode == "br":
        return [successors[1 - values[lane]] for lane in lanes]
    by_index = {each.index: each for each in successors}
    return [by_index.get(values[lane]) for lane in lanes]
