"""The value of a phi that is not at the top of a loop."""

from abc import abstractmethod
from collections.abc import Sequence

from wavelens.analysis.cfg.dominators import Dominators
from wavelens.analysis.lanes.flow.evaluator import Edge, Evaluator, Phi, bits_of_node
from wavelens.analysis.lanes.flow.parting import deciding_branch, is_reducible
from wavelens.analysis.lanes.instructions.context import Purpose
from wavelens.analysis.lanes.terms.algebra import add, apply, subtract
from wavelens.analysis.lanes.terms.term import Origin, Term, unevaluated
from wavelens.ir.constants import Undefined
from wavelens.ir.function import Block


class MergingEvaluator(Evaluator):
    @abstractmethod
    def _lanes_rejoin_at(self, block: Block) -> bool:
        """For a block that LLVM calls a join, whether lanes may really come to it by different edges."""

    @abstractmethod
    def _carried(self, phi: Phi, start: Term) -> Term:
        """The value of a phi at the top of a loop, given its value on entry."""

    def _phi(self, phi: Phi) -> Term:
        cycle = self._cycles.innermost(phi.block)
        if cycle is None or phi.block not in cycle.entries:
            return self._merge(phi, self._edges(phi))
        if not self._facts.get(is_reducible):
            return self._doubtful(phi, bits_of_node(phi))
        return self._carried(
            phi, self._merge(phi, [edge for edge in self._edges(phi) if edge[0] not in cycle])
        )

    def _merge(self, phi: Phi, edges: list[Edge]) -> Term:
        bits, block = bits_of_node(phi), phi.block
        is_join = block in self._uniformity.joins
        edges = [(source, None if isinstance(value, Undefined) else value) for source, value in edges]
        if not is_join:
            # A wave that comes with nothing defined may as well be said to hold one of the other values.
            edges = [edge for edge in edges if edge[1] is not None] or edges
        self._require([value for _, value in edges], block)
        terms = [self._input(value, block, bits) for _, value in edges]
        if len(set(terms)) <= 1:
            return terms[0] if terms else self._doubtful(phi, bits)
        needs_condition = is_join or self.context.purpose is Purpose.WITNESS
        if needs_condition and len(edges) == 2 and self._facts.get(is_reducible):
            found = deciding_branch(block, edges[0][0], edges[1][0], self._facts.get(Dominators))
            if found and not self._leaves_loop(found[0].block, block):
                return apply("select", bits, self._choice(found[0]), *(terms if found[1] else terms[::-1]))
        if is_join and self._lanes_rejoin_at(block):
            return self._doubtful(phi, bits)
        return one_of(terms, self._meaning.name_of(phi))


def one_of(terms: Sequence[Term], name: str) -> Term:
    """One of the terms, and the same one for the whole wave."""
    first = terms[0]
    if len(set(terms)) == 1:
        return first
    steps = [subtract(each, first) for each in terms]
    if all(step.is_same for step in steps):
        return add(
            first, unevaluated("either", first.bits, steps, Origin(name), min(each.zeros for each in steps))
        )
    return unevaluated("either", first.bits, terms, Origin(name), min(each.zeros for each in terms))
