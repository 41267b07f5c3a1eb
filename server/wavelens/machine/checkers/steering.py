"""The branches that a guess has decided, and the blocks that they control."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from wavelens.analysis.cfg.control import ControlDependence
from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.cfg.dominators import Dominators
from wavelens.analysis.facts import Facts
from wavelens.ir.function import Block, Function
from wavelens.ir.instructions import Instruction
from wavelens.machine.checkers.faults import Site
from wavelens.machine.checkers.marks import Guess


class Steering:
    """It only grows. A later run of the same launch starts with it, and so knows each branch beforehand."""

    def __init__(self, facts_of: Callable[[Function], Facts]) -> None:
        self.changes = 0
        self.arrivals: Counter[Block] = Counter()
        """How many lanes have entered each block, over all passes."""
        self._facts_of = facts_of
        self._levels: dict[Instruction, int] = {}
        self._branches_over: defaultdict[Block, set[Instruction]] = defaultdict(set)

    def add(self, branch: Instruction, level: int) -> None:
        if level <= self._levels.get(branch, Guess.NONE):
            return
        if branch not in self._levels:
            for block in self._facts_of(branch.function).get(ControlDependence).regions([branch]):
                self._branches_over[block].add(branch)
        self._levels[branch] = level
        self.changes += 1

    def level_of(self, branches: Iterable[Instruction]) -> int:
        return max((self._levels[branch] for branch in branches), default=Guess.NONE)

    def over(self, site: Site) -> set[Instruction]:
        """The branches that decide whether, or how often, the instruction runs."""
        blocks = (each.block for each in (*site.callers, site.instruction))
        return set[Instruction]().union(*(self._branches_over.get(block, ()) for block in blocks))

    def choosing_at(self, block: Block) -> set[Instruction]:
        """The branches that decide from which side lanes enter the block, and so what its phis give."""
        above = self._facts_of(block.function).get(Dominators).immediate(block)
        deciding = set[Instruction]().union(
            *(self._branches_over.get(each, ()) for each in block.predecessors)
        )
        if above:
            deciding -= self._branches_over.get(above, set())
        ends = (each.terminator for each in block.predecessors)
        return deciding | {end for end in ends if end and end in self._levels}

    def unreached_blocks(self) -> list[Block]:
        """Those that a guess has kept every lane out of."""
        return [block for block in self._branches_over if not self.arrivals[block]]

    def sometimes_skips(self, branch: Instruction) -> bool:
        """Whether it is a test inside a loop, or among lanes, that has gone both ways."""
        block = branch.block
        cycle = self._facts_of(branch.function).get(Cycles).innermost(block)
        if cycle and not all(each in cycle for each in block.successors):
            return False
        return any(0 < self.arrivals[each] < self.arrivals[block] for each in block.successors)
