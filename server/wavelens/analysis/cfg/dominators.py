"""Dominator trees, by Lengauer and Tarjan's algorithm with path compression."""

from collections.abc import Sequence

from wavelens.analysis.facts import Facts, structural
from wavelens.ir.function import Block, Function

Graph = Sequence[Sequence[int]]
"""Each node's successors."""


class SearchTree:
    """A depth-first search that takes a node's last edge first, as LLVM's search for cycles does."""

    def __init__(self, graph: Graph, root: int) -> None:
        self.order: list[int] = []
        """The nodes reached, in preorder."""
        self.number = [-1] * len(graph)
        """Each node's place in `order`; -1 if it was not reached."""
        self.parent = [-1] * len(graph)
        stack = [root] if graph else []
        while stack:
            node = stack.pop()
            if self.number[node] < 0:
                self.number[node] = len(self.order)
                self.order.append(node)
                for successor in graph[node]:
                    if self.number[successor] < 0:
                        self.parent[successor] = node
                        stack.append(successor)
        self.size = [1] * len(graph)
        for node in self.order[:0:-1]:
            self.size[self.parent[node]] += self.size[node]

    def is_ancestor(self, above: int, below: int) -> bool:
        """A node is its own ancestor, if it was reached."""
        return 0 <= self.number[above] <= self.number[below] < self.number[above] + self.size[above]


def block_graph(function: Function) -> Graph:
    return [[successor.index for successor in block.successors] for block in function.blocks]


def immediate_dominators(graph: Graph, root: int) -> list[int]:
    """-1 for the root and for nodes that it does not reach."""
    search = SearchTree(graph, root)
    order, number = search.order, search.number
    predecessors: list[list[int]] = [[] for _ in order]
    for place, node in enumerate(order):
        for successor in graph[node]:
            predecessors[number[successor]].append(place)

    # From here on, nodes go by their preorder numbers.
    semi = list(range(len(order)))
    lowest = semi.copy()
    ancestor = [-1] * len(order)
    dominator = [0] * len(order)
    waiting: dict[int, list[int]] = {}

    def lowest_above(start: int) -> int:
        path = []
        node = start
        while ancestor[node] >= 0 and ancestor[ancestor[node]] >= 0:
            path.append(node)
            node = ancestor[node]
        for node in reversed(path):
            above = ancestor[node]
            if semi[lowest[above]] < semi[lowest[node]]:
                lowest[node] = lowest[above]
            ancestor[node] = ancestor[above]
        return lowest[start]

    for node in range(len(order) - 1, 0, -1):
        for predecessor in predecessors[node]:
            semi[node] = min(
                semi[node], predecessor if predecessor <= node else semi[lowest_above(predecessor)]
            )
        waiting.setdefault(semi[node], []).append(node)
        ancestor[node] = parent = number[search.parent[order[node]]]
        for other in waiting.pop(parent, ()):
            best = lowest_above(other)
            dominator[other] = best if semi[best] < semi[other] else parent

    result = [-1] * len(graph)
    for node in range(1, len(order)):
        if dominator[node] != semi[node]:
            dominator[node] = dominator[dominator[node]]
        result[order[node]] = order[dominator[node]]
    return result


def dominator_tree(graph: Graph, root: int) -> SearchTree:
    children: list[list[int]] = [[] for _ in graph]
    for node, parent in enumerate(immediate_dominators(graph, root)):
        if parent >= 0:
            children[parent].append(node)
    return SearchTree(children, root)


@structural
class Dominators:
    def __init__(self, facts: Facts) -> None:
        function = facts.function
        self._blocks = function.blocks
        self._tree = dominator_tree(block_graph(function), 0)

    def is_reachable(self, block: Block) -> bool:
        return self._tree.number[block.index] >= 0

    def dominates(self, a: Block, b: Block) -> bool:
        """A block dominates itself. As in LLVM, every block dominates an unreachable one."""
        return not self.is_reachable(b) or self._tree.is_ancestor(a.index, b.index)

    def immediate(self, block: Block) -> Block | None:
        """None for the entry and for unreachable blocks."""
        parent = self._tree.parent[block.index]
        return self._blocks[parent] if parent >= 0 else None
