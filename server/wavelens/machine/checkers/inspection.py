"""Runs a launch with all the checkers, and gives the faults that stand up to a second look.

The first run is quick, and only notices. If it saw anything, the work-groups in question run again, with
marks on the guesses and on the suspect values. That shows which faults a guess caused, and which do harm.
"""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from wavelens.analysis.facts import Facts
from wavelens.ir.debug_info import DebugInfo
from wavelens.ir.function import Function
from wavelens.ir.instructions import Instruction
from wavelens.machine.checkers.absent_lanes import AbsentLaneChecker
from wavelens.machine.checkers.bounds import BoundsChecker
from wavelens.machine.checkers.causes import by_cause, with_barrier_counts
from wavelens.machine.checkers.dropped_halves import DroppedHalves
from wavelens.machine.checkers.faults import Fault, Overrun, Race, Races, UnwrittenRead
from wavelens.machine.checkers.guesses import GuessTracer
from wavelens.machine.checkers.meter import Meter
from wavelens.machine.checkers.optional_barriers import OptionalBarriers
from wavelens.machine.checkers.races import GlobalRaces, RaceChecker, Suspect, loads_of
from wavelens.machine.checkers.racy_values import RacyValues
from wavelens.machine.checkers.steering import Steering
from wavelens.machine.checkers.unwritten import UnwrittenChecker, UnwrittenReads
from wavelens.machine.checkers.uses import UndefinedUses
from wavelens.machine.checkers.wrapping import WrapChecker, WrapSpotter
from wavelens.machine.endings import Ending
from wavelens.machine.launch import Launch, Triple
from wavelens.machine.listener import Listener
from wavelens.machine.outcome import Outcome
from wavelens.machine.program import Program
from wavelens.machine.running import run

_Result = TypeVar("_Result")
Pausing = Generator[None, None, _Result]

_MOST_GROUPS_RUN_AGAIN = 6
_MOST_ROUNDS = 3
_REFUSALS = (Ending.BROKEN_ASSUMPTION, Ending.TRAPPED)


@dataclass
class Inspection:
    launch: Launch
    outcome: Outcome
    faults: list[tuple[Fault, Launch]] = field(default_factory=list)
    """Each with a launch that shows it."""
    has_gaps: bool = False
    """Whether something lay outside an array or was never written, even if a race is blamed for it."""
    has_clashes: bool = False
    """Whether two waves touched the same bytes in no order, even if nothing came of it."""

    @property
    def is_refused(self) -> bool:
        """Whether the kernel's own assertion or assumption rules out these guesses."""
        return bool(self.launch.guessed) and self.outcome.ending in _REFUSALS


