"""Finds sets of narrow accesses that wide ones could replace, and what stands in the way."""

from collections.abc import Hashable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.memory.costs import Costed, Costs
from wavelens.analysis.memory.reasons import usual_step

NARROW = 4
FEWEST = 8


class Obstacle(Enum):
    MASK = auto()
    """Each element has a mask or a branch of its own."""
    ALIGNMENT = auto()
    ORDER = auto()
    """Something between them may touch the same memory."""
    SUB_WORD = auto()
    """llc merges buffer intrinsics only in whole words."""
    LAYOUT = auto()
    """Neighbouring elements went to neighbouring lanes, rather than to the same one."""


class NarrowSet(NamedTuple):
    members: list[Costed]
    obstacle: Obstacle


def narrow_sets(facts: Facts) -> Iterator[NarrowSet]:
    if "optnone" in facts.function.attributes:
        return
    groups: dict[Hashable, list[Costed]] = {}
    for each in facts.get(Costs).all:
        access = each.access
        is_narrow = (
            access.size <= NARROW and each.machine.pieces[0].size * each.machine.pieces[0].halves <= NARROW
        )
        if (
            is_narrow
            and each.spread
            and access.operation.form == "plain"
            and access.memory != "private"
            and not access.address.is_same
        ):
            loop = facts.get(Cycles).innermost(access.instruction.block)
            groups.setdefault((access.operation.kind, access.array, access.size, loop), []).append(each)
    for group in groups.values():
        if len(group) >= FEWEST and (found := _side_by_side(group) or _across_lanes(group, facts)):
            yield found


def _side_by_side(group: list[Costed]) -> NarrowSet | None:
    """Those that are next to another in the same lane."""

    def place(each: Costed, step: int = 0) -> Hashable:
        address = each.access.address
        return address.column, address.atoms, address.constant + step * each.access.size

    at = {place(each): each for each in group}
    members = [each for each in group if place(each, 1) in at or place(each, -1) in at]
    if len(members) < FEWEST:
        return None
    pairs = [(each.access, at[place(each, 1)].access) for each in members if place(each, 1) in at]
    if any(a.tests != b.tests or a.instruction.block is not b.instruction.block for a, b in pairs):
        return NarrowSet(members, Obstacle.MASK)
    operation = members[0].access.operation
    if operation.offsets:
        return NarrowSet(members, Obstacle.SUB_WORD if members[0].access.size < NARROW else Obstacle.ORDER)
    is_aligned = any((a.operation.alignment or a.size) >= min(NARROW, 2 * a.size) for a, _ in pairs)
    return NarrowSet(members, Obstacle.ORDER if is_aligned else Obstacle.ALIGNMENT)


def _across_lanes(group: list[Costed], facts: Facts) -> NarrowSet | None:
    """Those whose lanes are side by side, which is the usual way to read whole words outside Triton."""
    first = group[0].access
    if first.memory == "lds" or not (first.size < NARROW or is_from_triton(facts)):
        return None
    members = [each for each in group if usual_step(each) == first.size]
    return NarrowSet(members, Obstacle.LAYOUT) if len(members) >= FEWEST else None


def is_from_triton(facts: Facts) -> bool:
    """Triton declares this one array for all of a kernel's LDS, and passes every argument `inreg`."""
    function = facts.function
    is_inreg = bool(function.arguments) and all("inreg" in each.attributes for each in function.arguments)
    return function.scope.defines("@global_smem") or (
        is_inreg and function.calling_convention == "amdgpu_kernel"
    )
