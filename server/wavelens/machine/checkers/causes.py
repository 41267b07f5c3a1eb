"""Puts the races that have one cause together, so that one missing barrier is reported once."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from wavelens.ir.debug_info import DebugInfo
from wavelens.machine.checkers.faults import Lack, Race, Races, Site, UnevenBarrier
from wavelens.machine.checkers.ordering import Ordering


def by_cause(races: Sequence[Race], debug_info: DebugInfo) -> list[Races]:
    """In the order in which they first showed. Races that share any of their `_traits` have one cause."""
    groups: list[tuple[set[Hashable], list[Race]]] = []
    for race in races:
        traits, members = set(_traits(race, debug_info)), [race]
        for other_traits, others in [group for group in groups if group[0] & traits]:
            groups.remove((other_traits, others))
            traits |= other_traits
            members += others
        groups.append((traits, members))
    causes = (Races(tuple(sorted(members, key=_when)), frozenset(traits)) for traits, members in groups)
    return sorted(causes, key=lambda cause: _when(cause.first))


def with_barrier_counts(cause: Races, ordering: Ordering, wave_size: int) -> Races:
    """For a run that has ended, so that a wave which passed fewer barriers will not catch up."""
    first = cause.first
    waves = [side.item // wave_size for side in (first.earlier, first.later)]
    passed = [ordering.barriers_passed_by(wave) for wave in waves]
    if first.lack is Lack.BARRIER and passed[0].total() != passed[1].total():
        more, fewer = (0, 1) if passed[0].total() > passed[1].total() else (1, 0)
        for site in passed[more] - passed[fewer]:
            # A wave that has ended before the race is not behind: the barriers that it missed came too late.
            if site in (first.last_barrier, first.earlier_barrier):
                return replace(cause, uneven_barrier=UnevenBarrier(site, waves[more], waves[fewer]))
    return cause


def _when(race: Race) -> tuple[int, int]:
    return race.later.time, -race.earlier.time


def _traits(race: Race, debug_info: DebugInfo) -> Iterator[Hashable]:
    yield "the same stretch between barriers", race.last_barrier, race.storage.space
    yield "the same access", race.later.site
    if race.lack is Lack.WAIT:
        # One wait serves several copies, which are often read with a barrier between them.
        yield "the same counter", race.earlier.copy_counter
    earlier, later = (_source_of(side.site, debug_info) for side in (race.earlier, race.later))
    if earlier and later:
        yield "copies of the same source lines", frozenset((earlier, later))
    else:
        # Without debug information, an unrolled loop shows only as the same kind of race again.
        yield "the same kind", race.storage.name, race.earlier.kind, race.later.kind, race.lack


def _source_of(site: Site, debug_info: DebugInfo) -> tuple[Hashable, ...]:
    chain = (*site.callers, site.instruction)
    frames = (frame for each in chain for frame in debug_info.frames(each.attachments.get("dbg")))
    return tuple((frame.filename, frame.line) for frame in frames if frame.line)
