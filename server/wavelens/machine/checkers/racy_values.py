"""Follows the values that racing loads gave. A race whose value is thrown away does no harm."""

import numpy as np
from numpy.typing import NDArray

from wavelens.ir.instructions import Instruction
from wavelens.machine.checkers.checker import Checker
from wavelens.machine.checkers.marks import MOST_FOLLOWED, RACY, SIGNAL, SIGNAL_BY_LANE, with_mark
from wavelens.machine.checkers.races import RaceChecker
from wavelens.machine.events import Use
from wavelens.semantics.arrays.values import POISON, Array, LaneValue, add_marks


class RacyValues(Checker):
    """It also sees a wave branch on what it read atomically, which is how waves meet without a barrier."""

    def __init__(self, loads: dict[Instruction, NDArray[np.bool_]], races: RaceChecker) -> None:
        self.used: set[Instruction] = set()
        """The loads whose uncertain value reached an address, a branch or a global store."""
        self.signals: set[Instruction] = set()
        """The volatile ones among them that a wave branched on."""
        self._races = races
        self._loads = list(loads)[:MOST_FOLLOWED]
        self._marks = {
            load: np.where(loads[load], RACY + number, 0) for number, load in enumerate(self._loads)
        }

    def watches(self, instruction: Instruction) -> bool:
        return instruction in self._marks or _may_read_signal(instruction)

    def computed(
        self, instruction: Instruction, operands: tuple[LaneValue, ...], result: LaneValue
    ) -> LaneValue:
        if _may_read_signal(instruction):
            result = with_mark(result, SIGNAL)
        return add_marks(result, self._marks[instruction]) if instruction in self._marks else result

    def marked_value_used(self, instruction: Instruction, use: Use, marks: Array) -> None:
        racy = marks[(marks >= RACY) & (marks < POISON)]
        loads = {self._loads[mark - RACY] for mark in set(racy.tolist())}
        self.used |= loads
        if use is Use.BRANCH:
            signals = set(filter(_may_read_signal, loads))
            self.signals |= signals
            if signals or np.count_nonzero((marks == SIGNAL) | (marks == SIGNAL_BY_LANE)):
                self._races.ordering.take_signals(self.group.lanes.waves)


def _may_read_signal(instruction: Instruction) -> bool:
    if instruction.opcode == "load":
        return instruction.ordering is not None or "volatile" in instruction.flags
    return instruction.opcode in ("atomicrmw", "cmpxchg")
