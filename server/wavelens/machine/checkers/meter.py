"""Counts the work of a run. It counts no time, so that the same file always gets the same findings."""

from wavelens.ir.function import Block
from wavelens.ir.instructions import Instruction
from wavelens.machine.checkers.checker import Checker
from wavelens.machine.endings import Ending, Stop
from wavelens.machine.events import Access, Copy
from wavelens.machine.lanes import Lanes

# What each of these costs, in plain instructions.
_STARTING_A_RUN = 200
_ACCESS = 6
_BARRIER = 6
_COPY = 40


class Meter(Checker):
    def __init__(self, limit: int | None) -> None:
        self.extra_work = _STARTING_A_RUN
        """Beyond one for each step."""
        self._limit = limit

    def accessed(self, access: Access) -> None:
        self.extra_work += _ACCESS

    def barrier_passed(self, instruction: Instruction, lanes: Lanes) -> None:
        self.extra_work += _BARRIER

    def copy_started(self, copy: Copy) -> None:
        self.extra_work += _COPY

    def block_entered(self, block: Block, lanes: Lanes) -> None:
        if self._limit and self.group.steps + self.extra_work > self._limit:
            raise Stop(Ending.STEP_LIMIT, "it takes too long on guessed arguments")
