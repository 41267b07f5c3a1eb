"""Terms in which each phi is a symbol, for a trial to fill in as it runs through the blocks."""

from functools import partial

from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes.evaluator import Evaluator, Phi, bits_of_node
from wavelens.analysis.lanes.slots import Merge
from wavelens.analysis.lanes.terms import Atom, Origin, Term, Unknown, term_of, unknown
from wavelens.ir.function import Block
from wavelens.ir.instructions import Instruction


class Symbolic(Evaluator):
    def __init__(self, facts: Facts, exact: Evaluator) -> None:
        super().__init__(facts, exact.context)
        self._exact = exact
        self.symbols: dict[Atom, Phi] = {}

    def inputs_of(self, symbol: Atom) -> tuple[Block, dict[Block, Term]]:
        """The phi's block, and its value on each edge. A slot that nothing was stored to holds 0."""
        phi = self.symbols[symbol]
        edges = ((source, value or term_of(symbol.bits)) for source, value in self._edges(phi))
        return phi.block, {
            source: self._answer(partial(self._input, value, phi.block, symbol.bits))
            for source, value in edges
        }

    def _phi(self, phi: Phi) -> Term:
        term = unknown(Unknown.SYMBOL, bits_of_node(phi), Origin(self._semantics.name_of(phi)))
        assert term.atom
        self.symbols[term.atom] = phi
        return term

    def _after_loop(self, node: Instruction | Merge, block: Block) -> Term:
        """Each lane keeps the symbols of its own last pass, so the term stays true."""
        return self._read(node, None)

    def _has_all_lanes(self, block: Block) -> bool:
        return self._exact.has_all_lanes(block)

    def _checked(self, instruction: Instruction, term: Term) -> Term:
        return term
