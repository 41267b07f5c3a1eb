"""An acyclic copy of the control-flow graph, on which the search for joins runs.

The function and each cycle form a *level* of their own. A cycle is one node of the level around it, which
edges from outside *enter*, and its own level ends in a node that back edges *repeat*. An edge out of a level
is an `Exit` of the outermost cycle that it leaves, and of no other.
"""

from typing import NamedTuple

from wavelens.analysis.cfg.cycles import Cycle, Cycles
from wavelens.analysis.cfg.dominators import immediate_dominators
from wavelens.analysis.uniformity.crossings import Crossings
from wavelens.ir.function import Block, Function

# Bounds the size of shortcuts; no result depends on it.
_WIDEST_SHORTCUT = 4


class Exit(NamedTuple):
    cycle: Cycle
    node: int
    """Where it lands, in the level around the cycle."""
    blamed: Cycle
    """The one that LLVM takes it to leave. That differs if it lands on an entry of another cycle."""


class AcyclicGraph:
    """Nodes are numbered: blocks, then each cycle's entering and repeating node."""

    def __init__(self, function: Function, cycles: Cycles) -> None:
        self.blocks = function.blocks
        self.cycles = cycles
        self.depths = [cycles.depth_of(block) for block in self.blocks]
        self.depths += [depth for cycle in cycles for depth in (cycle.depth - 1, cycle.depth)]
        self.edges: list[list[int]] = [[] for _ in self.depths]
        """Within a level."""
        for block in filter(cycles.is_reachable, self.blocks):
            self.edges[block.index] = list(dict.fromkeys(self.targets_in_level(block)))
        self.exits: dict[int, list[Exit]] = {}
        """By the block that they start from."""
        self.shared_exits: set[tuple[Cycle, int]] = set()
        """Where several edges out of one cycle land."""
        self.leaving = Crossings(self._add_exits())
        self.order = _breadth_first_order(self.edges)
        self.ranks = [0] * len(self.order)
        for rank, node in enumerate(self.order):
            self.ranks[node] = rank
        first = cycles.innermost(self.blocks[0])
        starts = [self.entering(first) if first else 0, *(cycle.header.index for cycle in cycles)]
        dominators = immediate_dominators([*self.edges, starts], len(self.edges))
        self.shortcuts = self._find_shortcuts(dominators)
        self.towards_exits = self._find_ways_out(dominators)
        """The dominator trees of the cycles' levels, cut down to the branches that hold an exit."""

    def targets_in_level(self, block: Block) -> list[int]:
        """One for each distinct successor that is in the block's cycle."""
        nodes = [self._node_at(block, successor) for successor in dict.fromkeys(block.successors)]
        return [node for node in nodes if self.depths[node] == self.depths[block.index]]

    def cycle_at(self, node: int) -> Cycle:
        return self.cycles.all[(node - len(self.blocks)) // 2]

    def is_repeat(self, node: int) -> bool:
        return node > len(self.blocks) and (node - len(self.blocks)) % 2 == 1

    def is_entry(self, node: int) -> bool:
        return node >= len(self.blocks) and not self.is_repeat(node)

    def is_irreducible_entry(self, node: int) -> bool:
        return self.is_entry(node) and not self.cycle_at(node).is_reducible

    def entering(self, cycle: Cycle) -> int:
        return len(self.blocks) + 2 * cycle.index

    def _node_at(self, block: Block, successor: Block) -> int:
        """The node that an edge leads to."""
        cycle = self.cycles.innermost(successor)
        if cycle is None:
            return successor.index
        if block in cycle:
            return self.entering(cycle) + 1 if successor is cycle.header else successor.index
        while cycle.parent and block not in cycle.parent:
            cycle = cycle.parent
        return self.entering(cycle)

    def _add_exits(self) -> list[tuple[Cycle, int, Exit]]:
        found = []
        landed = set()
        for cycle, nest in self.cycles.nests():
            for block in cycle.own_blocks:
                for successor in (each for each in dict.fromkeys(block.successors) if each not in cycle):
                    node = self._node_at(block, successor)
                    left = nest[self.depths[node]]
                    blamed = nest[min(self.depths[successor.index], len(nest) - 1)]
                    if self.is_repeat(node) and not self.cycle_at(node).is_reducible:
                        blamed = self.cycle_at(node)
                    exit = Exit(left, node, blamed)
                    found.append((cycle, self.depths[node], exit))
                    self.exits.setdefault(block.index, []).append(exit)
                    if (left, node) in landed:
                        self.shared_exits.add((left, node))
                    else:
                        landed.add((left, node))
                        self.edges[self.entering(left)].append(node)
        return found

    def _find_shortcuts(self, dominators: list[int]) -> list[list[int]]:
        """A node's label cannot meet another in the nodes that it dominates, so it may jump past them."""
        shortcuts = self.edges.copy()
        for node in reversed(self.order):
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
            if len(beyond) <= _WIDEST_SHORTCUT:
                shortcuts[node] = beyond
        return shortcuts

    def _find_ways_out(self, dominators: list[int]) -> dict[int, list[int]]:
        children: dict[int, list[int]] = {}
        for node in reversed(self.order):
            if self.depths[node] and (node in children or node in self.exits or self.is_entry(node)):
                children.setdefault(node, [])
                children.setdefault(dominators[node], []).append(node)
        return children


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
