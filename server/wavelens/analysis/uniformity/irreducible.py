"""When a divergent branch inside an irreducible cycle leaves it unknown which lanes run together.

Any entry of such a cycle can serve as its header, and the choice decides where lanes meet again.
"""

from collections.abc import Container, Iterator
from math import inf

from wavelens.analysis.cfg.cycles import Cycle, Cycles
from wavelens.analysis.cfg.dominators import Dominators
from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.acyclic import AcyclicGraph
from wavelens.analysis.uniformity.joins import JoinSearch
from wavelens.ir.function import Block


class IrreducibleCycles:
    def __init__(self, facts: Facts, graph: AcyclicGraph) -> None:
        self._facts = facts
        self._graph = graph
        self._widest: dict[Cycle | None, Cycle] = {}
        """For each irreducible cycle, its outermost ancestor with no reducible cycle between them."""
        self._outermost: dict[Cycle | None, Cycle] = {}
        """For each cycle that is irreducible or lies in one that is, the outermost such."""
        self._restarted: dict[Cycle, Cycle] = {}
        """For each cycle whose header is an entry of an irreducible one, the widest of that one."""
        for cycle in facts.get(Cycles):
            if not cycle.is_reducible:
                self._restarted[cycle] = self._widest[cycle] = self._widest.get(cycle.parent, cycle)
                entries = set(cycle.entries)
                for child in cycle.children:
                    if child.header in entries:
                        self._restarted[child] = self._widest[cycle]
            if not cycle.is_reducible or cycle.parent in self._outermost:
                self._outermost[cycle] = self._outermost.get(cycle.parent, cycle)

    def tangled_by(self, block: Block, assumed: Container[Cycle]) -> Iterator[Cycle]:
        """The cycles in which lanes that part at `block` may meet somewhere that it does not dominate."""
        cycle = self._facts.get(Cycles).innermost(block)
        outermost = self._outermost.get(cycle)
        if outermost is None or outermost in assumed:
            return
        # A search of its own, since the answer depends on joins that other branches have reported.
        found = JoinSearch(self._graph, within=outermost).from_branch(block)
        # Some lanes reach the header of each of these cycles before all have met.
        least_depth = min((left.depth for left in found.left_apart), default=inf)
        while cycle and cycle.depth >= least_depth:
            widest = self._restarted.get(cycle)
            if widest and sum(successor in widest for successor in set(block.successors)) > 1:
                yield widest
            cycle = cycle.parent
        for join in found.joins:
            if join is block or not self._facts.get(Dominators).dominates(block, join):
                common = self._facts.get(Cycles).innermost(join)
                while common and block not in common:
                    common = common.parent
                if common in self._widest:
                    yield self._widest[common]
