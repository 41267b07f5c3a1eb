"""Spreads divergence from its sources, breadth first, so that each value's cause is on a shortest chain.

Divergence passes to the users of a value, to the phis where the sides of a branch join, and out of loops:

    loop:
      %i = phi i32 [ 0, %entry ], [ %next, %loop ]
      %next = add i32 %i, 1
      %found = icmp eq i32 %i, %id
      br i1 %found, label %done, label %loop
    done:
      %twice = shl i32 %i, 1

All lanes that are still in the loop have the same %i, so it is uniform. But lane 3 leaves with 3 and lane 5
with 5, and they run %done together, so %twice is divergent. This is *temporal divergence*, and the use of %i
outside its loop is a `Departure`.
"""

from enum import IntEnum
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from wavelens.analysis.cfg.cycles import Cycle, Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.acyclic import AcyclicGraph
from wavelens.analysis.uniformity.crossings import Crossings, Taken, escaping_uses
from wavelens.analysis.uniformity.irreducible import IrreducibleCycles
from wavelens.analysis.uniformity.joins import Consequences, JoinSearch
from wavelens.analysis.uniformity.seeds import Seeds, SourceKind
from wavelens.ir.constants import Undefined
from wavelens.ir.function import Block
from wavelens.ir.instructions import Instruction, Local
from wavelens.ir.values import Value

# A value is open until it is found divergent. A pinned one stays uniform whatever its operands are, and a
# gated one becomes divergent only through certain operands, as `_opens_gate` decides.
_OPEN, _DIVERGENT, _PINNED, _GATED = range(4)


class Caution(IntEnum):
    """How much counts as divergent. Each level includes those before it."""

    REAL_SOURCES = 0
    ARGUMENTS = 1
    ASSUMPTIONS = 2
    """The verdicts that users see."""
    UNDEFINED_LANES = 3
    """Also values that are the same wherever they are defined, but are undefined in some lanes."""


_NEEDED_CAUTION = {
    SourceKind.REAL: Caution.REAL_SOURCES,
    SourceKind.ARGUMENT: Caution.ARGUMENTS,
    SourceKind.ASSUMPTION: Caution.ASSUMPTIONS,
    SourceKind.INACTIVE_LANES: Caution.UNDEFINED_LANES,
}


class Departure(NamedTuple):
    """A value is used outside a cycle that `branch` makes lanes leave at different times."""

    value: Instruction
    cycle: Cycle
    branch: Instruction


