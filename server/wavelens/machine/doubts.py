"""A listener that notes where an operation's undefined result came to matter.

The machine has to hold some bits for such a result, and a GPU may hold others. Unwritten memory, overruns and
absent lanes are left to the checkers.
"""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelens.ir.instructions import Instruction
from wavelens.machine.listener import Listener, Use
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.group import Cause
from wavelens.semantics.arrays.values import UNDEFINED


class Doubt(NamedTuple):
    source: Instruction | None
    """None for a constant."""
    cause: str
    """A noun phrase."""
    user: Instruction | None = None
    """None for undefined behaviour, which matters in itself."""
    use: Use | None = None


class Doubts(Listener):
    def __init__(self) -> None:
        self._by_source: dict[Instruction | None, Doubt] = {}

    @property
    def found(self) -> list[Doubt]:
        return list(self._by_source.values())

    def group_started(self, group: WorkGroup) -> None:
        self._group = group

    def faulted(self, instruction: Instruction, cause: Hashable, lanes: NDArray[np.bool_]) -> None:
        if isinstance(cause, Cause):
            self._by_source.setdefault(instruction, Doubt(instruction, cause.value))

    def marked_value_used(self, instruction: Instruction, use: Use, marks: NDArray[np.int32]) -> None:
        mark = int(marks.max())
        if mark < UNDEFINED:
            return
        origin = self._group.origin_of(mark)
        if origin is None:
            self._by_source.setdefault(None, Doubt(None, "a constant `poison` or `undef`", instruction, use))
        elif isinstance(origin.cause, Cause) and origin.cause is not Cause.ABSENT_LANE:
            doubt = Doubt(origin.instruction, origin.cause.value, instruction, use)
            self._by_source.setdefault(origin.instruction, doubt)
