"""What follows when the lanes of a wave part at a given set of branches."""

from collections.abc import Iterable
from functools import cached_property

from wavelens.analysis.cfg.control import ControlDependence
from wavelens.analysis.cfg.cycles import Cycle, Cycles
from wavelens.analysis.cfg.dominators import Dominators
from wavelens.analysis.facts import Facts, structural
from wavelens.analysis.uniformity.acyclic import AcyclicGraph
from wavelens.analysis.uniformity.joins import JoinSearch
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.function import Block
from wavelens.ir.instructions import Instruction


class Parting:
    def __init__(self, facts: Facts, branches: Iterable[Instruction]) -> None:
        self._facts = facts
        self.branches = list(branches)

    @cached_property
    def region(self) -> dict[Block, Instruction]:
        """The blocks that only some lanes may run, each with a branch that causes it."""
        return self._facts.get(ControlDependence).regions(self.branches) if self.branches else {}

    @property
    def joins(self) -> dict[Block, Instruction]:
        return self._consequences[0]

    @property
    def exits(self) -> dict[Cycle, Instruction]:
        return self._consequences[1]

    @cached_property
    def _consequences(self) -> tuple[dict[Block, Instruction], dict[Cycle, Instruction]]:
        if not self._facts.get(is_reducible):
            uniformity = self._facts.get(Uniformity)
            return uniformity.joins, uniformity.divergent_exits
        joins: dict[Block, Instruction] = {}
        exits: dict[Cycle, Instruction] = {}
        search = JoinSearch(self._facts.get(_acyclic_graph))
        for branch in self.branches:
            found = search.from_branch(branch.block)
            joins.update((each, branch) for each in found.joins if each not in joins)
            exits.update((each, branch) for each in found.left_apart if each not in exits)
        return joins, exits


def assumed_parting(facts: Facts) -> Parting:
    """At every branch that LLVM calls divergent."""
    return Parting(
        facts, filter(None, (block.terminator for block in facts.get(Uniformity).divergent_branches))
    )


@structural
def is_reducible(facts: Facts) -> bool:
    return all(cycle.is_reducible for cycle in facts.get(Cycles))


@structural
def _acyclic_graph(facts: Facts) -> AcyclicGraph:
    return AcyclicGraph(facts.function, facts.get(Cycles))


def deciding_branch(
    block: Block, first: Block, second: Block, dominators: Dominators
) -> tuple[Instruction, bool] | None:
    """The branch that alone picks between two edges into the block, and whether true picks the first."""
    top = dominators.immediate(block)
    branch = top.terminator if top else None
    if top is None or branch is None or branch.opcode != "br" or len(set(top.successors)) != 2:
        return None

    def leads(side: Block, predecessor: Block) -> bool:
        if side is block:
            return predecessor is top
        return sole_way_in(side, dominators) is top and dominators.dominates(side, predecessor)

    if_true, if_false = top.successors
    if leads(if_true, first) and leads(if_false, second):
        return branch, True
    return (branch, False) if leads(if_true, second) and leads(if_false, first) else None


def sole_way_in(block: Block, dominators: Dominators) -> Block | None:
    """The predecessor that all lanes come from when they first arrive, if there is just one such edge."""
    ways = [each for each in block.predecessors if not dominators.dominates(block, each)]
    return ways[0] if len(ways) == 1 else None


def runs_before(first: Block, second: Block, facts: Facts) -> bool:
    """Whether the first block comes earlier in an order that follows every edge but back edges."""
    return _ranks(first, facts) < _ranks(second, facts)


def place_in_run(block: Block, facts: Facts) -> list[int]:
    """A key that sorts blocks as a wave runs them: after those that lead there, and each loop whole."""
    ranks, cycle = _ranks(block, facts), facts.get(Cycles).innermost(block)
    if cycle and cycle.header is block:
        # Lanes that go round again wait at the header until the others have finished the pass.
        ranks[-1] = len(facts.get(_acyclic_graph).ranks)
    return ranks


def _ranks(block: Block, facts: Facts) -> list[int]:
    """The place of each loop around the block, from the outermost in, and then its own."""
    graph, cycle = facts.get(_acyclic_graph), facts.get(Cycles).innermost(block)
    ranks = [graph.ranks[block.index]]
    while cycle:
        ranks.append(graph.ranks[graph.entering(cycle)])
        cycle = cycle.parent
    return ranks[::-1]
