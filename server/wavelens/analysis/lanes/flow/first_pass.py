"""Terms for the first pass of each loop, which is what memory costs are judged on."""

from functools import cached_property

from wavelens.analysis.cfg.dominators import Dominators
from wavelens.analysis.lanes.flow.evaluator import Phi
from wavelens.analysis.lanes.flow.every_pass import EveryPass
from wavelens.analysis.lanes.flow.merging import MergingEvaluator
from wavelens.analysis.lanes.flow.parting import sole_way_in
from wavelens.analysis.lanes.flow.slots import Merge
from wavelens.analysis.lanes.instructions.context import Purpose
from wavelens.analysis.lanes.terms.term import Term
from wavelens.ir.function import Block
from wavelens.ir.instructions import Instruction


class FirstPass(MergingEvaluator):
    @cached_property
    def every_pass(self) -> EveryPass:
        return EveryPass(self._facts, self.context)

    def _carried(self, phi: Phi, start: Term) -> Term:
        return start

    def _after_loop(self, node: Instruction | Merge, block: Block) -> Term:
        """By then the loop has made any number of passes."""
        return self.every_pass.term(node, block)

    def _has_all_lanes(self, block: Block) -> bool:
        return self.every_pass.has_all_lanes(block)

    def _test_into(self, block: Block) -> Term | None:
        """One comparison of an unshared value says nothing of which lanes come, whatever its term is."""
        way_in = sole_way_in(block, self._facts.get(Dominators))
        tested = next(iter(way_in.terminator.inputs), None) if way_in and way_in.terminator else None
        is_comparison = isinstance(tested, Instruction) and tested.opcode in ("icmp", "fcmp")
        if (
            tested
            and is_comparison
            and self.context.purpose is Purpose.ADDRESSES
            and self._is_unshared(tested)
        ):
            return self._doubtful(tested, 1)
        return super()._test_into(block)

    def _lanes_rejoin_at(self, block: Block) -> bool:
        return block in self.every_pass.parting().joins