class Structure:
    """What all levels of caution share. None of it is built until a branch is divergent."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts

    @cached_property
    def graph(self) -> AcyclicGraph:
        return AcyclicGraph(self.facts.function, self.facts.get(Cycles))

    @cached_property
    def escapes(self) -> Crossings[tuple[Instruction, Instruction]]:
        return escaping_uses(self.facts.get(Cycles))

    @cached_property
    def irreducible(self) -> IrreducibleCycles:
        return IrreducibleCycles(self.facts, self.graph)


class Propagation:
    def __init__(self, structure: Structure, seeds: Seeds, caution: Caution) -> None:
        self._structure = structure
        self._facts = structure.facts
        self._seeds = seeds
        self.caution = caution
        count = len(self._facts.function.locals)
        self.causes: list[Local | None] = [None] * count
        """By index: the operand or branch that made a value divergent, itself for a source, else None."""
        self.joined: set[Local] = set()
        self.departed: dict[Local, Departure] = {}
        self.tangled: dict[Local, Cycle] = {}
        """These three hold the values that a branch made divergent: at a join, after a loop, or in an
        irreducible cycle."""
        self.joins: dict[Block, Instruction] = {}
        self.divergent_exits: dict[Cycle, Instruction] = {}
        self.assumed_cycles: dict[Cycle, Instruction] = {}
        self.ignored_undefined = bool(seeds.shuffles)
        """Whether the last level of caution could find more."""
        self._states = bytearray(count)
        self._queue: list[Local] = []
        self._arrived: dict[Instruction, set[Value]] = {}
        self._escaped: Taken = {}
        self._seed()
        self._run()

    def departure(self, value: Value, user: Instruction) -> Departure | None:
        """Why lanes at `user` may hold the value from different iterations, if they may."""
        if not self.divergent_exits or not isinstance(value, Instruction) or value.block is user.block:
            return None
        cycle = self._nearest_divergent_exit.get(self._facts.get(Cycles).innermost(value.block))
        if cycle is None or (user.block in cycle and cycle not in self.assumed_cycles):
            return None
        return Departure(value, cycle, self.divergent_exits[cycle])

    def is_divergent_at(self, value: Local, user: Instruction) -> bool:
        return self.causes[value.index] is not None or self.departure(value, user) is not None

    @cached_property
    def _nearest_divergent_exit(self) -> dict[Cycle | None, Cycle | None]:
        nearest: dict[Cycle | None, Cycle | None] = {}
        for cycle in self._facts.get(Cycles):
            nearest[cycle] = cycle if cycle in self.divergent_exits else nearest.get(cycle.parent)
        return nearest

    @cached_property
    def _search(self) -> JoinSearch:
        return JoinSearch(self._structure.graph)

    def _seed(self) -> None:
        seeds, states = self._seeds, self._states
        for gated in (*seeds.masked_ids, *seeds.shuffles):
            states[gated.index] = _GATED
        for value in seeds.always_uniform:
            states[value.index] = _GATED if value in seeds.scalar_fields else _PINNED
        if self.caution < Caution.ASSUMPTIONS:
            for value in seeds.opaque:
                states[value.index] = _PINNED
        for value, kind, _ in seeds.sources.values():
            if self.caution >= _NEEDED_CAUTION[kind]:
                self._mark(value, value)
            elif kind is SourceKind.INACTIVE_LANES:
                self.ignored_undefined = True

    def _run(self) -> None:
        states, causes = self._states, self.causes
        forks = {
            block.instructions[-1]: block
            for block in self._facts.function.blocks
            if len(block.successors) > 1
        }
        while frontier := self._queue:
            self._queue = queue = []
            for value in frontier:
                for user in value.users:
                    index = user.index
                    state = states[index]
                    if not state or (state == _GATED and self._opens_gate(user, value)):
                        states[index] = _DIVERGENT
                        causes[index] = value
                        queue.append(user)
            # Branches come second, so that an operand is preferred among chains of one length.
            for value in frontier:
                if value in forks:
                    assert isinstance(value, Instruction)
                    self._split(value)

    def _mark(self, value: Local, cause: Local) -> bool:
        """Makes the value divergent, and says whether that changed anything."""
        if self._states[value.index] in (_DIVERGENT, _PINNED):
            return False
        self._states[value.index] = _DIVERGENT
        self.causes[value.index] = cause
        self._queue.append(value)
        return True

    def _opens_gate(self, user: Instruction, value: Local) -> bool:
        if user in self._seeds.scalar_fields:
            return False
        first, second = (operand.value for operand in user.operands[:2])
        if value is not first and value is not second:
            return True
        # A shuffle gives poison in each lane that names an inactive one.
        if value is second and self.caution is Caution.UNDEFINED_LANES and user in self._seeds.shuffles:
            return True
        arrived = self._arrived.setdefault(user, set())
        arrived.add(value)
        return first in arrived and second in arrived

    def _split(self, branch: Instruction) -> None:
        found = self._search.from_branch(branch.block)
        if self.caution >= Caution.ASSUMPTIONS:
            found.entered_apart += self._structure.irreducible.tangled_by(branch.block, self.assumed_cycles)
        pending = [found]
        for found in pending:
            self._apply(found, branch)
            if self.caution >= Caution.ASSUMPTIONS:
                self._leave_apart(found.blamed, branch)
                for cycle in found.entered_apart:
                    if cycle not in self.assumed_cycles:
                        self._assume_divergent(cycle, branch)
                        pending.append(self._search.from_cycle(cycle))

    def _apply(self, found: Consequences, branch: Instruction) -> None:
        for join in found.joins:
            if join not in self.joins:
                self.joins[join] = branch
                for phi in takewhile(lambda each: each.opcode in ("phi", ""), join.instructions):
                    if (
                        self.causes[phi.index] is None
                        and self._tells_paths_apart(phi)
                        and self._mark(phi, branch)
                    ):
                        self.joined.add(phi)
        self._leave_apart(found.left_apart, branch)

    def _tells_paths_apart(self, phi: Instruction) -> bool:
        values = {operand.value for operand in phi.operands}
        defined = {value for value in values if not isinstance(value, Undefined)}
        if len(defined) == len(values):
            return len(defined - {phi}) > 1
        # A phi that feeds itself can keep an older result of its one other input, so it counts as a value.
        if len(defined) != 1:
            return len(defined) > 1
        self.ignored_undefined = True
        return self.caution is Caution.UNDEFINED_LANES

    def _leave_apart(self, cycles: list[Cycle], branch: Instruction) -> None:
        for cycle in cycles:
            if cycle not in self.divergent_exits:
                self.divergent_exits[cycle] = branch
                for value, user in self._structure.escapes.take(cycle, cycle.depth, self._escaped):
                    self._depart(Departure(value, cycle, branch), user)

    def _depart(self, departure: Departure, user: Instruction) -> None:
        is_gated = self._states[user.index] == _GATED and user not in self._seeds.scalar_fields
        if is_gated and not self._opens_gate(user, departure.value):
            return
        if self._mark(user, departure.branch):
            self.departed[user] = departure

    def _assume_divergent(self, outermost: Cycle, branch: Instruction) -> None:
        pending = [outermost]
        for cycle in pending:
            pending += [child for child in cycle.children if child not in self.assumed_cycles]
            self.assumed_cycles[cycle] = branch
            self.divergent_exits.setdefault(cycle, branch)
            for value in (each for block in cycle.own_blocks for each in block.instructions):
                if not value.is_terminator and self._mark(value, branch):
                    self.tangled[value] = outermost
        for value in (each for cycle in pending for block in cycle.own_blocks for each in block.instructions):
            for user in value.users:
                if user.block is not value.block:
                    self._depart(Departure(value, outermost, branch), user)
