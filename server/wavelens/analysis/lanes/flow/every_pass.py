"""Terms that hold in every pass of every loop.

That is circular: a phi is the same in all lanes only if the lanes do not part, and whether they part depends
on values, phis among them. So this evaluator guesses, checks, and starts the query again with weaker guesses
until all hold. For

    %i = phi i32 [ %id, %entry ], [ %next, %loop ]
    %next = add i32 %i, 256

it first guesses that %i never changes. That makes %next `id + 256`, so the guess was wrong, but the step is
the same in all lanes. The second guess is `id` plus a shared multiple of 256, and that one holds. Likewise it
starts by guessing that lanes part at no branch, and adds each branch whose condition turns out to differ.
"""

from collections.abc import Callable, Sequence
from functools import partial

from wavelens.analysis.cfg.cycles import Cycle
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes.flow.evaluator import Answer, Phi, bits_of_node
from wavelens.analysis.lanes.flow.merging import MergingEvaluator, one_of
from wavelens.analysis.lanes.flow.parting import Parting, assumed_parting
from wavelens.analysis.lanes.flow.slots import Merge
from wavelens.analysis.lanes.instructions.context import Context
from wavelens.analysis.lanes.instructions.steps import step_of
from wavelens.analysis.lanes.terms.algebra import add, subtract
from wavelens.analysis.lanes.terms.term import Origin, Term, Unknown, unknown
from wavelens.ir.function import Block
from wavelens.ir.instructions import Instruction

# After this many rounds it stops guessing, and assumes the worst of all that is left.
_MOST_ROUNDS = 8
_MOST_INVARIANT_STEPS = 32


class EveryPass(MergingEvaluator):
    def __init__(self, facts: Facts, context: Context) -> None:
        super().__init__(facts, context)
        self._gives_up = False
        self._unchecked: list[tuple[Phi, Term]] = []
        """Phis at the top of a loop whose term is still a guess, each with its value on entry."""
        self._step_zeros: dict[Phi, int] = {}
        """For those that do change, how many low bits their shared step is guessed to leave alone."""
        self._unsteady: set[Phi] = set()
        """Those whose step differs between lanes."""
        self._parting = Parting(facts, ())
        self._has_used_parting = self._has_checked_parting = False

    def parting(self) -> Parting:
        """The branches at which lanes may really part."""
        return self._answer(self._guessed_parting)

    def result(self, returns: Sequence[Instruction]) -> Term:
        """What the function returns, by any of these `ret` instructions."""

        def merge() -> Term:
            terms = [self._operand(each, step_of(each), 0) for each in returns]
            name, bits = self._meaning.name_of(self), terms[0].bits
            if len(returns) == 1:
                return terms[0]
            region = self._guessed_parting().region
            is_parted = any(each.block in region for each in returns) and len(set(terms)) > 1
            is_alike = all(term.bits == bits for term in terms)
            return one_of(terms, name) if is_alike and not is_parted else self._doubtful(self, bits)

        return self._answer(merge)

    def _answer(self, query: Callable[[], Answer]) -> Answer:
        rounds = 0
        while True:
            terms, guards = len(self._terms), len(self._guards)
            answer = self._completed(query)
            if self._guesses_hold():
                return answer
            # What earlier queries worked out rests on no guess that is still open, so it stays.
            while len(self._terms) > terms:
                self._terms.popitem()
            while len(self._guards) > guards:
                self._guards.popitem()
            rounds += 1
            self._gives_up |= rounds == _MOST_ROUNDS

    def _guesses_hold(self) -> bool:
        hold = True
        has_checked = self._has_checked_parting
        while self._unchecked or (self._has_used_parting and not has_checked):
            if self._unchecked:
                hold &= self._check_phi(*self._unchecked.pop())
            else:
                has_checked = True
                hold &= self._check_branches()
        self._has_checked_parting |= has_checked and hold
        return hold

    def _check_phi(self, phi: Phi, start: Term) -> bool:
        cycle = self._cycles.innermost(phi.block)
        back = [edge for edge in self._edges(phi) if cycle and edge[0] in cycle]
        step = subtract(self._completed(partial(self._merge, phi, back)), start)
        if not step.is_same:
            self._unsteady.add(phi)
            return False
        if step.zeros >= self._step_zeros.get(phi, start.bits):
            return True
        self._step_zeros[phi] = 0 if phi in self._step_zeros else step.zeros
        return False

    def _check_branches(self) -> bool:
        known = set(self._parting.branches)
        branches = self._facts.get(assumed_parting).branches
        parted = [each for each in branches if each in known or self._gives_up or not self._is_one_way(each)]
        if len(parted) == len(known):
            return True
        self._parting = Parting(self._facts, parted)
        return False

    def _is_one_way(self, branch: Instruction) -> bool:
        if self._is_unshared(branch):
            return False
        choice = self._completed(partial(self._choice, branch))
        return choice.is_same or self._guards_of(branch.block).make_same(choice)

    def _guessed_parting(self) -> Parting:
        self._has_used_parting = True
        return self._parting

    def _has_all_lanes(self, block: Block) -> bool:
        if not (self.context.starts_with_all_lanes and self.context.layout.has_whole_waves):
            return False
        is_assumed_apart = block.index > 0 and block in self._facts.get(assumed_parting).region
        return not is_assumed_apart or block not in self._guessed_parting().region

    def _lanes_rejoin_at(self, block: Block) -> bool:
        return block in self._guessed_parting().joins

    def _phi(self, phi: Phi) -> Term:
        cycle = self._cycles.innermost(phi.block)
        if (
            isinstance(phi, Instruction)
            and cycle
            and phi.block in cycle.entries
            and not self._uniformity.is_divergent(phi)
        ):
            return self._meaning.unknown(Unknown.FIXED, phi)
        return super()._phi(phi)

    def _carried(self, phi: Phi, start: Term) -> Term:
        if self._gives_up or phi in self._unsteady:
            return self._doubtful(phi, start.bits)
        self._unchecked.append((phi, start))
        zeros = self._step_zeros.get(phi, start.bits)
        return add(start, unknown(Unknown.FIXED, start.bits, Origin(self._meaning.name_of(phi)), zeros))

    def _after_loop(self, node: Instruction | Merge, block: Block) -> Term:
        """Lanes that leave a loop at different times take its values from different passes."""
        term = self._read(node, None)
        cycle = self._cycles.innermost(node.block) if term.atoms else None
        while cycle and block not in cycle:
            is_assumed_apart = cycle in self._uniformity.divergent_exits and not _is_invariant(node, cycle)
            if is_assumed_apart and cycle in self._guessed_parting().exits:
                return self._doubtful(node, bits_of_node(node))
            cycle = cycle.parent
        return term


def _is_invariant(node: Instruction | Merge, cycle: Cycle) -> bool:
    """Whether it is plain arithmetic on values from outside the loop."""
    pending: list[object] = [node]
    for each in pending:
        if isinstance(each, Merge) or len(pending) > _MOST_INVARIANT_STEPS:
            return False
        if isinstance(each, Instruction) and each.block in cycle:
            if not (step_of(each).is_arithmetic or each.opcode in ("getelementptr", "store")):
                return False
            pending += each.inputs
    return True
