"""Where lanes that part at a branch meet again, and which cycles they leave at different times.

Each side of the branch has a label. Labels flow along the edges of the acyclic graph, and a node that
receives two is a join and starts a label of its own.
"""

from dataclasses import dataclass, field
from heapq import heappop, heappush

from wavelens.analysis.acyclic import AcyclicGraph
from wavelens.analysis.cycles import Cycle
from wavelens.ir.function import Block

# Bounds the cost of remembering a state; no verdict depends on it.
_WIDEST_REMEMBERED = 16


@dataclass(slots=True)
class Consequences:
    """What one search found. It may leave out what an earlier search reported."""

    joins: list[Block] = field(default_factory=list)
    left_apart: list[Cycle] = field(default_factory=list)
    """Cycles that some lanes leave while others go round again."""
    entered_apart: list[Cycle] = field(default_factory=list)
    """Irreducible cycles in which lanes from both sides arrive."""
    passed: list[Cycle] = field(default_factory=list)
    """Cycles whose header some lanes reach before all have met."""


class JoinSearch:
    """Searches from one branch after another. One that reaches a state seen before stops there."""

    def __init__(self, graph: AcyclicGraph) -> None:
        self._graph = graph
        self._seen: set[tuple[int, ...]] = set()
        self._labels: dict[int, int] = {}
        self._ranks: list[int] = []
        self._found = Consequences()

    def from_branch(self, block: Block, *, in_full: bool = False) -> Consequences:
        """With `in_full`, what earlier searches reported is reported again."""
        self._start()
        if self._graph.cycles.is_reachable(block):
            for successor in dict.fromkeys(block.successors):
                self._send(~successor.index, self._graph.node_at(block, successor))
        return self._finish(set() if in_full else self._seen)

    def from_cycle(self, cycle: Cycle) -> Consequences:
        """For a cycle that any lane may leave by any exit."""
        self._start()
        for node in self._graph.exits[cycle.index]:
            self._send(node, node)
            self._report_join(node)
        return self._finish(self._seen)

    def _start(self) -> None:
        self._labels, self._ranks, self._found = {}, [], Consequences()

    def _finish(self, seen: set[tuple[int, ...]]) -> Consequences:
        graph, labels = self._graph, self._labels
        while len(labels) > 1 and not self._is_settled(seen):
            node = graph.order[heappop(self._ranks)]
            label = labels.pop(node)
            if graph.is_repeat(node):
                self._go_round(graph.cycle_at(node), label)
            else:
                for target in graph.shortcuts[node]:
                    self._send(label, target)
        return self._found

    def _is_settled(self, seen: set[tuple[int, ...]]) -> bool:
        if len(self._labels) > _WIDEST_REMEMBERED:
            return False
        nodes = sorted(self._labels)
        groups: dict[int, int] = {}
        state = (*nodes, *[groups.setdefault(self._labels[node], node) for node in nodes])
        if len(groups) == 1 or state in seen:
            return True
        seen.add(state)
        return False

    def _send(self, label: int, node: int) -> None:
        if node not in self._labels:
            self._labels[node] = label
            heappush(self._ranks, self._graph.ranks[node])
        elif self._labels[node] != label:
            self._labels[node] = node
            self._report_join(node)

    def _go_round(self, cycle: Cycle, label: int) -> None:
        """Lanes that start another iteration may leave by any exit, and meet those that left before."""
        graph = self._graph
        self._found.passed.append(cycle)
        is_left_apart = False
        for node, only_block in graph.exits[cycle.index].items():
            if self._labels.get(node, label) == label:
                self._send(label, node)
                continue
            # Lanes that leave the parent too are the parent's concern: they are not seen in it again.
            # LLVM does blame the inner cycle for an exit into another one, so that counts too.
            is_left_apart |= graph.depths[node] == cycle.depth - 1 or graph.is_entry(node)
            self._labels[node] = node
            self._meet_at_exit(node, only_block)
        if is_left_apart:
            self._found.left_apart.append(cycle)

    def _meet_at_exit(self, node: int, only_block: Block | None) -> None:
        """Lanes that all come by one edge pick the same input of a phi, whenever they come."""
        if only_block is None or self._graph.is_irreducible_entry(node):
            self._report_join(node)

    def _report_join(self, node: int) -> None:
        graph = self._graph
        if node < len(graph.blocks):
            self._found.joins.append(graph.blocks[node])
        elif graph.is_irreducible_entry(node):
            self._found.entered_apart.append(graph.cycle_at(node))
        else:
            self._found.joins.append(graph.cycle_at(node).header)
