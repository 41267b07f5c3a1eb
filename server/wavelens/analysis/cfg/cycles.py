"""The forest of nested cycles, irreducible ones included. Headers are the ones that LLVM picks."""

from collections.abc import Iterator

from wavelens.analysis.cfg.dominators import SearchTree, block_graph
from wavelens.analysis.facts import Facts, structural
from wavelens.ir.function import Block


class Cycle:
    """A strongly connected set of blocks. Its children are the cycles that remain without its header."""

    __slots__ = ("_forest", "children", "depth", "entries", "header", "index", "last", "own_blocks", "parent")

    def __init__(self, forest: "Cycles", header: Block) -> None:
        self._forest = forest
        self.header = header
        self.entries = [header]
        """The header first."""
        self.own_blocks = [header]
        """Those that are in none of its children."""
        self.parent: Cycle | None = None
        self.children: list[Cycle] = []
        self.depth = 1
        self.index = 0
        """Its place in `Cycles.all`, where its descendants follow it up to `last`."""
        self.last = 0

    def __repr__(self) -> str:
        return f"cycle at {self.header}"

    def __contains__(self, block: Block) -> bool:
        return self.index <= self._forest.index_of(block) <= self.last

    @property
    def is_reducible(self) -> bool:
        return len(self.entries) == 1

    @property
    def blocks(self) -> list[Block]:
        """All of them, in source order."""
        family = self._forest.all[self.index : self.last + 1]
        return sorted(
            (block for cycle in family for block in cycle.own_blocks), key=lambda block: block.index
        )


@structural
class Cycles:
    def __init__(self, facts: Facts) -> None:
        function = facts.function
        self.all: list[Cycle] = []
        """Each before its children, and siblings in source order."""
        self._innermost: list[Cycle | None] = [None] * len(function.blocks)
        self._search = SearchTree(block_graph(function), 0)
        self._merged_into: dict[Cycle, Cycle] = {}
        found = []
        for index in reversed(self._search.order):
            header = function.blocks[index]
            if latches := [
                each for each in header.predecessors if self._search.is_ancestor(index, each.index)
            ]:
                found.append(self._grow(header, latches))
        self.top_level = sorted((cycle for cycle in found if cycle.parent is None), key=_source_order)
        self._number()

    def __iter__(self) -> Iterator[Cycle]:
        return iter(self.all)

    def nests(self) -> Iterator[tuple[Cycle, list[Cycle]]]:
        """Each cycle with its ancestors and itself, outermost first. The list is reused."""
        nest: list[Cycle] = []
        for cycle in self.all:
            nest[cycle.depth - 1 :] = [cycle]
            yield cycle, nest

    def innermost(self, block: Block) -> Cycle | None:
        return self._innermost[block.index]

    def depth_of(self, block: Block) -> int:
        cycle = self._innermost[block.index]
        return cycle.depth if cycle else 0

    def index_of(self, block: Block) -> int:
        """The index of the block's innermost cycle, or -1."""
        cycle = self._innermost[block.index]
        return cycle.index if cycle else -1

    def is_reachable(self, block: Block) -> bool:
        return self._search.number[block.index] >= 0

    def _grow(self, header: Block, pending: list[Block]) -> Cycle:
        """Walks back from the latches, taking in whole the cycles found so far."""
        cycle = self._innermost[header.index] = Cycle(self, header)
        while pending:
            block = pending.pop()
            inner = self._innermost[block.index]
            if inner is None:
                self._innermost[block.index] = cycle
                cycle.own_blocks.append(block)
                border = [block]
            elif (child := self._outermost(inner)) is not cycle:
                child.parent = self._merged_into[child] = cycle
                cycle.children.append(child)
                border = child.entries
            else:
                continue
            for member in border:
                reachable = [each for each in member.predecessors if self.is_reachable(each)]
                inside = [each for each in reachable if self._search.is_ancestor(header.index, each.index)]
                pending += inside
                if len(inside) < len(reachable):
                    cycle.entries.append(member)
        return cycle

    def _outermost(self, cycle: Cycle) -> Cycle:
        path = []
        while cycle in self._merged_into:
            path.append(cycle)
            cycle = self._merged_into[cycle]
        for each in path:
            self._merged_into[each] = cycle
        return cycle

    def _number(self) -> None:
        stack = self.top_level[::-1]
        while stack:
            cycle = stack.pop()
            cycle.index = len(self.all)
            cycle.depth = cycle.parent.depth + 1 if cycle.parent else 1
            self.all.append(cycle)
            cycle.children.sort(key=_source_order)
            stack += reversed(cycle.children)
        for cycle in reversed(self.all):
            cycle.last = cycle.children[-1].last if cycle.children else cycle.index


def _source_order(cycle: Cycle) -> int:
    return cycle.header.index