class Inspector:
    """For any number of launches of one function. It holds IR, so it must not outlive an edit."""

    def __init__(self, program: Program, in_global: GlobalRaces, work_for_a_run: int | None) -> None:
        """`work_for_a_run` is None for the user's own launch, which has its own limits."""
        self.program = program
        self.work = 0
        """Of all its runs so far, as `Meter` counts it."""
        self._work_for_a_run = work_for_a_run
        self._steerings: dict[Triple, Steering] = {}
        self._judged: set[tuple[Triple, object]] = set()
        """What a first run has noticed and a second has looked into, with the work-group's shape."""
        self._in_global = in_global
        self._is_users_launch = work_for_a_run is None
        self._facts = {program.facts.function: program.facts}
        self._debug_info = DebugInfo(program.facts.function.scope.module)

    def facts_of(self, function: Function) -> Facts:
        if function not in self._facts:
            self._facts[function] = Facts(function, self.program.facts.target)
        return self._facts[function]

    def run(self, launch: Launch, listeners: Sequence[Listener]) -> Pausing[Outcome]:
        meter = Meter(self._work_for_a_run)
        outcome = yield from run(self.program, launch, [*listeners, meter])
        self.work += outcome.steps + meter.extra_work
        return outcome

    def race_checker(self, guesses: GuessTracer | None = None) -> RaceChecker:
        return RaceChecker(self.facts_of, self.program.facts, self._in_global, guesses)

    def tracer(self, launch: Launch) -> GuessTracer:
        """It knows from earlier runs which branches a guess steers."""
        steering = self._steerings.setdefault(launch.shape, Steering(self.facts_of))
        steering.arrivals.clear()
        return GuessTracer(steering, is_guessing=bool(launch.guessed) or not self._is_users_launch)

    def inspect(
        self, launch: Launch, listeners: Sequence[Listener] = (), again: bool = False
    ) -> Pausing[Inspection]:
        """`listeners` hear only the first run. Without `again`, it may leave out faults that it has given."""
        races, bounds, unwritten = self.race_checker(), BoundsChecker(), UnwrittenReads()
        absent, wraps, halves = (
            AbsentLaneChecker(launch.wave_size),
            WrapSpotter(self.facts_of),
            DroppedHalves(),
        )
        uses = UndefinedUses([bounds.value_used, unwritten.value_used, absent.value_used])
        checkers = [races, bounds, unwritten, absent, uses, wraps if self._is_users_launch else halves]
        inspection = Inspection(launch, (yield from self.run(launch, [*checkers, *listeners])))
        inspection.has_clashes = bool(races.suspects)
        if inspection.is_refused or inspection.outcome.ending is Ending.STOPPED:
            return inspection
        noticed = {
            (launch.shape, each)
            for checker in (races, bounds, unwritten, absent, wraps)
            for each in checker.groups
        }
        if noticed <= self._judged and noticed and not again:
            return inspection
        self._judged |= noticed
        groups = [*bounds.groups.values(), *unwritten.groups.values(), *absent.groups.values()]
        groups += (each for ends in (*races.groups.values(), *wraps.groups.values()) for each in ends)
        for group in list(dict.fromkeys(groups))[:_MOST_GROUPS_RUN_AGAIN]:
            alone = replace(launch, only_group=group) if launch.group_count > 1 else launch
            faults = yield from self._look_again(alone, races.suspects.values(), list(wraps.groups))
            inspection.has_gaps |= any(isinstance(each, Overrun | UnwrittenRead) for each in faults)
            inspection.faults += ((each, alone) for each in faults)
        if not (launch.guessed or wraps.groups) and launch.group_count > 1:
            # An overrun may rest on what earlier work-groups wrote, and then shows only in the whole launch.
            inspection.faults += ((each, launch) for each in bounds.overruns.values())
        if inspection.outcome.is_finished and not (self._is_users_launch or inspection.faults):
            inspection.faults += ((each, launch) for each in halves.found())
        inspection.faults = _one_for_each_cause(inspection.faults)
        return inspection

    def _look_again(
        self, launch: Launch, suspects: Iterable[Suspect], wrapping: list[Instruction]
    ) -> Pausing[list[Fault]]:
        loads = loads_of(suspects)
        faults: list[Fault] = []
        for _ in range(_MOST_ROUNDS):
            # A loop's first pass runs before its exit shows that a guess steers it. The next round knows.
            guesses = self.tracer(launch)
            changes = guesses.steering.changes
            races, bounds, unwritten = (
                self.race_checker(guesses),
                BoundsChecker(guesses),
                UnwrittenChecker(guesses),
            )
            absent, wraps = AbsentLaneChecker(launch.wave_size, guesses), WrapChecker(wrapping)
            racy = RacyValues(loads, races)
            uses = UndefinedUses([bounds.value_used, unwritten.value_used, absent.value_used], guesses)
            checkers = [guesses, races, racy, bounds, unwritten, absent, uses, *([wraps] if wrapping else [])]
            outcome = yield from self.run(launch, [*checkers, OptionalBarriers(self.facts_of, races)])
            faults = [
                *wraps.found.values(),
                *bounds.overruns.values(),
                *absent.found.values(),
                *unwritten.reads(),
            ]
            if guesses.steering.changes == changes or not (faults or races.suspects):
                break
        left = [each for each in races.suspects.values() if racy.signals.isdisjoint(each.loads)]
        harmful = yield from self._harmful(launch, left, racy.used, outcome)
        if outcome.is_finished:
            harmful = [with_barrier_counts(each, races.ordering, launch.wave_size) for each in harmful]
        return [*harmful, *faults]

    def _harmful(
        self, launch: Launch, suspects: list[Suspect], used: set[Instruction], outcome: Outcome
    ) -> Pausing[list[Races]]:
        """The races by cause, for each cause that makes a value uncertain which the kernel then uses."""
        of_race = {id(each.race): each for each in suspects}
        causes = by_cause([each.race for each in suspects], self._debug_info)

        def does_harm(race: Race) -> bool:
            suspect = of_race[id(race)]
            if suspect.is_surely_used or not used.isdisjoint(suspect.loads):
                return True
            # A run that was cut short cannot show a use. Code throws away only the edges of a read.
            return not outcome.is_finished and any(np.mean(each) > 1 / 2 for each in suspect.loads.values())

        seen = used
        for _ in range(_MOST_ROUNDS):
            open_races = [
                race for each in causes if not any(map(does_harm, each.races)) for race in each.races
            ]
            loads = loads_of(of_race[id(race)] for race in open_races)
            if not (seen and loads):
                break
            # Where two uncertain values meet, only one mark goes on. So follow the others by themselves.
            checker = self.race_checker()
            racy = RacyValues(loads, checker)
            yield from self.run(launch, [checker, racy])
            seen = racy.used
            used = used | seen
        return [each for each in causes if any(map(does_harm, each.races))]


def _one_for_each_cause(faults: list[tuple[Fault, Launch]]) -> list[tuple[Fault, Launch]]:
    """An array that is raced on or overrun is also read before it is written, which is no further fault."""
    kept: dict[object, tuple[Fault, Launch]] = {}
    blamed: set[str] = set()
    for fault, launch in faults:
        if isinstance(fault, Races):
            blamed.update(race.storage.name for race in fault.races)
        elif isinstance(fault, Overrun):
            blamed.add(fault.storage.name)
        kept.setdefault(identity_of(fault), (fault, launch))
    return [
        each
        for each in kept.values()
        if not (isinstance(each[0], UnwrittenRead) and each[0].storage.name in blamed)
    ]


def identity_of(fault: Fault) -> object:
    """Equal for two sightings of one fault."""
    if isinstance(fault, Overrun | UnwrittenRead):
        return type(fault), fault.storage.name
    return type(fault), fault.site
