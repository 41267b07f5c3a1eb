"""Where lanes that part at a branch meet again, and which cycles they leave at different times.

Each side of the branch has a label. Labels flow along the edges of its level, and a node that receives two is
a join and starts a label of its own. An exit that a label reaches before all have met is divergent: the other
lanes go round again. The search then goes on in the level around that cycle, with one label for this exit and
another for all the rest. For example, with a divergent branch in A:

    A -> B, C      B and C get the labels b and c.
    B -> D         D gets b.
    C -> D, E      D gets c too, so it is a join, and has the label d from now on. E gets c.
    D -> E         E gets d beside c, so it is a join as well. One label is left, and the search ends.

A phi in D or E is then divergent even if all its inputs are constants, as each lane picks by its own path.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from heapq import heappop, heappush

from wavelens.analysis.cfg.cycles import Cycle
from wavelens.analysis.uniformity.acyclic import AcyclicGraph, Exit
from wavelens.analysis.uniformity.crossings import Taken
from wavelens.ir.function import Block

# Both bound the cost of a search; no verdict depends on them.
_WIDEST_REMEMBERED = 16
_MOST_EXITS_SEARCHED_SINGLY = 8

_Meetings = dict[int, list[int]]
"""For each label, the nodes at which it met another."""


@dataclass(slots=True)
class Consequences:
    """What one search found. It may leave out what an earlier search reported."""

    joins: list[Block] = field(default_factory=list)
    left_apart: list[Cycle] = field(default_factory=list)
    """Cycles that some lanes leave while others go round again."""
    blamed: list[Cycle] = field(default_factory=list)
    """Cycles that LLVM counts as left apart."""
    entered_apart: list[Cycle] = field(default_factory=list)
    """Irreducible cycles in which lanes from both sides arrive."""


class JoinSearch:
    """Searches from one branch after another, and does not repeat what an earlier search did."""

    def __init__(self, graph: AcyclicGraph, within: Cycle | None = None) -> None:
        """Lanes that leave `within` are not followed further."""
        self._graph = graph
        self._least_depth = within.depth if within else 0
        self._seen: set[tuple[int, ...]] = set()
        self._drained: set[int] = set()
        self._taken: Taken = {}
        self._divergent_exits: set[tuple[Cycle, int]] = set()
        self._meetings: dict[Cycle, _Meetings] = {}
        self._exits: list[Exit] = []
        self._found = Consequences()

    def from_branch(self, block: Block) -> Consequences:
        graph = self._graph
        self._found, self._exits = Consequences(), graph.exits.get(block.index, []).copy()
        if graph.cycles.is_reachable(block):
            self._spread((~side, node) for side, node in enumerate(graph.targets_in_level(block)))
        return self._follow_exits()

    def from_cycle(self, cycle: Cycle) -> Consequences:
        """For a cycle that any lane may leave by any exit."""
        graph = self._graph
        self._found, self._exits = Consequences(), graph.leaving.take(cycle, cycle.depth, self._taken)
        for node in (*graph.edges[graph.entering(cycle)], *(exit.node for exit in self._exits)):
            self._report_join(node)
        return self._follow_exits()

    def _spread(self, starts: Iterable[tuple[int, int]], meetings: _Meetings | None = None) -> None:
        """Moves labels on from their nodes until all have met. Joins go to `meetings`, if that is given."""
        graph = self._graph
        labels: dict[int, int] = {}
        ranks: list[int] = []

        def send(label: int, node: int) -> None:
            if node not in labels:
                labels[node] = label
                heappush(ranks, graph.ranks[node])
            elif labels[node] != label:
                if meetings is None:
                    self._report_join(node)
                else:
                    meetings[label].append(node)
                    meetings[labels[node]].append(node)
                labels[node] = node

        for label, node in starts:
            send(label, node)
        seen = self._seen if meetings is None else set()
        while len(labels) > 1 and not _is_settled(labels, seen):
            node = graph.order[heappop(ranks)]
            label = labels.pop(node)
            if node in graph.towards_exits:
                self._drain(node)
            for target in graph.shortcuts[node]:
                send(label, target)

    def _drain(self, start: int) -> None:
        """Collects the exits of a node that only some lanes reach, and of the nodes that it dominates."""
        graph = self._graph
        pending = [start]
        for node in pending:
            if node not in self._drained:
                self._drained.add(node)
                pending += graph.towards_exits[node]
                if graph.is_entry(node):
                    self._add_far_exits(graph.cycle_at(node))
                else:
                    self._exits += graph.exits.get(node, ())

    def _add_far_exits(self, cycle: Cycle) -> None:
        """Those that leave its parent too."""
        if cycle.parent:
            self._exits += self._graph.leaving.take(cycle, cycle.parent.depth, self._taken)

    def _follow_exits(self) -> Consequences:
        for cycle, node, blamed in self._exits:
            self._found.blamed.append(blamed)
            if (cycle, node) not in self._divergent_exits:
                self._divergent_exits.add((cycle, node))
                self._found.left_apart.append(cycle)
                self._meet_at_exit(cycle, node)
                # The lanes that stay behind in the cycle are no longer all that are in its parent.
                self._add_far_exits(cycle)
                if cycle.depth > self._least_depth:
                    self._meet_after_exit(cycle, node)
        return self._found

    def _meet_at_exit(self, cycle: Cycle, node: int) -> None:
        """Lanes that all come by one edge pick the same input of a phi, whenever they come."""
        if (cycle, node) in self._graph.shared_exits or self._graph.is_irreducible_entry(node):
            self._report_join(node)

    def _meet_after_exit(self, cycle: Cycle, node: int) -> None:
        """Lanes that went round again may leave by any exit, and meet those that left by this one."""
        landings = self._graph.edges[self._graph.entering(cycle)]
        if len(landings) <= _MOST_EXITS_SEARCHED_SINGLY:
            self._spread((node if each == node else -1, each) for each in landings)
            return
        # One search with a label for every exit serves them all: an exit causes the joins its label feeds.
        if cycle not in self._meetings:
            self._meetings[cycle] = defaultdict(list)
            self._spread(zip(landings, landings, strict=True), self._meetings[cycle])
        joins = self._meetings[cycle].pop(node, [])
        for join in joins:
            self._report_join(join)
            joins += self._meetings[cycle].pop(join, ())

    def _report_join(self, node: int) -> None:
        graph = self._graph
        if node < len(graph.blocks):
            self._found.joins.append(graph.blocks[node])
        elif graph.is_irreducible_entry(node):
            self._found.entered_apart.append(graph.cycle_at(node))
        else:
            self._found.joins.append(graph.cycle_at(node).header)


def _is_settled(labels: dict[int, int], seen: set[tuple[int, ...]]) -> bool:
    """Whether one label is left, or an earlier search has gone on from the same state."""
    if len(labels) > _WIDEST_REMEMBERED:
        return False
    nodes = sorted(labels)
    groups: dict[int, int] = {}
    state = (*nodes, *[groups.setdefault(labels[node], node) for node in nodes])
    if len(groups) == 1 or state in seen:
        return True
    seen.add(state)
    return False
