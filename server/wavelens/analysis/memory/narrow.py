"""Finds sets of narrow accesses that wide ones could replace, and what stands in the way."""

from bisect import bisect
from collections.abc import Hashable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from wavelens.analysis.barriers import starts_barrier
from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.memory.accesses import Access
from wavelens.analysis.memory.costs import Costed, authors_costs
from wavelens.analysis.memory.divisibility import Lack, lacking_in_address, lacking_in_bounds
from wavelens.analysis.memory.machine_accesses import is_aligned_for
from wavelens.analysis.memory.reasons import usual_step
from wavelens.analysis.memory.triton import is_from_triton, multiplies_matrices
from wavelens.analysis.memory.wrapping import wrapping_sum
from wavelens.ir.instructions import Instruction

_NARROW = 4
_FEWEST = 8
# A vector that its mask has split is worth telling even if it is the only one.
_FEWEST_MASKED = 4


class Obstacle(Enum):
    MASK = auto()
    """Each element has a mask or a branch of its own."""
    WRAP = auto()
    """A 32-bit index may wrap between two of them."""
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
    lacking: list[Lack]
    """The values that are not known to be multiples of 16, where that is the cause."""
    wrapping_sum: Instruction | None = None


def narrow_sets(facts: Facts) -> Iterator[NarrowSet]:
    if "optnone" in facts.function.attributes:
        return
    groups: dict[Hashable, list[Costed]] = {}
    for each in filter(_is_narrow, facts.get(authors_costs)):
        access = each.access
        loop = facts.get(Cycles).innermost(access.instruction.block)
        groups.setdefault((access.operation.kind, access.array, access.size, loop), []).append(each)
    for group in groups.values():
        if len(group) < _FEWEST_MASKED:
            continue
        found = _side_by_side(group, facts) or _across_lanes(group, facts)
        if found and found.obstacle is Obstacle.MASK and _is_edge_of_wide_access(found, facts):
            continue
        if found and facts.get(is_from_triton):
            found = _as_triton_sees_it(found, facts)
        if found:
            yield found


def _is_small(costed: Costed) -> bool:
    piece = costed.machine.pieces[0]
    return max(costed.access.size, piece.size * piece.halves) <= _NARROW


def _is_narrow(costed: Costed) -> bool:
    access = costed.access
    return (
        _is_small(costed)
        and costed.spread is not None
        and access.operation.form == "plain"
        and access.memory != "private"
        and not access.address.is_same
    )


def _phase_of(access: Access, facts: Facts) -> int:
    """How many barriers come before it. Accesses on two sides of one can never be one."""
    return bisect(facts.get(_barrier_indexes), access.instruction.index)


def _barrier_indexes(facts: Facts) -> list[int]:
    return [call.index for call in facts.function.calls if starts_barrier(call)]


def _side_by_side(group: list[Costed], facts: Facts) -> NarrowSet | None:
    """Those that are next to another in the same lane."""

    def place(each: Costed, step: int = 0) -> Hashable:
        access, address = each.access, each.access.address
        return (
            _phase_of(access, facts),
            address.column,
            address.atoms,
            address.constant + step * access.size,
        )

    at = {place(each): each for each in group}
    members = [each for each in group if place(each, 1) in at or place(each, -1) in at]
    pairs = [(each.access, at[place(each, 1)].access) for each in members if place(each, 1) in at]
    masked = next((pair for pair in pairs if _have_own_masks(*pair)), None)
    if len(members) < (_FEWEST_MASKED if masked else _FEWEST):
        return None
    if masked:
        lacking = lacking_in_bounds(*masked, facts)
        is_worth_telling = lacking or len(members) >= _FEWEST
        return NarrowSet(members, Obstacle.MASK, lacking) if is_worth_telling else None
    first = pairs[0][0]
    if first.operation.offsets:
        return NarrowSet(members, Obstacle.SUB_WORD if first.size < _NARROW else Obstacle.ORDER, [])
    for pair in pairs:
        sums = [wrapping_sum(each, facts) for each in pair]
        if sums[0] is not sums[1]:
            return NarrowSet(members, Obstacle.WRAP, [], sums[1] or sums[0])
    is_aligned = any(is_aligned_for(each, 2 * each.size, facts) for each, _ in pairs)
    return NarrowSet(members, Obstacle.ORDER if is_aligned else Obstacle.ALIGNMENT, [])


def _is_edge_of_wide_access(found: NarrowSet, facts: Facts) -> bool:
    """Whether a wide access does their work wherever all the masks pass, which is the cure for masks."""
    return any(_start_of(each.access) in facts.get(_wide_starts) for each in found.members)


def _wide_starts(facts: Facts) -> set[Hashable]:
    return {_start_of(each.access) for each in facts.get(authors_costs) if not _is_small(each)}


def _start_of(access: Access) -> Hashable:
    return access.operation.kind, access.address


def _have_own_masks(first: Access, second: Access) -> bool:
    return first.tests != second.tests or first.instruction.block is not second.instruction.block


def _across_lanes(group: list[Costed], facts: Facts) -> NarrowSet | None:
    """Those whose lanes are side by side, which is the usual way to read whole words outside Triton."""
    first, is_triton = group[0].access, facts.get(is_from_triton)
    if first.memory == "lds" or not (first.size < _NARROW or is_triton):
        return None
    by_phase: dict[int, list[Costed]] = {}
    for each in group:
        if usual_step(each) == first.size:
            by_phase.setdefault(_phase_of(each.access, facts), []).append(each)
    members = [each for phase in by_phase.values() if len(phase) > 1 for each in phase]
    if len(members) < _FEWEST:
        return None
    lacking = lacking_in_bounds(members[0].access, None, facts) if is_triton else []
    return NarrowSet(members, Obstacle.LAYOUT, lacking)


def _as_triton_sees_it(found: NarrowSet, facts: Facts) -> NarrowSet | None:
    """None if Triton knew all that it could, so that the width was its own choice."""
    first = found.members[0].access
    may_be_accumulator = first.operation.kind == "store" and facts.get(multiplies_matrices)
    if found.obstacle is Obstacle.LAYOUT and may_be_accumulator and not facts.target.kernel_names:
        return None
    if in_address := lacking_in_address(first, facts):
        # Triton masks each narrow access by itself, so the masks are then a result and not the cause.
        return found._replace(obstacle=Obstacle.ALIGNMENT, lacking=[*in_address, *found.lacking])
    return found if found.lacking or found.obstacle is Obstacle.MASK else None
