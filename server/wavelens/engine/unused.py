"""Tells which instructions compute a value that nothing needs, such as a line that was just typed."""

from wavelens.analysis.purity import is_removable
from wavelens.ir.instructions import Instruction


class UnusedCode:
    """Remembers its answers, so that asking about every link of a long chain takes linear time."""

    def __init__(self) -> None:
        self._needed: set[Instruction] = set()
        self._unused: set[Instruction] = set()

    def __contains__(self, instruction: Instruction) -> bool:
        """Whether it has a result, and no chain of uses leads from that to an instruction with an effect."""
        if not instruction.name or instruction in self._needed:
            return False
        seen = {instruction}
        path = [(instruction, iter(instruction.users))]
        while path:
            user = next(path[-1][1], None)
            if user is None:
                path.pop()
            elif user in self._needed or not is_removable(user):
                self._needed.update(step for step, _ in path)
                return False
            elif user not in seen and user not in self._unused:
                seen.add(user)
                path.append((user, iter(user.users)))
        self._unused |= seen
        return True
