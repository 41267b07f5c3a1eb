"""Finds the barriers, fences or waits that end a race, and shows with a run that they do."""

from collections.abc import Sequence

from wavelens.analysis.cfg.dominators import Dominators
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import assumed_parting
from wavelens.ir.instructions import Instruction
from wavelens.machine.checkers.cures import CureTrial
from wavelens.machine.checkers.faults import Cure, Lack, Race, Races
from wavelens.machine.checkers.inspection import Inspector, Pausing
from wavelens.machine.launch import Launch

_MOST_CURES = 8
_MOST_TRIALS = 3


def cures_for(fault: Races, launch: Launch, inspector: Inspector) -> Pausing[tuple[Cure, ...]]:
    """Empty unless every wave reaches each barrier, and none of the races is left with the cures in place."""
    if fault.uneven_barrier:
        return ()
    facts, cures = inspector.program.facts, dict[Instruction, Cure]()
    later_sites = {race.later.site for race in fault.races}
    left: Sequence[Race] = fault.races
    for _ in range(_MOST_TRIALS):
        if not _add_cures(cures, left, facts) or len(cures) > _MOST_CURES:
            break
        guesses = inspector.tracer(launch)
        # No guess excuses a race here: these very accesses were shown to race.
        races = inspector.race_checker()
        trial = CureTrial(list(cures.values()), races, guesses)
        yield from inspector.run(launch, [guesses, races, trial])
        if trial.is_missed_by_some:
            break
        left = [each.race for each in races.suspects.values() if each.race.later.site in later_sites]
        if not left:
            return tuple(cures.values())
    return ()


def _add_cures(cures: dict[Instruction, Cure], races: Sequence[Race], facts: Facts) -> bool:
    """Returns whether any was new. One barrier serves all races whose two sides it lies between."""
    before = dict(cures)
    last_barrier_time = 0
    for race in sorted(races, key=lambda each: each.later.time):
        cure = _cure_for(race, facts)
        if cure is None:
            return False
        if cure.adds_barrier:
            if race.earlier.time < last_barrier_time <= race.later.time:
                continue
            last_barrier_time = race.later.time
        old = cures.get(cure.before, cure)
        cures[cure.before] = Cure(
            cure.before,
            cure.waits_for or old.waits_for,
            cure.fences or old.fences,
            cure.adds_barrier or old.adds_barrier,
        )
    return cures != before


def _cure_for(race: Race, facts: Facts) -> Cure | None:
    if race.earlier.time == race.later.time:
        return None
    waits_for = race.earlier.copy_counter if race.lack is Lack.WAIT else None
    barrier = race.earlier_barrier
    if race.is_across_barrier and barrier:
        if race.lack is Lack.FENCE:
            return None if barrier.callers else Cure(barrier.instruction, fences=True)
        return Cure(_with_its_fence(barrier.in_kernel), waits_for)
    place = _where_all_waves_come(race.later.site.in_kernel, facts)
    wave_size = facts.target.wave_size or 1
    if waits_for and race.earlier.item // wave_size == race.later.item // wave_size:
        return Cure(place, waits_for)
    return Cure(place, waits_for, adds_barrier=True)


def _with_its_fence(barrier: Instruction) -> Instruction:
    """The fence just above the barrier, or else the barrier."""
    instructions = barrier.block.instructions
    place = barrier.index - instructions[0].index
    return instructions[place - 1] if place and instructions[place - 1].opcode == "fence" else barrier


def _where_all_waves_come(access: Instruction, facts: Facts) -> Instruction:
    """The access, or if only some lanes run it, the branch at which they part from the rest."""
    parted, dominators = facts.get(assumed_parting).region, facts.get(Dominators)
    place = access
    while place.block in parted and (above := dominators.immediate(place.block)) and above.terminator:
        place = above.terminator
    return place
