"""Which values are the same in all active lanes of a wave."""

from functools import cached_property
from typing import NamedTuple

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.intrinsics import Divergence, divergence_of
from wavelens.analysis.cfg.control import ControlDependence
from wavelens.analysis.cfg.cycles import Cycle
from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.propagation import Caution, Propagation, Structure
from wavelens.analysis.uniformity.seeds import Source, SourceKind
from wavelens.analysis.uniformity.sources import find_seeds
from wavelens.ir.function import Block
from wavelens.ir.instructions import Argument, Instruction, Local, Operand
from wavelens.ir.values import Unresolved, Value


class TemporalUse(NamedTuple):
    """`value` is uniform, but on the way to `user`, `branch` makes lanes leave `cycle` at different times."""

    value: Instruction
    user: Instruction
    cycle: Cycle
    branch: Instruction


class Uniformity:
    """Show `is_divergent`, rest a fix on `is_uniform`, and rest a warning on `is_certainly_divergent`."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._structure = Structure(facts)
        self.seeds = facts.get(find_seeds)
        self._verdicts = Propagation(self._structure, self.seeds, Caution.ASSUMPTIONS)
        self._levels = {Caution.ASSUMPTIONS: self._verdicts}
        if not self._verdicts.ignored_undefined:
            self._levels[Caution.UNDEFINED_LANES] = self._verdicts
        self._regions: dict[Caution, dict[Block, Instruction]] = {}

    def at(self, caution: Caution) -> Propagation:
        if caution not in self._levels:
            self._levels[caution] = Propagation(self._structure, self.seeds, caution)
        return self._levels[caution]

    def is_divergent(self, value: Value) -> bool:
        """At its definition. An instruction without a result is divergent if an operand is."""
        if isinstance(value, Local):
            return self._verdicts.causes[value.index] is not None
        return isinstance(value, Unresolved)

    def is_uniform(self, use: Operand) -> bool:
        return self.is_uniform_at(use.value, use.user)

    def is_uniform_at(self, value: Value, user: Instruction) -> bool:
        """Whether all lanes that run `user` together hold the same value.

        Stricter than `not is_divergent`: lanes may have left the value's cycle at different times, or the
        value may be undefined in some of them.
        """
        if isinstance(value, Local):
            return not self.at(Caution.UNDEFINED_LANES).is_divergent_at(value, user)
        return not isinstance(value, Unresolved)

    def leaves_divergent_cycle(self, use: Operand) -> bool:
        """Whether the use is outside a cycle that holds its value and that lanes leave at different times."""
        return self._verdicts.departure(use.value, use.user) is not None

    def is_trivially_uniform(self, use: Operand) -> bool:
        """A constant, a uniform argument, or an always-uniform intrinsic in the block of the use."""
        value = use.value
        if isinstance(value, Instruction):
            intrinsic = intrinsic_of(value)
            is_always_uniform = (
                intrinsic is not None and divergence_of(intrinsic) is Divergence.ALWAYS_UNIFORM
            )
            return is_always_uniform and value.block is use.user.block and self.is_uniform(use)
        if isinstance(value, Argument):
            return value in self.seeds.always_uniform
        return self.is_uniform(use)

    def is_certainly_divergent(self, subject: Operand | Value, *, counting_arguments: bool = False) -> bool:
        """Whether a chain leads from a use, a value or a branch to a real source, with no assumption on it.

        With `counting_arguments`, the arguments of a callable function are real sources too.
        """
        caution = Caution.ARGUMENTS if counting_arguments else Caution.REAL_SOURCES
        if isinstance(subject, Operand):
            value, user = subject.value, subject.user
            return (
                isinstance(value, Local)
                and self._verdicts.is_divergent_at(value, user)
                and self.at(caution).is_divergent_at(value, user)
            )
        return (
            isinstance(subject, Local)
            and self.is_divergent(subject)
            and self.at(caution).causes[subject.index] is not None
        )

    @cached_property
    def divergent_values(self) -> list[Local]:
        """Arguments and results, in source order."""
        causes = self._verdicts.causes
        return [value for value in self._facts.function.locals if causes[value.index] and value.name]

    @cached_property
    def divergent_branches(self) -> list[Block]:
        """The blocks whose terminator may send lanes different ways, in source order."""
        return [branch.block for branch in self._branches(Caution.ASSUMPTIONS)]

    @cached_property
    def sources(self) -> list[Source]:
        """In source order, assumed ones included."""
        shown = (each for each in self.seeds.sources.values() if each.kind is not SourceKind.INACTIVE_LANES)
        return sorted(shown, key=lambda source: source.value.index)

    @cached_property
    def temporal_uses(self) -> list[TemporalUse]:
        """In the source order of the users."""
        if not self._verdicts.divergent_exits:
            return []
        return [
            TemporalUse(departure.value, user, departure.cycle, departure.branch)
            for user in self._facts.function.instructions
            for value in dict.fromkeys(user.inputs)
            if value and not self.is_divergent(value) and (departure := self._verdicts.departure(value, user))
        ]

    @property
    def joins(self) -> dict[Block, Instruction]:
        """The blocks that lanes reach by different edges, each with a divergent branch that parted them."""
        return self._verdicts.joins

    @property
    def divergent_exits(self) -> dict[Cycle, Instruction]:
        """The cycles that lanes leave at different times, each with a branch that causes it."""
        return self._verdicts.divergent_exits

    @property
    def assumed_cycles(self) -> dict[Cycle, Instruction]:
        """The irreducible cycles that are assumed divergent throughout, and the cycles in them."""
        return self._verdicts.assumed_cycles

    def controlling_branch(self, block: Block) -> Instruction | None:
        """A divergent branch that decides whether, or how often, each lane runs the block.

        It is a certainly divergent one if there is any.
        """
        if not self.divergent_branches or block not in self._region(Caution.ASSUMPTIONS):
            return None
        return next(region[block] for region in map(self._region, Caution) if block in region)

    def _region(self, caution: Caution) -> dict[Block, Instruction]:
        if caution not in self._regions:
            self._regions[caution] = self._facts.get(ControlDependence).regions(self._branches(caution))
        return self._regions[caution]

    def _branches(self, caution: Caution) -> list[Instruction]:
        causes = self.at(caution).causes
        lasts = (block.terminator for block in self._facts.function.blocks)
        return [last for last in lasts if last and causes[last.index] and _has_choice(last)]


def _has_choice(terminator: Instruction) -> bool:
    return len(terminator.block.successors) > 1 or terminator.target_count > 1
