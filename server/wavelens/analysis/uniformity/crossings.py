"""Finds the edges or uses that leave a cycle, at a cost that does not grow with the depth of nesting."""

from bisect import bisect_left, bisect_right
from typing import Generic, TypeVar

from wavelens.analysis.cfg.cycles import Cycle, Cycles
from wavelens.ir.instructions import Instruction

_Item = TypeVar("_Item")
_NEVER = 1 << 30

Taken = dict[int, int]
"""Records which items one reader has taken, so that it gets each only once. Start with an empty one."""


class Crossings(Generic[_Item]):
    """A segment tree over the items, in which each node holds the least depth that one below it leads to."""

    def __init__(self, items: list[tuple[Cycle, int, _Item]]) -> None:
        """Each with the innermost cycle that it starts in and the depth that it leads to, in cycle order."""
        self._starts = [cycle.index for cycle, _, _ in items]
        self._items = [item for _, _, item in items]
        self._depths = depths = [_NEVER] * len(items) + [depth for _, depth, _ in items]
        for node in range(len(items) - 1, 0, -1):
            depths[node] = min(depths[2 * node], depths[2 * node + 1])

    def take(self, cycle: Cycle, depth: int, taken: Taken) -> list[_Item]:
        """Those not yet taken that start anywhere in the cycle, and lead to less than `depth`."""
        count, depths = len(self._items), self._depths
        low = count + bisect_left(self._starts, cycle.index)
        high = count + bisect_right(self._starts, cycle.last)
        nodes = []
        while low < high:
            nodes += [low] * (low & 1) + [high - 1] * (high & 1)
            low, high = low + 1 >> 1, high >> 1
        opened = []
        for node in nodes:
            if taken.get(node, depths[node]) < depth:
                opened.append(node)
                if node < count:
                    nodes += (2 * node, 2 * node + 1)
        # Nodes above these keep too low a depth, until a later call opens and corrects them.
        for node in reversed(opened):
            children = (2 * node, 2 * node + 1) if node < count else ()
            taken[node] = min((taken.get(child, depths[child]) for child in children), default=_NEVER)
        return [self._items[node - count] for node in sorted(opened) if node >= count]


def escaping_uses(cycles: Cycles) -> Crossings[tuple[Instruction, Instruction]]:
    """Each value of a cycle with each of its users outside that cycle."""
    return Crossings(
        [
            (cycle, bisect_left(nest, True, key=lambda outer: user.block not in outer), (value, user))
            for cycle, nest in cycles.nests()
            for block in cycle.own_blocks
            for value in block.instructions
            for user in value.users
            if user.block is not block and user.block not in cycle
        ]
    )
