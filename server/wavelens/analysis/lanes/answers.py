"""Answers whether the lanes of a wave really agree on a value."""

from collections.abc import Generator, Iterable, Sequence
from enum import Enum
from functools import cached_property

from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes.flow.callees import Callees, starts_with_all_lanes
from wavelens.analysis.lanes.flow.callers import CallersAndCallees
from wavelens.analysis.lanes.flow.evaluator import block_chosen
from wavelens.analysis.lanes.flow.every_pass import EveryPass
from wavelens.analysis.lanes.flow.first_pass import FirstPass
from wavelens.analysis.lanes.flow.parting import Parting, assumed_parting
from wavelens.analysis.lanes.group.layout import layout_of
from wavelens.analysis.lanes.instructions.context import Context, Purpose
from wavelens.analysis.lanes.witness.search import Subject, Witnesses
from wavelens.analysis.launch import Convention, launch_of
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.function import Block
from wavelens.ir.instructions import Instruction, Local
from wavelens.ir.values import Value

# Each level of nested branches costs a walk over the function, so all below this many are judged at once.
_MOST_LEVELS = 16


class Agreement(Enum):
    SAME = "same"
    """For every input. Unless the work-group's shape is known, that takes the usual launch for granted."""
    DIFFERS = "certainly differs"
    """There is a valid launch in which two lanes that run together differ."""
    UNKNOWN = "unknown"


class Lanes:
    """A warning may rest on DIFFERS, and advice on SAME. No safe fix may rest on either."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self.layout = facts.get(layout_of)
        self._agreements: dict[tuple[Value, Block], Agreement] = {}

    @cached_property
    def exact(self) -> EveryPass:
        """Its terms hold in every pass of every loop."""
        if self._facts.get(launch_of).convention is not Convention.CALLABLE:
            return self.for_any_caller
        return EveryPass(self._facts, self._context(Purpose.AGREEMENT, follows_callers=True))

    @cached_property
    def for_any_caller(self) -> EveryPass:
        return EveryPass(self._facts, self._context(Purpose.AGREEMENT, follows_callers=False))

    @cached_property
    def first_pass(self) -> FirstPass:
        """For addresses: loops are in their first pass, and an index is taken not to overflow."""
        # Callers that cannot be seen leave an argument unknown, whatever the others pass.
        return FirstPass(self._facts, self._context(Purpose.ADDRESSES, self._has_known_callers))

    def agreement(self, value: Value, user: Instruction | None = None) -> Agreement:
        """Among the lanes that run `user` together, or by default those that compute the value."""
        if isinstance(value, Local):
            uniformity = self._facts.get(Uniformity)
            if not uniformity.is_divergent(value) and (user is None or uniformity.is_uniform_at(value, user)):
                return Agreement.SAME
        home = value.block if isinstance(value, Instruction) else self._facts.function.blocks[0]
        block = user.block if user else home
        return self._judged(value, block, lambda evaluator: evaluator.term(value, block))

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
        return self._judged(branch, branch.block, lambda evaluator: evaluator.choice(branch))

    def sends_first_lane_but_not_last(self, branch: Instruction, target: Block) -> bool:
        """Whether in some launch the first of several lanes goes to the target, and the last does not."""

        def is_split(choices: Sequence[int]) -> bool:
            first, last = block_chosen(branch, choices[0]), block_chosen(branch, choices[-1])
            return first is target and last is not target

        return self._witnesses.exist(lambda evaluator: evaluator.choice(branch), branch.block, is_split)

    def keeps_some_lanes_from(self, block: Block, branch: Instruction) -> bool:
        """Whether there is a launch in which the branch parts lanes, and the block is run by only some.

        Later tests may rule that out, as in `if (id < n) { if (n >= 1024) ... }`.
        """
        return self._witnesses.keep_some_lanes_from(block, branch)

    def parting_branches(self, blocks: Iterable[Block]) -> Generator[None, None, dict[Block, Instruction]]:
        """For each block, the outermost branch around it at which lanes certainly part, if there is one.

        Only branches around those blocks are judged. It yields after each, so that its caller can pause.
        """
        blocks = [each for each in blocks if each in self._facts.get(assumed_parting).region]
        suspects = self.exact.parting().branches if blocks else []
        certain: set[Instruction] = set()
        level = 0
        while True:
            region = Parting(self._facts, suspects).region
            outermost = {block: region[block] for block in blocks if block in region}
            if certain.issuperset(outermost.values()):
                return outermost
            cleared: set[Instruction] = set()
            for branch in dict.fromkeys(outermost.values() if level < _MOST_LEVELS else suspects):
                (certain if self.agreement_on_way(branch) is Agreement.DIFFERS else cleared).add(branch)
                yield
            suspects = [each for each in suspects if each not in cleared]
            level += 1

    def is_in_loop(self, value: Local) -> bool:
        return isinstance(value, Instruction) and self._facts.get(Cycles).innermost(value.block) is not None

    def _judged(self, value: Value, block: Block, subject: Subject) -> Agreement:
        if (value, block) not in self._agreements:
            term = subject(self.exact)
            if term.is_same or self.exact.guards(block).make_same(term):
                answer = Agreement.SAME if self.layout.is_wave_size_known else Agreement.UNKNOWN
            else:
                differs = term.may_differ and self._witnesses.exist(subject, block)
                answer = Agreement.DIFFERS if differs else Agreement.UNKNOWN
            self._agreements[value, block] = answer
        return self._agreements[value, block]

    @cached_property
    def _witnesses(self) -> Witnesses:
        return Witnesses(self._facts, self.exact)

    def _context(self, purpose: Purpose, follows_callers: bool) -> Context:
        facts = self._facts
        outside = (CallersAndCallees if follows_callers else Callees)(facts, facts, self.layout, purpose)
        is_open = not (follows_callers and self._has_known_callers)
        return Context(
            self.layout, purpose, outside, starts_with_all_lanes(facts), has_unseen_callers=is_open
        )

    @property
    def _has_known_callers(self) -> bool:
        return self._facts.function.prototype.linkage in ("internal", "private")
