"""Costs from the addresses that a run saw, in place of those that were worked out for the first pass."""

from collections.abc import Sequence

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.analysis.facts import Facts
from wavelens.analysis.memory.costs import Costed, Costs, Observed, Totals, authors_costs, shape_of
from wavelens.analysis.memory.pricing import LONGEST_LINE, Cost, Shape, costs_of_wave
from wavelens.analysis.memory.screening import may_have_findings
from wavelens.analysis.memory.spread import Wave, shifted
from wavelens.caches import bounded_cache
from wavelens.ir.function import Function
from wavelens.ir.instructions import Instruction

_OWN_MEMORIES: dict[int, str] = {AddressSpace.LDS: "lds", AddressSpace.PRIVATE: "private"}


class Tally:
    """Adds up the executions of one access."""

    def __init__(self, costed: Costed, memory: str, facts: Facts) -> None:
        """`memory` is where it turned out to point, which is news only for a flat pointer."""
        if costed.access.operation.space == "flat":
            costed = costed._replace(access=costed.access._replace(memory=memory))
        self._costed = costed
        self._shape = shape_of(costed.access, costed.machine, facts)
        self._worst: Cost | None = None
        self._observed = Observed()

    def add(self, waves: tuple[Wave, ...], times: int = 1) -> None:
        """One execution by these waves, which each have an active lane."""
        totals, first_wave, worst_waves = self._observed
        for wave in waves:
            costs = self._costs_of(wave)
            totals += _totals_of(costs, times)
            for cost in costs:
                if self._worst is None or cost.rank > self._worst.rank:
                    self._worst, worst_waves = cost._replace(wave=cost.wave and wave), waves
        self._observed = Observed(totals, first_wave or waves[0], worst_waves)

    def result(self) -> Costed:
        cost = self._worst or Cost(why_unknown="no lane ran it")
        return self._costed._replace(cost=cost, observed=self._observed)

    def _costs_of(self, wave: Wave) -> list[Cost]:
        if self._shape is None:
            return [Cost(why_unknown="the GPU is not known")]
        # Moving a wave by whole lines keeps its cost, and makes most waves equal to one that is priced.
        first = next(each for each in wave.offsets if each is not None)
        period = 2 * LONGEST_LINE
        return _costs_at(tuple(shifted(wave.offsets, -(first // period * period))), self._shape)


@bounded_cache(1024)
def _costs_at(offsets: tuple[int | None, ...], shape: Shape) -> list[Cost]:
    return costs_of_wave(Wave(0, offsets, None), 0, shape)


def _totals_of(costs: list[Cost], times: int) -> Totals:
    """For one wave, whose access became these machine accesses."""
    cycles = [each.conflicts.extra_cycles for each in costs if each.conflicts and not each.why_unknown]
    lines = [each.lines for each in costs if each.lines]
    return Totals(
        times,
        times * sum(cycles) if len(cycles) == len(costs) else None,
        times * sum(each.touched for each in lines),
        times * sum(each.fewest for each in lines),
    )


def memory_name(space: int) -> str:
    """For a region of the machine, which is never flat."""
    return _OWN_MEMORIES.get(space, "global")


def side_in(sides: Sequence[Costed], memory: str | None) -> Costed:
    """Of the two sides of a copy, the one in that memory. Any other access has only one side."""
    return next((each for each in sides if (each.access.memory == "lds") == (memory == "lds")), sides[0])


class RunCosts:
    """The tallies of one run, in the launched function and in those that it calls."""

    def __init__(self, launched: Facts, for_findings_only: bool) -> None:
        self._launched = launched
        self._for_findings_only = for_findings_only
        self._functions: dict[Function, tuple[Facts, Costs]] = {}
        self._tallies: dict[tuple[Instruction, str], Tally | None] = {}

    def tally_of(self, instruction: Instruction, memory: str) -> Tally | None:
        """None for an access that the cost model leaves out, such as a `memcpy`."""
        key = instruction, memory
        if key not in self._tallies:
            facts, costs = self._static(instruction.function)
            sides = costs.by_index.get(instruction.index)
            self._tallies[key] = Tally(side_in(sides, memory), memory, facts) if sides else None
        return self._tallies[key]

    def facts(self) -> list[Facts]:
        """For each function, facts in which its accesses have the run's costs. Rules and views take those."""
        self._static(self._launched.function)
        seen: dict[tuple[Instruction, str], Costed] = {}
        for each in (tally.result() for tally in self._tallies.values() if tally):
            # A flat pointer may have reached several memories, and the worst of them stands for it.
            key = each.access.instruction, each.access.operation.kind
            seen[key] = max(seen.get(key, each), each, key=lambda costed: costed.cost.rank)
        found = []
        for facts, static in self._functions.values():
            costs = [
                seen.get((each.access.instruction, each.access.operation.kind))
                or Tally(each, each.access.memory, facts).result()
                for each in static.all
            ]
            in_run = facts.supposing(Costs, Costs(facts, costs)).supposing(authors_costs, costs)
            found.append(in_run.supposing(may_have_findings, True))
        return sorted(found, key=lambda each: each.function is not self._launched.function)

    def _static(self, function: Function) -> tuple[Facts, Costs]:
        """What is known without a run, which includes the machine accesses that llc will make."""
        if function not in self._functions:
            facts = self._launched
            if function is not facts.function:
                facts = Facts(function, facts.target, facts.llvm_version)
            costs = Costs(facts, facts.get(authors_costs)) if self._for_findings_only else facts.get(Costs)
            self._functions[function] = facts, costs
        return self._functions[function]
