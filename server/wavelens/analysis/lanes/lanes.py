"""Answers whether the lanes of a wave really agree on a value."""

from collections.abc import Callable
from enum import Enum
from functools import cached_property

from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes.calls import InModule, starts_with_all_lanes
from wavelens.analysis.lanes.evaluator import Evaluator
from wavelens.analysis.lanes.every_pass import EveryPass
from wavelens.analysis.lanes.first_pass import FirstPass
from wavelens.analysis.lanes.instructions import Context
from wavelens.analysis.lanes.layout import layout_of
from wavelens.analysis.lanes.parting import Parting, assumed_parting
from wavelens.analysis.lanes.symbolic import Symbolic
from wavelens.analysis.lanes.terms import Term
from wavelens.analysis.lanes.witness import Witnesses
from wavelens.analysis.launch import Convention, launch_of
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.function import Block
from wavelens.ir.instructions import Instruction, Local
from wavelens.ir.values import Value


class Agreement(Enum):
    SAME = "same"
    """For every input. Unless the work-group's shape is known, that takes the usual launch for granted."""
    DIFFERS = "certainly differs"
    """There are arguments and memory contents for which two lanes that run together differ."""
    UNKNOWN = "unknown"


class Lanes:
    """A warning may rest on DIFFERS, and advice on SAME. No safe fix may rest on either."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self.layout = facts.get(layout_of)

    @cached_property
    def exact(self) -> EveryPass:
        """Its terms hold in every pass of every loop."""
        is_callable = self._facts.get(launch_of).convention is Convention.CALLABLE
        return EveryPass(self._facts, self._context(True)) if is_callable else self.for_any_caller

    @cached_property
    def for_any_caller(self) -> EveryPass:
        return EveryPass(self._facts, self._context(follows_callers=False))

    @cached_property
    def first_pass(self) -> FirstPass:
        """For addresses: loops are in their first pass, and an index is taken not to overflow."""
        # Callers that cannot be seen leave an argument unknown, whatever the others pass.
        has_known_callers = self._facts.function.prototype.linkage in ("internal", "private")
        return FirstPass(self._facts, self._context(has_known_callers, assumes_no_overflow=True))

    def agreement(self, value: Value, user: Instruction | None = None) -> Agreement:
        """Among the lanes that run `user` together, or by default those that compute the value."""
        if isinstance(value, Local):
            uniformity = self._facts.get(Uniformity)
            if not uniformity.is_divergent(value) and (user is None or uniformity.is_uniform_at(value, user)):
                return Agreement.SAME
        home = value.block if isinstance(value, Instruction) else self._facts.function.blocks[0]
        block = user.block if user else home
        return self._judged(lambda evaluator: evaluator.term(value, block), block)

    def differs_whatever_the_data(self, value: Value, user: Instruction | None = None) -> bool:
        """Whether the lanes certainly differ by their ids, and not just if memory or a shader's inputs do."""
        if self.agreement(value, user) is not Agreement.DIFFERS:
            return False
        term = self.exact.term(value, user.block if user else None)
        return not term.is_data or bool(term.column and term.column.pattern)

    def agreement_on_way(self, branch: Instruction) -> Agreement:
        """Whether the lanes all leave a block by the same edge."""
        if not self._facts.get(Uniformity).is_divergent(branch):
            return Agreement.SAME
        return self._judged(lambda evaluator: evaluator.choice(branch), branch.block)

    def parting_branch(self, block: Block) -> Instruction | None:
        """A branch at which lanes certainly part, and which decides whether or how often they get here."""
        if block not in self._facts.get(assumed_parting).region or block not in self.exact.parting().region:
            return None
        return self._certain_parting.region.get(block)

    def is_in_loop(self, value: Local) -> bool:
        return isinstance(value, Instruction) and self._facts.get(Cycles).innermost(value.block) is not None

    @cached_property
    def _certain_parting(self) -> Parting:
        branches = self.exact.parting().branches
        return Parting(
            self._facts, (each for each in branches if self.agreement_on_way(each) is Agreement.DIFFERS)
        )

    def _judged(self, subject: Callable[[Evaluator], Term], block: Block) -> Agreement:
        term = subject(self.exact)
        if term.is_same or self.exact.guards(block).make_same(term):
            return Agreement.SAME if self.layout.is_wave_size_known else Agreement.UNKNOWN
        differs = self._witnesses.show_difference(subject(self._symbolic), block)
        return Agreement.DIFFERS if differs else Agreement.UNKNOWN

    @cached_property
    def _symbolic(self) -> Symbolic:
        return Symbolic(self._facts, self.exact)

    @cached_property
    def _witnesses(self) -> Witnesses:
        return Witnesses(self._facts, self.exact, self._symbolic)

    def _context(self, follows_callers: bool, assumes_no_overflow: bool = False) -> Context:
        outside = InModule(self._facts, self.layout, follows_callers, assumes_no_overflow)
        return Context(self.layout, outside, starts_with_all_lanes(self._facts), "", assumes_no_overflow)
