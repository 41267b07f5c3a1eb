"""The ways in which a run can end."""

from enum import Enum, auto


class Ending(Enum):
    FINISHED = auto()
    NOT_MODELLED = auto()
    """It met something that the machine has no meaning for, or IR that is not valid."""
    STEP_LIMIT = auto()
    MEMORY_LIMIT = auto()
    """Too much memory was written, or the calls went too deep."""
    NEVER_ENDS = auto()
    """Every wave waits at a barrier, or repeats a loop in which nothing changes."""
    TRAPPED = auto()
    """A lane reached `llvm.trap` or `unreachable`."""
    BROKEN_ASSUMPTION = auto()
    """An `llvm.assume` does not hold, so the function does not allow this launch."""
    STOPPED = auto()
    """A listener had seen enough."""


class Stop(Exception):
    """Ends the run at the current instruction. A listener may raise it too."""

    def __init__(self, ending: Ending = Ending.STOPPED, reason: str = "") -> None:
        super().__init__(reason)
        self.ending = ending
        self.reason = reason


def not_modelled(what: str) -> Stop:
    return Stop(Ending.NOT_MODELLED, f"not modelled: {what}")
