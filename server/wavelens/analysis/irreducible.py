"""When a divergent branch inside an irreducible cycle leaves it unknown which lanes run together.

Any entry of such a cycle can serve as its header, and the choice decides where lanes meet again.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from wavelens.analysis.cycles import Cycle
from wavelens.analysis.joins import Consequences
from wavelens.ir.function import Block

if TYPE_CHECKING:
    from wavelens.analysis.facts import Facts


class IrreducibleCycles:
    def __init__(self, facts: "Facts") -> None:
        self._facts = facts
        self._widest: dict[Cycle | None, Cycle] = {}
        """For each irreducible cycle, its outermost ancestor with no reducible cycle between them."""
        self._within: set[Cycle | None] = set()
        for cycle in facts.cycles:
            if not cycle.is_reducible:
                self._widest[cycle] = self._widest.get(cycle.parent, cycle)
            if not cycle.is_reducible or cycle.parent in self._within:
                self._within.add(cycle)

    def surround(self, block: Block) -> bool:
        return self._facts.cycles.innermost(block) in self._within

    def tangled_by(self, block: Block, found: Consequences) -> Iterator[Cycle]:
        """The cycles in which lanes that part at `block` may meet somewhere that it does not dominate."""
        for cycle in found.passed:
            widest = self._widest.get(cycle)
            if widest and sum(successor in widest for successor in set(block.successors)) > 1:
                yield widest
        for join in found.joins:
            if join is block or not self._facts.dominators.dominates(block, join):
                common = self._facts.cycles.innermost(join)
                while common and block not in common:
                    common = common.parent
                if common in self._widest:
                    yield self._widest[common]
