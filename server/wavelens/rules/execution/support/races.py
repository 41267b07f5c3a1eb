"""What the three rules on races share: whose race it is, its words, its picture and its fix."""

from collections.abc import Iterator
from enum import Enum, auto

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.cfg.dominators import Dominators
from wavelens.machine.checkers.faults import Lack, Race, Races, Side, Sighting, Site
from wavelens.machine.events import Kind
from wavelens.rules.execution.support.cures import fix_for
from wavelens.rules.execution.support.race_picture import PicturedAccess, RacePicture
from wavelens.rules.execution.support.report import VERBS, Report
from wavelens.rules.execution.support.run_rule import Evidence
from wavelens.rules.rule import Finding, Note


class Blame(Enum):
    """Each race has one, and each has its rule."""

    BARRIER = auto()
    FENCE = auto()
    COPY = auto()


def blame_for(race: Race) -> Blame:
    if race.lack is Lack.BARRIER:
        return Blame.BARRIER
    has_copy = race.lack is Lack.WAIT or _is_copy(race.earlier) or _is_copy(race.later)
    return Blame.COPY if has_copy else Blame.FENCE


def races_with(blame: Blame, evidence: Evidence) -> Iterator["RaceReport"]:
    for races, sighting in evidence.certain(Races):
        if blame_for(races.first) is blame:
            yield RaceReport(evidence, sighting, races)


class RaceReport(Report):
    def __init__(self, evidence: Evidence, sighting: Sighting, races: Races) -> None:
        super().__init__(evidence, sighting)
        self.races = races
        self.race = races.first
        self._cures = sighting.cures

    def later_access(self) -> str:
        """Such as "lane 0 of wave 0 reads `@s[255]` at k.hip:9"."""
        race, later = self.race, self.race.later
        element = self.element(race.storage, race.offset, later.site)
        return f"{self.who(later.item)} {_verb(later)} {element}{self.at(later.site)}"

    def earlier_access(self) -> str:
        """Such as "lane 63 of wave 3 writes it at k.hip:8"."""
        earlier, later = self.race.earlier, self.race.later
        wave, lane = divmod(earlier.item, self.launch.wave_size)
        where = " in the same instruction" if earlier.time == later.time else self.at(earlier.site)
        if earlier.time != later.time and self._lies_in_earlier_pass():
            where += " in an earlier pass"
        return f"lane {lane} of wave {wave} {_verb(earlier)} it{where}"

    def race_finding(self, site: Site, message: str) -> Finding:
        race = self.race
        notes = [self._note_on(each) for each in (race.earlier, race.later) if each.site != site]
        array = self.bare_name(race.storage, race.later.site)
        sides = _pictured(race.earlier), _pictured(race.later)
        picture = RacePicture(array, race.storage.space, self.launch.wave_size, *sides, race.overlap)
        return self.finding(site, message, notes, fix_for(self._cures, self.facts), picture)

    def _note_on(self, side: Side) -> Note:
        element = self.element(self.race.storage, self.race.offset, side.site)
        return self.note(side.site, f"{self.who(side.item)} {_verb(side)} {element}")

    def _lies_in_earlier_pass(self) -> bool:
        earlier, later = (side.site.in_kernel for side in (self.race.earlier, self.race.later))
        is_same_site = self.race.earlier.site == self.race.later.site
        cycle = self.facts.get(Cycles).innermost(later.block)
        comes_after = earlier is not later and self.facts.get(Dominators).dominates(
            later.block, earlier.block
        )
        if earlier.block is later.block:
            comes_after = earlier.index > later.index
        return cycle is not None and (is_same_site or comes_after)


def _is_copy(side: Side) -> bool:
    return side.copy_counter is not None or ".lds" in (called_intrinsic(side.site.instruction) or "")


def _verb(side: Side) -> str:
    if _is_copy(side):
        return "copies from" if side.kind is Kind.LOAD else "copies to"
    return VERBS[side.kind]


def _pictured(side: Side) -> PicturedAccess:
    span = side.site.in_kernel.span
    return PicturedAccess(span, _verb(side), side.size, side.items, side.offsets, side.racing, side.item)
