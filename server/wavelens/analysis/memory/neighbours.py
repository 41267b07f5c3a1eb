"""Judges an access together with those that use the rest of its cache lines.

A matrix epilogue stores 8 bytes to each of 32 rows, and then the next 8, and so on. Each store alone looks
scattered, but between them they fill every line, so no change of indices could save a byte of traffic.
"""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import signed
from wavelens.analysis.memory.accesses import Access
from wavelens.analysis.memory.costs import Costed, authors_costs
from wavelens.analysis.memory.pricing import LONGEST_LINE
from wavelens.analysis.memory.spread import Wave, strides_in
from wavelens.analysis.memory.triton import is_from_triton
from wavelens.caches import bounded_cache

Stretch = tuple[int, int]
"""A first byte and a count of bytes."""

# This bounds the work for thousands of accesses in a row. It covers several lines even with single bytes.
_MOST_STRETCHES = 256


class Together(NamedTuple):
    neighbours: int
    """How many other accesses lie beside it."""
    bytes_per_line: float
    """How much of each line that they touch they use."""


def together(costed: Costed, facts: Facts, in_whole_group: bool) -> Together:
    """In its worst wave, or else in all waves. It must have `lines`."""
    cost, access = costed.cost, costed.access
    assert cost.wave
    alone = 0, ((0, access.size),)
    neighbours, stretches = facts.get(_clusters).get((_family_of(access, facts), _start_of(access)), alone)
    waves = costed.waves if in_whole_group else (cost.wave,)
    return Together(neighbours, _bytes_per_line(waves, stretches, cost.line_size))


def _family_of(access: Access, facts: Facts) -> Hashable:
    """Equal for accesses that differ only by a constant."""
    loop = facts.get(Cycles).innermost(access.instruction.block)
    run_time_part: Hashable = access.address.atoms
    if access.array and facts.get(is_from_triton):
        # The parts of one block may differ by run-time values too, as `i % width` does, and still be close.
        run_time_part = access.array, tuple(strides_in(access.address).items())
    return access.operation.kind, access.address.column, run_time_part, loop


def _start_of(access: Access) -> int:
    return signed(access.address.constant, access.address.bits)


def _clusters(facts: Facts) -> dict[tuple[Hashable, int], tuple[int, tuple[Stretch, ...]]]:
    """For each access, the count of the others near it, and what they all cover from their lowest byte."""
    families: dict[Hashable, list[Stretch]] = {}
    for access in (each.access for each in facts.get(authors_costs) if each.access.memory != "lds"):
        families.setdefault(_family_of(access, facts), []).append((_start_of(access), access.size))
    found: dict[tuple[Hashable, int], tuple[int, tuple[Stretch, ...]]] = {}
    for family, members in families.items():
        clusters: list[list[Stretch]] = []
        for member in sorted(members):
            if not clusters or member[0] - clusters[-1][-1][0] >= LONGEST_LINE:
                clusters.append([])
            clusters[-1].append(member)
        for cluster in clusters:
            covered = _joined([(start - cluster[0][0], size) for start, size in cluster])
            summary = len(set(cluster)) - 1, tuple(covered[:_MOST_STRETCHES])
            found |= {(family, start): summary for start, _ in cluster}
    return found


def _joined(stretches: Sequence[Stretch]) -> list[Stretch]:
    """In order, with those that touch or overlap made one."""
    found: list[Stretch] = []
    for start, size in sorted(stretches):
        if found and start <= sum(found[-1]):
            first, length = found.pop()
            start, size = first, max(length, start + size - first)
        found.append((start, size))
    return found


@bounded_cache(1024)
def _bytes_per_line(waves: tuple[Wave, ...], stretches: tuple[Stretch, ...], line_size: int) -> float:
    rows: dict[Hashable, set[int]] = {}
    for wave in waves:
        for lane, offset in enumerate(wave.offsets):
            if offset is not None:
                rows.setdefault(wave.steps[lane] if wave.steps else (), set()).add(offset)
    lowest = min(map(min, rows.values()))
    used = lines = 0
    for offsets in rows.values():
        last_line = -1
        for start, size in _joined(
            [(each - lowest + at, size) for each in offsets for at, size in stretches]
        ):
            first_line = max(start // line_size, last_line + 1)
            last_line = (start + size - 1) // line_size
            used, lines = used + size, lines + last_line - first_line + 1
    return used / lines
