"""Looks for a launch in which the lanes of a wave differ.

Each trial gives every input a number, and runs one wave from just above the first phi that matters to the
place in question. In

    for (k = 128; k > 0; k /= 2)
        if (id < k) ...

the lanes of a wave agree for two passes, and the third is the witness. It has to be a launch that can happen:
only real inputs are chosen, all else is computed, and every test and promise that bears on them must hold.

Kernels also have preconditions that the IR omits, so two kinds of difference do not count. One goes away if
an input that is added to an id, or divides one, is a multiple of the wave size, as in `(%base + id) / 64`.
The other goes away with another common shape of a work-group that has rows.

Each search has its own allowance of work, so that no question can starve another.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from wavelens.analysis.facts import Facts, Gap
from wavelens.analysis.lanes.flow.evaluator import Evaluator
from wavelens.analysis.lanes.flow.every_pass import EveryPass
from wavelens.analysis.lanes.flow.parting import place_in_run
from wavelens.analysis.lanes.group.layout import Layout, in_wave
from wavelens.analysis.lanes.instructions.context import Allowance, OutOfWork
from wavelens.analysis.lanes.terms.columns import APART, Column
from wavelens.analysis.lanes.terms.term import Atom, Factor, Term, Unknown
from wavelens.analysis.lanes.witness.entries import Rows, entries_of
from wavelens.analysis.lanes.witness.ingredients import ingredients_of, is_atomic
from wavelens.analysis.lanes.witness.inputs import Inputs, telling_numbers
from wavelens.analysis.lanes.witness.plan import Plan, Planner
from wavelens.analysis.lanes.witness.run import comes_without_some, values_at
from wavelens.analysis.lanes.witness.stores import Stores
from wavelens.analysis.lanes.witness.trial import Trial
from wavelens.ir.function import Block
from wavelens.ir.instructions import Instruction

Subject = Callable[[Evaluator], Term]
Outcome = Callable[[Sequence[int]], bool]
"""Whether the values in the lanes that run together are what is looked for."""

_ATTEMPTS = 40
_WORK_PER_TRIAL = 1000
_WORK_PER_SEARCH = 6000
_LONG_RUNS = Gap("whether lanes differ at some branches or operands", "the loops before them run too long")


def are_different(values: Sequence[int]) -> bool:
    return len(set(values)) > 1


class _Question(NamedTuple):
    subject: Subject
    goal: Block
    via: Block | None
    shows: Callable[[Term, Plan, Trial], bool]


class Witnesses:
    def __init__(self, facts: Facts, exact: EveryPass) -> None:
        self._facts = facts
        self._planner_for = cache(lambda entry: Planner(facts, entry, exact))
        self._stores_for = cache(lambda planner: Stores(facts, planner.symbolic))
        self._order = cache(partial(place_in_run, facts=facts))

    def exist(self, subject: Subject, goal: Block, outcome: Outcome = are_different) -> bool:
        """Whether some launch has that outcome among the lanes that run the goal together."""

        def shows(term: Term, plan: Plan, trial: Trial) -> bool:
            return any(map(outcome, values_at(goal, term, plan, trial, self._order)))

        return self._exist(_Question(subject, goal, None, shows))

    def keep_some_lanes_from(self, goal: Block, branch: Instruction) -> bool:
        """Whether in some launch lanes part at the branch, and some but not all of them come to the goal."""

        def shows(_: Term, plan: Plan, trial: Trial) -> bool:
            return comes_without_some(goal, branch.block, plan, trial, self._order)

        return self._exist(_Question(lambda evaluator: evaluator.choice(branch), goal, branch.block, shows))

    def _exist(self, question: _Question) -> bool:
        for rows in Rows:
            entries = entries_of(self._facts, self._facts, rows)
            planners = map(self._planner_for, entries.some)
            found = next((each for each in planners if self._search(each, question)), None)
            if found is None:
                if entries.gap:
                    self._facts.note_gap(entries.gap)
                return False
            if not found.entry.guesses_rows:
                break
        return True

    def _search(self, planner: Planner, question: _Question) -> bool:
        term = question.subject(planner.symbolic)
        plan = None if term.is_same else planner.plan(term, question.goal, question.via)
        if plan is None:
            return False
        terms = [term, *plan.terms()]
        atoms = frozenset[Atom]().union(*(ingredients_of(each).atoms for each in terms))
        if not _tells_lanes_apart(terms, atoms):
            return False
        layout = planner.entry.layout
        masks = [each.known_part for each in (*plan.tests, *plan.promises) if not each.atoms]
        waves = [wave for wave in range(layout.wave_count) if _may_split(term, masks, layout, wave)]
        has_inputs = any(not atom.operands and atom.operation is not Unknown.SYMBOL for atom in atoms)
        has_inputs = has_inputs or any(atom.operation == "load" or is_atomic(atom) for atom in atoms)
        shows = partial(question.shows, term, plan)
        is_found = self._try(shows, layout, waves, telling_numbers(terms), has_inputs)
        return is_found and not any(map(self._stores_for(planner).may_decide, atoms))

    def _try(
        self,
        shows: Callable[[Trial], bool],
        layout: Layout,
        waves: list[int],
        telling: list[int],
        has_inputs: bool,
    ) -> bool:
        work_left, has_finished_one = _WORK_PER_SEARCH, not waves
        thresholds: list[int] = []
        for attempt, wave in _schedule(waves, has_inputs):
            # Every fourth attempt aims at what the first wave was seen to compare.
            numbers = thresholds if attempt % 4 == 2 and thresholds else telling
            inputs = Inputs(attempt, wave * layout.wave_size, numbers)
            allowances = Allowance(_WORK_PER_TRIAL), Allowance(_WORK_PER_TRIAL)
            aligned = Trial(layout, wave, inputs, allowances[0], aligns=True)
            try:
                if shows(aligned) and shows(Trial(layout, wave, inputs, allowances[1], aligns=False)):
                    return True
                has_finished_one = True
            except OutOfWork:
                pass
            if wave == waves[0] and not thresholds:
                thresholds = aligned.thresholds
            work_left -= sum(_WORK_PER_TRIAL - each.left for each in allowances)
            if work_left <= 0:
                break
        if not has_finished_one:
            self._facts.note_gap(_LONG_RUNS)
        return False


def _schedule(waves: list[int], has_inputs: bool) -> Iterator[tuple[int, int]]:
    """Each attempt with its wave. Every other one is for the first wave, and the rest go round them all."""
    if not has_inputs:
        yield from ((0, wave) for wave in waves)
    elif waves:
        for attempt in range(_ATTEMPTS):
            turn, is_for_next = divmod(attempt, 2)
            yield attempt, waves[turn % len(waves)] if is_for_next else waves[0]


def _tells_lanes_apart(terms: list[Term], atoms: frozenset[Atom]) -> bool:
    """Whether an id, an atomic or a lane's own input is anywhere. If not, no trial can show a difference."""
    if any(atom.operation is Unknown.OWN or is_atomic(atom) for atom in atoms):
        return True
    parts = (*terms, *(operand for atom in atoms for operand in atom.operands))
    return any(part.column or any(isinstance(factor, Column) for _, factor in part.atoms) for part in parts)


def _may_split(term: Term, masks: list[Factor], layout: Layout, wave: int) -> bool:
    """Whether the wave has two lanes that pass the masks and are not known to be equal."""
    lanes: Sequence[int] = range(len(in_wave(0, layout, wave)))
    classes = lanes if term.pattern is APART else in_wave(term.pattern or 0, layout, wave)
    for mask in masks:
        passed = in_wave(mask, layout, wave)
        lanes = [lane for lane in lanes if passed[lane]]
    return len({classes[lane] for lane in lanes}) > 1
