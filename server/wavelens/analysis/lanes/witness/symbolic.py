"""Terms in which each phi is a symbol, for a trial to fill in as it runs through the blocks."""

from functools import partial

from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes.flow.evaluator import Evaluator, Phi, bits_of_node
from wavelens.analysis.lanes.flow.every_pass import EveryPass
from wavelens.analysis.lanes.flow.parting import assumed_parting
from wavelens.analysis.lanes.flow.slots import Merge
from wavelens.analysis.lanes.instructions.context import Context
from wavelens.analysis.lanes.terms.term import Atom, Origin, Term, Unknown, term_of, unknown
from wavelens.ir.function import Block
from wavelens.ir.instructions import Instruction


class Symbolic(Evaluator):
    def __init__(self, facts: Facts, context: Context, exact: EveryPass) -> None:
        super().__init__(facts, context)
        self._exact = exact
        self.symbols: dict[Atom, Phi] = {}
        self._inputs: dict[Atom, dict[Block, Term]] = {}

    def inputs_of(self, symbol: Atom) -> dict[Block, Term]:
        """The phi's value on each edge. A slot that nothing was stored to holds 0."""
        if symbol not in self._inputs:
            phi = self.symbols[symbol]
            edges = ((source, value or term_of(symbol.bits)) for source, value in self._edges(phi))
            self._inputs[symbol] = {
                source: self._answer(partial(self._input, value, phi.block, symbol.bits))
                for source, value in edges
            }
        return self._inputs[symbol]

    def _phi(self, phi: Phi) -> Term:
        term = unknown(Unknown.SYMBOL, bits_of_node(phi), Origin(self.name_of(phi)))
        assert term.atom
        self.symbols[term.atom] = phi
        return term

    def _after_loop(self, node: Instruction | Merge, block: Block) -> Term:
        """Each lane keeps the symbols of its own last pass, so the term stays true."""
        return self._read(node, None)

    def _has_all_lanes(self, block: Block) -> bool:
        if not (self.context.starts_with_all_lanes and self.context.layout.has_whole_waves):
            return False
        return (
            block not in self._facts.get(assumed_parting).region or block not in self._exact.parting().region
        )

    def _checked(self, instruction: Instruction, term: Term) -> Term:
        return term
