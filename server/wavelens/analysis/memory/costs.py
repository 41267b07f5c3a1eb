"""What each access costs in its worst wave, as the machine access that it becomes part of."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from wavelens.amdgpu.memory_model import WIDEST_ACCESS
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import layout_of
from wavelens.analysis.memory.accesses import Access, accesses_of, operations_in
from wavelens.analysis.memory.machine_accesses import Machine, Piece, machine_accesses
from wavelens.analysis.memory.operations import Operation
from wavelens.analysis.memory.pricing import LONGEST_LINE, Cost, Shape, worst_cost
from wavelens.analysis.memory.spread import Spread, Wave, spread_of, waves_of
from wavelens.analysis.memory.triton import is_from_triton
from wavelens.caches import bounded_cache
from wavelens.ir.instructions import Instruction


@dataclass(frozen=True)
class Totals:
    """Over a whole run."""

    executions: int = 0
    """Each wave counts once for each time that it runs the access."""
    extra_cycles: int | None = None
    """None unless it reached LDS, and the cycles of every execution are known."""
    lines: int = 0
    fewest_lines: int = 0

    def __add__(self, other: "Totals") -> "Totals":
        if not (self.executions and other.executions):
            return self if self.executions else other
        is_known = self.extra_cycles is not None and other.extra_cycles is not None
        return Totals(
            self.executions + other.executions,
            (self.extra_cycles or 0) + (other.extra_cycles or 0) if is_known else None,
            self.lines + other.lines,
            self.fewest_lines + other.fewest_lines,
        )

    @property
    def waste(self) -> int:
        """The cycles or the requests that a perfect layout would save."""
        return (self.extra_cycles or 0) + self.lines - self.fewest_lines


class Observed(NamedTuple):
    """What a run saw of an access."""

    totals: Totals = Totals()
    first_wave: Wave | None = None
    worst_waves: tuple[Wave, ...] = ()
    """All the waves of the execution that had the worst one."""


class Costed(NamedTuple):
    access: Access
    machine: Machine
    spread: Spread | None
    """None if the address cannot be resolved without a run."""
    cost: Cost
    observed: Observed | None = None
    """If it has this, then the cost is from a run."""

    @property
    def waves(self) -> tuple[Wave, ...]:
        """Those among which `cost.wave` was the worst."""
        if self.observed:
            return self.observed.worst_waves
        return waves_of(self.spread) if self.spread else ()


class Costs:
    def __init__(self, facts: Facts, given: list[Costed] | None = None) -> None:
        self.all = (
            costs_of_accesses(accesses_of(facts.get(operations_in), facts), facts) if given is None else given
        )
        """In source order."""

    @cached_property
    def by_index(self) -> dict[int, list[Costed]]:
        """By the index of the instruction."""
        found: dict[int, list[Costed]] = {}
        for each in self.all:
            found.setdefault(each.access.instruction.index, []).append(each)
        return found


def authors_operations(facts: Facts) -> list[tuple[Instruction, Operation]]:
    """Those that an author can change. It leaves out Triton's LDS, which is most of a kernel's accesses."""
    is_triton = facts.get(is_from_triton)
    return [pair for pair in facts.get(operations_in) if not (is_triton and pair[1].space == "lds")]


def authors_costs(facts: Facts) -> list[Costed]:
    if facts.get(is_from_triton):
        return costs_of_accesses(accesses_of(facts.get(authors_operations), facts), facts)
    return facts.get(Costs).all


def shape_of(access: Access, machine: Machine, facts: Facts) -> Shape | None:
    """None if the GPU is not known."""
    gpu, layout, operation = facts.target.processor, facts.get(layout_of), access.operation
    if gpu is None or not layout.is_wave_size_known:
        return None
    kind = operation.kind if operation.form in ("plain", "ordered") else f"{operation.form} {operation.kind}"
    pieces = machine.pieces
    if access.memory != "lds" and access.size < WIDEST_ACCESS and access.size.bit_count() > 1:
        # Whether llc splits or widens an odd size such as 6, its lines are those that its own bytes need.
        pieces = (Piece(0, access.size),)
    return Shape(gpu, layout.wave_size, access.memory, kind, pieces)


def costs_of_accesses(accesses: list[Access], facts: Facts) -> list[Costed]:
    layout, found = facts.get(layout_of), []
    for access, machine in zip(accesses, machine_accesses(accesses, facts), strict=True):
        spread = spread_of(access.address, access.active, layout) if access.is_resolved else None
        if spread is None:
            cost = Cost()
        elif (shape := shape_of(access, machine, facts)) is None:
            cost = Cost(why_unknown="the GPU is not known")
        else:
            cost = _cost_of(spread, _start_of(access), shape)
        found.append(Costed(access, machine, spread, cost))
    return found


def _start_of(access: Access) -> int | None:
    """Where the first work-item's address lies in its cache line or, for LDS, in its 8 bytes."""
    if access.memory == "lds":
        return access.address.constant % 8
    is_known = access.array is not None and access.run_time_step >= LONGEST_LINE
    return access.address.constant % LONGEST_LINE if is_known else None


@bounded_cache(4096)
def _cost_of(spread: Spread, start: int | None, shape: Shape) -> Cost:
    return worst_cost(waves_of(spread), start, shape)
