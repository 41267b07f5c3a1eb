"""Runs a kernel on several guessed launches, and says which faults are the kernel's own."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from math import prod

from wavelens.analysis.facts import Facts
from wavelens.analysis.run_subjects import Subject, is_from_triton, subjects_in
from wavelens.ir.function import Block
from wavelens.machine.checkers.faults import (
    Absence,
    AbsentLane,
    Fault,
    Lack,
    Races,
    Sighting,
    UnreadHalfWave,
    UnreadPartials,
)
from wavelens.machine.checkers.inspection import Inspection, Inspector, Pausing, identity_of
from wavelens.machine.checkers.races import GlobalRaces
from wavelens.machine.endings import Ending
from wavelens.machine.events import Kind
from wavelens.machine.exploring.arguments import arguments_to_try, loop_bounds, short_count, untaken_edges
from wavelens.machine.exploring.observer import LoopCutter, Observer, Probe
from wavelens.machine.exploring.repairs import cures_for
from wavelens.machine.exploring.shapes import rows_to_try, shape_limits, tiles_of_arrays, tiles_to_try
from wavelens.machine.guess import guess_launch
from wavelens.machine.launch import Given, Launch, Triple
from wavelens.machine.listener import Listener
from wavelens.machine.outcome import Outcome
from wavelens.machine.program import Program

# An unrolled loop has a copy for its last pass, which runs only if the count is odd. With tiles of up to
# 256 elements, one of these gives an even count and the other an odd one.
_FIRST_INTEGER, _SECOND_INTEGER = 256, 272
_SMALL_INTEGER, _LARGE_INTEGER = 16, 4096
_MOST_LAUNCHES = 6
_STEPS_OF_A_START = 500
# Looking into a fault takes several more runs, which matter more than the time that they cost.
_EXTRA_FOR_FAULTS = 6
# However long a kernel is, a run may go through it a few times.
_WORK_FOR_EACH_INSTRUCTION = 2


class Survey:
    def __init__(self, facts: Facts, steps: int, is_users_launch: bool = False) -> None:
        self.sightings: list[Sighting] = []
        self.launches = 0
        self.stopped: Outcome | None = None
        """The first run that did not get to the end, unless a later one did."""
        self.guessed_shape: Triple | None = None
        self.observer = Observer()
        self._facts = facts
        self._steps = steps + _WORK_FOR_EACH_INSTRUCTION * len(facts.function.instructions)
        self._is_users_launch = is_users_launch
        self._has_finished = False
        self._has_clashes = False
        self._short: set[int] = set()
        """The positions of the arguments that made a loop too long."""
        self._limits = shape_limits(facts)
        self.program = Program(facts)
        work_for_a_run = None if is_users_launch else self._steps
        self._inspector = Inspector(self.program, _global_races(facts, is_users_launch), work_for_a_run)

    @property
    def covered(self) -> Container[Block]:
        """A run that stopped early may have left out the second access of a race."""
        return () if self.stopped else self.observer.first_steps

    def examine(self, launch: Launch, listeners: Sequence[Listener]) -> Pausing[Outcome]:
        """For the user's own launch, in place of `carry_out`. The listeners hear only its first run."""
        inspection = yield from self._inspector.inspect(launch, [self.observer, *listeners])
        self._steps += self._inspector.work
        yield from self._judge(inspection)
        return inspection.outcome

    def carry_out(self) -> Pausing[None]:
        first = yield from self._try(guess_launch(self._facts, integer=_FIRST_INTEGER))
        if self.stopped and self.stopped.ending is not Ending.NOT_MODELLED:
            second = guess_launch(self._facts, integer=_SMALL_INTEGER)
        else:
            second = self._shortened(guess_launch(self._facts, integer=_SECOND_INTEGER), with_remainder=True)
        if second.arguments != first.arguments and self._is_worth_another_size():
            yield from self._try(second)
        yield from self._reach_other_blocks(first)
        if self._may_mask_a_race():
            large = self._shortened(guess_launch(self._facts, integer=_LARGE_INTEGER), with_remainder=False)
            yield from self._try(large, again=True)
        for place, sighting in enumerate(self.sightings):
            if (
                isinstance(sighting.fault, Races)
                and sighting.is_certain
                and self._has_steps(_EXTRA_FOR_FAULTS)
            ):
                cures = yield from cures_for(sighting.fault, sighting.launch, self._inspector)
                self.sightings[place] = sighting._replace(cures=cures)

    def _has_steps(self, shares: int = 1) -> bool:
        return self._inspector.work < self._steps * shares

    def _is_worth_another_size(self) -> bool:
        has_branches = len(self.observer.first_steps) > 1
        return has_branches and self._has_steps(_EXTRA_FOR_FAULTS if self.sightings else 1)

    def _may_mask_a_race(self) -> bool:
        """With a size below its block's, Triton drops the results of whole waves, wrong or not."""
        is_harmless = self._has_clashes and not self.sightings
        return is_harmless and is_from_triton(self._facts) and self._has_steps(_EXTRA_FOR_FAULTS)

    def _reach_other_blocks(self, first: Launch) -> Pausing[None]:
        reached = self.observer.first_steps
        tried: list[object] = []
        for branch, target in untaken_edges(self._facts.function, reached):
            for changes in arguments_to_try(branch):
                if target in reached or self.launches >= _MOST_LAUNCHES or not self._has_steps():
                    break
                if (branch, changes) in tried:
                    continue
                tried.append((branch, changes))
                launch = self._shaped(_with_arguments(first, changes))
                # A probe has no checkers, and gives up soon after the place at which the branch ran before.
                patience = 2 * (reached[branch.block] + len(branch.block.instructions))
                probe = Probe({target})
                yield from self._inspector.run(replace(launch, max_steps=min(patience, self._steps)), [probe])
                if probe.has_arrived:
                    yield from self._try(launch)

    def _shaped(self, launch: Launch) -> Launch:
        return replace(launch, shape=self.guessed_shape or launch.shape)

    def _try(self, launch: Launch, again: bool = False) -> Pausing[Launch]:
        """Gives the launch as it was run, with smaller numbers for any loop that went on too long."""
        bounds = self._facts.get(loop_bounds)
        while True:
            cutter = LoopCutter(loop for loop, places in bounds.items() if not self._short.issuperset(places))
            inspection = yield from self._inspector.inspect(
                self._shaped(launch), [self.observer, cutter], again
            )
            if cutter.long_loop is None:
                yield from self._judge(inspection)
                return launch
            self._short.update(bounds[cutter.long_loop])
            launch = self._shortened(launch, with_remainder=False)

    def _shortened(self, launch: Launch, with_remainder: bool) -> Launch:
        return _with_arguments(
            launch, {each: short_count(self._facts, each, with_remainder) for each in self._short}
        )

    def _judge(self, inspection: Inspection) -> Pausing[None]:
        launch = inspection.launch
        self.launches += 1
        self._has_clashes |= inspection.has_clashes
        is_known = self._limits.is_exact and not self.observer.reads_rows
        sightings = [Sighting(fault, shown_by) for fault, shown_by in inspection.faults]
        if launch.is_shape_guessed and not is_known:
            inspection, sightings = yield from self._try_shapes(inspection)
            self.guessed_shape = inspection.launch.shape
        self._has_finished |= inspection.outcome.is_finished
        self.stopped = None if self._has_finished else self.stopped or inspection.outcome
        for sighting in sightings:
            if not any(_is_same(sighting, known) for known in self.sightings):
                self.sightings.append(sighting)

    def _try_shapes(self, first: Inspection) -> Pausing[tuple[Inspection, list[Sighting]]]:
        """Gives the shape that suits the kernel best. A fault is certain only if no shape makes it right."""
        arrays, has_rows = list(self.observer.lds_arrays), self.observer.reads_rows
        if not _wrong(first):
            return first, [Sighting(*each) for each in first.faults if self._limits.is_bounded]
        trials = [first]
        for shape in (tiles_to_try if has_rows else rows_to_try)(self._limits, arrays):
            if not self._has_steps(_EXTRA_FOR_FAULTS):
                return first, _uncertain(first)
            if shape != first.launch.shape:
                trial = yield from self._with_other_shape(first, shape)
                trials += [] if trial.is_refused else [trial]
                if not _wrong(trials[-1]):
                    break
        best = next((each for each in trials if _fits(each, has_rows)), None)
        some_shape_is_right = not _wrong(trials[-1])
        if best is None:
            common = [each for each in first.faults if all(_shows(trial, each[0]) for trial in trials)]
            return first, [Sighting(*each) for each in common] if common and not has_rows else _uncertain(
                first
            )
        if not _wrong(best):
            # The user has seen the first run's results, and must hear that they rest on a doubtful shape.
            is_first_likely = self._is_users_launch or (self._limits.is_bounded and not has_rows)
            return best, _uncertain(first) if is_first_likely else []
        shape = best.launch.shape
        if has_rows:
            is_meant = self._limits.is_exact or shape in tiles_of_arrays(self._limits, arrays)
            is_certain = is_meant and not some_shape_is_right
        else:
            is_at_bound = self._limits.is_bounded and prod(shape) == self._limits.most
            is_certain = is_at_bound or not some_shape_is_right
        # A barrier says that the author expects several waves, so what it fails to order is wrong anyway.
        certain = [Sighting(*each) for each in best.faults if is_certain or _lacks_only_fences(each[0])]
        return best, certain or _uncertain(best)

    def _with_other_shape(self, first: Inspection, shape: Triple) -> Pausing[Inspection]:
        """The start of a long run is often enough to show that the shape leaves the same gap."""
        fault, shown_by = first.faults[0]
        launch = replace(shown_by, shape=shape)
        if first.has_gaps and first.outcome.steps > 4 * _STEPS_OF_A_START:
            start = yield from self._inspector.inspect(
                replace(launch, max_steps=_STEPS_OF_A_START), again=True
            )
            if start.has_gaps and _shows(start, fault):
                return start
        return (yield from self._inspector.inspect(launch, [self.observer], again=True))


