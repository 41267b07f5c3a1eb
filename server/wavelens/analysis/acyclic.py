"""An acyclic copy of the control-flow graph, on which the search for joins runs.

Each cycle gets two more nodes: one that edges from outside *enter*, and one that back edges *repeat*. Both
lead straight to the cycle's exits.
"""

from wavelens.analysis.cycles import Cycle, Cycles
from wavelens.analysis.dominators import immediate_dominators
from wavelens.ir.function import Block, Function

# Bounds the size of shortcuts; no result depends on it.
_WIDEST_SHORTCUT = 4


class AcyclicGraph:
    """Nodes are numbered: blocks, then each cycle's entering and repeating node."""

    def __init__(self, function: Function, cycles: Cycles) -> None:
        self.blocks = function.blocks
        self.cycles = cycles
        levels = [cycles.innermost(block) for block in self.blocks]
        levels += [level for cycle in cycles for level in (cycle.parent, cycle)]
        self.depths = [level.depth if level else 0 for level in levels]
        self.edges = [
            list({self.node_at(block, successor): None for successor in block.successors})
            if cycles.is_reachable(block)
            else []
            for block in self.blocks
        ]
        self.exits = self._find_exits()
        """For each cycle, the nodes that it leads to, each with the only block that does so, if just one."""
        self.edges += [list(exits) for exits in self.exits for _ in range(2)]
        level_edges = [
            [target for target in targets if self.depths[target] == depth]
            for targets, depth in zip(self.edges, self.depths, strict=True)
        ]
        order = _breadth_first_order(level_edges)
        self.shortcuts = self._find_shortcuts(level_edges, order)
        self.order = sorted(order, key=lambda node: (-self.depths[node], self.is_repeat(node)))
        """Inner cycles first, each with its repeating node last."""
        self.ranks = [0] * len(order)
        for rank, node in enumerate(self.order):
            self.ranks[node] = rank

    def node_at(self, block: Block, successor: Block) -> int:
        """The node that an edge leads to."""
        cycle = self.cycles.innermost(successor)
        if cycle is None:
            return successor.index
        if block in cycle:
            return self._entering(cycle) + 1 if successor is cycle.header else successor.index
        while cycle.parent and block not in cycle.parent:
            cycle = cycle.parent
        return self._entering(cycle)

    def cycle_at(self, node: int) -> Cycle:
        return self.cycles.all[(node - len(self.blocks)) // 2]

    def is_repeat(self, node: int) -> bool:
        return node > len(self.blocks) and (node - len(self.blocks)) % 2 == 1

    def is_entry(self, node: int) -> bool:
        return node >= len(self.blocks) and not self.is_repeat(node)

    def is_irreducible_entry(self, node: int) -> bool:
        return self.is_entry(node) and not self.cycle_at(node).is_reducible

    def _entering(self, cycle: Cycle) -> int:
        return len(self.blocks) + 2 * cycle.index

    def _find_exits(self) -> list[dict[int, Block | None]]:
        found: list[dict[int, Block | None]] = [{} for _ in self.cycles.all]
        for cycle in reversed(self.cycles.all):
            edges = [edge for child in cycle.children for edge in found[child.index].items()]
            edges += [(target, block) for block in cycle.own_blocks for target in self.edges[block.index]]
            exits = found[cycle.index]
            for target, block in edges:
                if self.depths[target] < cycle.depth:
                    exits[target] = None if target in exits else block
        return found

    def _find_shortcuts(self, level_edges: list[list[int]], order: list[int]) -> list[list[int]]:
        """A node's label cannot meet another in the nodes that it dominates, so it may jump past them."""
        first = self.cycles.innermost(self.blocks[0])
        starts = [self._entering(first) if first else 0, *(cycle.header.index for cycle in self.cycles)]
        dominators = immediate_dominators([*level_edges, starts], len(level_edges))
        shortcuts = self.edges.copy()
        for node in reversed(order):
            pending = self.edges[node].copy()
            seen = set(pending)
            beyond = []
            for target in pending:
                if dominators[target] != node or self.is_repeat(target):
                    beyond.append(target)
                else:
                    fresh = [each for each in shortcuts[target] if each not in seen]
                    seen.update(fresh)
                    pending += fresh
            if len(beyond) <= _WIDEST_SHORTCUT and not self.is_repeat(node):
                shortcuts[node] = beyond
        return shortcuts


def _breadth_first_order(edges: list[list[int]]) -> list[int]:
    """A topological order that keeps few edges open at a time."""
    waiting = [0] * len(edges)
    for targets in edges:
        for target in targets:
            waiting[target] += 1
    order = [node for node, count in enumerate(waiting) if not count]
    for node in order:
        for target in edges[node]:
            waiting[target] -= 1
            if not waiting[target]:
                order.append(target)
    return order
