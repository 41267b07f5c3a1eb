"""Which definition a use of a local name means, even where a hand edit has defined the name twice."""

from bisect import bisect_left, bisect_right
from functools import cached_property

from wavelens.analysis.cfg.dominators import SearchTree, dominator_tree
from wavelens.ir.function import Block, Function
from wavelens.ir.instructions import Argument, Local
from wavelens.ir.sites import Reference
from wavelens.syntax.nodes import Role
from wavelens.text.span import SegmentSpan

Owner = Local | Block

# Keeps a name that is defined thousands of times from costing quadratic time.
_RIVALS_EACH_WAY = 16


def written_name(owner: Owner) -> SegmentSpan | None:
    """Where its definition spells its name; None if it is numbered implicitly."""
    if isinstance(owner, Block):
        return owner.span if owner.label else None
    return owner.name_span


class Bindings:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._rivals: dict[tuple[str, bool], list[Owner]] = {}
        for later in function.redefinitions:
            name = later.name or ""
            if first := self.first_named(name):
                self._rivals.setdefault((name, isinstance(first, Block)), [first])
            self._rivals.setdefault((name, isinstance(later, Block)), []).append(later)

    def first_named(self, name: str) -> Owner | None:
        return self._function.values.get(name) or self._function.blocks_by_name.get(name)

    def owner_of(self, use: Reference) -> Owner | None:
        name, is_block = use.name, use.role is Role.BLOCK
        rivals = self._rivals.get((name, is_block))
        if not rivals:
            return self.first_named(name)
        place = bisect_left(rivals, use.span[:2], key=_start)
        nearby = rivals[max(0, place - _RIVALS_EACH_WAY) : place + _RIVALS_EACH_WAY]
        misfit = self._block_misfit if is_block else self._value_misfit
        return min(nearby, key=lambda owner: misfit(use, owner))

    def uses_of(self, owner: Owner) -> list[Reference]:
        uses = self._function.references_to(owner.name or "")
        return [use for use in uses if self.owner_of(use) is owner] if self._rivals else uses

    def is_edge(self, source: Block, use: Reference) -> bool:
        """Whether `source` branches to the block in which the use stands."""
        return self._block_at(use) in self._graph[source.index]

    def predecessors_of(self, block: Block) -> list[Block]:
        """Each once, in source order."""
        return self._predecessors[block.index]

    def _block_misfit(self, use: Reference, block: Owner) -> tuple[float, ...]:
        """How unlikely the use is to mean this block, of several with its name. The lowest is chosen."""
        assert isinstance(block, Block)
        ahead = block.index - self._block_at(use)
        if use.site.opcode == "phi":
            return not self.is_edge(block, use), abs(ahead), ahead
        never_leaves = ahead == 0 and len(use.site.references(Role.BLOCK)) == 1
        return block.index == 0, never_leaves, block.label is None, abs(ahead), -ahead

    def _value_misfit(self, use: Reference, value: Owner) -> tuple[float, ...]:
        """The same for a value: it should have the use's type, dominate the use, and be near it."""
        assert isinstance(value, Local)
        block, position = self._point_of(use)
        end = value.span[2:]
        is_above = end <= position
        if isinstance(value, Argument):
            depth = 0
        else:
            home = self._block_index(_start(value))
            reaches = is_above if home == block else self._tree.is_ancestor(home, block)
            depth = self._tree.number[home] + 1 if reaches else -1
        is_mistyped, is_implicit = value.type is not use.type, value.name_span is None
        nearness = -value.index if is_above else value.index
        return is_mistyped, depth < 0, is_implicit, -depth, not is_above, nearness

    def _point_of(self, use: Reference) -> tuple[int, tuple[int, int]]:
        """A phi reads its operand at the end of the incoming block."""
        source = self.owner_of(label) if (label := use.incoming_block) else None
        if isinstance(source, Block) and source.instructions:
            return source.index, source.instructions[-1].span[2:]
        return self._block_at(use), use.span[:2]

    def _block_at(self, use: Reference) -> int:
        return self._block_index(use.span[:2])

    def _block_index(self, position: tuple[int, int]) -> int:
        return max(0, bisect_right(self._function.blocks, position, key=_start) - 1)

    @cached_property
    def _graph(self) -> list[set[int]]:
        """Each block's successors. `Block.successors` will not do: it takes the first block of each name."""
        graph: list[set[int]] = [set() for _ in self._function.blocks]
        for block in self._function.blocks:
            if last := block.terminator:
                targets = map(self.owner_of, last.site.references(Role.BLOCK))
                graph[block.index] = {target.index for target in targets if isinstance(target, Block)}
        return graph

    @cached_property
    def _predecessors(self) -> list[list[Block]]:
        found: list[list[Block]] = [[] for _ in self._graph]
        for block, successors in zip(self._function.blocks, self._graph, strict=True):
            for index in successors:
                found[index].append(block)
        return found

    @cached_property
    def _tree(self) -> SearchTree:
        return dominator_tree([sorted(successors) for successors in self._graph], 0)


def _start(owner: Owner) -> tuple[int, int]:
    return owner.span[:2]