def _with_arguments(launch: Launch, changes: Mapping[int, Given]) -> Launch:
    return replace(launch, arguments=tuple(changes.get(*each) for each in enumerate(launch.arguments)))


def _global_races(facts: Facts, is_users_launch: bool) -> GlobalRaces:
    if is_users_launch:
        return GlobalRaces.ALL
    return GlobalRaces.ACROSS_BARRIERS if Subject.BARE_BARRIER in subjects_in(facts) else GlobalRaces.NONE


def _wrong(inspection: Inspection) -> bool:
    return any(not isinstance(fault, UnreadPartials | UnreadHalfWave) for fault, _ in inspection.faults)


def _fits(inspection: Inspection, has_rows: bool) -> bool:
    """Whether the kernel may have been written for this shape: its work-items fill its arrays and waves."""
    for fault, _ in inspection.faults:
        if isinstance(fault, AbsentLane) and fault.absence is Absence.NOT_LAUNCHED:
            return False
        # With rows of the wrong length, two work-items work out the same place for themselves.
        is_clash_of_stores = isinstance(fault, Races) and any(
            race.earlier.site == race.later.site and race.later.kind is Kind.STORE for race in fault.races
        )
        if has_rows and is_clash_of_stores:
            return False
    return not inspection.has_gaps


def _lacks_only_fences(fault: Fault) -> bool:
    return isinstance(fault, Races) and fault.first.lack is Lack.FENCE


def _shows(inspection: Inspection, fault: Fault) -> bool:
    return any(type(each) is type(fault) and each.site == fault.site for each, _ in inspection.faults)


def _uncertain(inspection: Inspection) -> list[Sighting]:
    return [Sighting(fault, launch, is_certain=False) for fault, launch in inspection.faults[:1]]


def _is_same(new: Sighting, known: Sighting) -> bool:
    """The shape is asked for only once. Another launch may show a race in another copy of a loop."""
    if not new.is_certain:
        return True
    if not known.is_certain:
        return False
    if isinstance(new.fault, Races) and isinstance(known.fault, Races):
        return not new.fault.traits.isdisjoint(known.fault.traits)
    return identity_of(new.fault) == identity_of(known.fault)
