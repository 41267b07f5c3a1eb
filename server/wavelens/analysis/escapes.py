"""Uses of a value outside a cycle that defines it."""

from collections.abc import Container, Iterator

from wavelens.analysis.cycles import Cycle, Cycles
from wavelens.ir.instructions import Instruction


class Escapes:
    def __init__(self, cycles: Cycles) -> None:
        self._uses: list[list[tuple[Instruction, Instruction]]] = [
            [
                (value, user)
                for block in cycle.own_blocks
                for value in block.instructions
                for user in value.users
                if user.block is not block and user.block not in cycle
            ]
            for cycle in cycles
        ]
        # The lowest and highest cycle index at which the values of a cycle and its descendants are used.
        self._reach = [(0, 0)] * len(cycles.all)
        for cycle in reversed(cycles.all):
            indices = [cycle.index, *(cycles.index_of(user.block) for _, user in self._uses[cycle.index])]
            indices += [index for child in cycle.children for index in self._reach[child.index]]
            self._reach[cycle.index] = min(indices), max(indices)

    def leaving(self, cycle: Cycle, done: Container[Cycle]) -> Iterator[tuple[Instruction, Instruction]]:
        """Each value of the cycle with each user outside it, but for the values of descendants in `done`."""
        pending = [cycle]
        for inner in pending:
            lowest, highest = self._reach[inner.index]
            if lowest < cycle.index or highest > cycle.last:
                yield from (use for use in self._uses[inner.index] if use[1].block not in cycle)
                pending += [child for child in inner.children if child not in done]
