"""The order in which blocks run, so that lanes which part meet again as early as they can.

The earliest block at which a lane waits always runs next. The order is topological, except that the blocks of
a cycle stand together with its header last. So a join runs once every lane that can reach it has, a pass of a
loop starts once every lane has finished the one before, and an exit runs once the loop is empty.
"""

from collections import Counter

from wavelens.analysis.cfg.cycles import Cycle, Cycles
from wavelens.analysis.cfg.dominators import SearchTree, block_graph
from wavelens.analysis.facts import Facts, structural


@structural
class BlockOrder:
    def __init__(self, facts: Facts) -> None:
        function, cycles = facts.function, facts.get(Cycles)
        search = SearchTree(block_graph(function), 0)

        def rank(index: int) -> tuple[int, int]:
            """Sorts into reverse postorder."""
            return -(search.number[index] + search.size[index]), search.number[index]

        # A cycle stands where its header would, and each lists what stands directly inside it.
        members: dict[Cycle | None, list[int]] = {None: [], **{cycle: [] for cycle in cycles}}
        for index in sorted(search.order, key=rank):
            cycle = cycles.innermost(function.blocks[index])
            members[cycle.parent if cycle and cycle.header.index == index else cycle].append(index)
        self.blocks: list[int] = []
        """The index of each reachable block, in running order."""
        pending = [(index, False) for index in reversed(members[None])]
        while pending:
            index, is_expanded = pending.pop()
            cycle = cycles.innermost(function.blocks[index])
            if cycle and cycle.header.index == index and not is_expanded:
                pending += [(index, True), *((inner, False) for inner in reversed(members[cycle]))]
            else:
                self.blocks.append(index)
        self.places = {index: place for place, index in enumerate(self.blocks)}
        self._sizes = Counter({cycle: len(cycle.own_blocks) for cycle in cycles})
        for cycle in reversed(cycles.all):
            if cycle.parent:
                self._sizes[cycle.parent] += self._sizes[cycle]

    def places_of(self, cycle: Cycle) -> range:
        stop = self.places[cycle.header.index] + 1
        return range(stop - self._sizes[cycle], stop)
