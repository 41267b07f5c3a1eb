"""How a run ended, and what it left."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from wavelens.ir.instructions import Instruction
from wavelens.machine.endings import Ending, Stop
from wavelens.machine.launch import Triple

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from wavelens.machine.memory.regions import Region

__all__ = ["Ending", "Outcome", "Standing", "Stop"]


class Standing(NamedTuple):
    """Where some waves stand in a run that cannot go on."""

    waves: tuple[int, ...]
    instruction: Instruction | None
    """None if they have ended."""
    doing: str
    """Such as `waiting at a barrier`."""


@dataclass
class Outcome:
    ending: Ending = Ending.FINISHED
    reason: str = ""
    """Why it did not finish, in words for the user and without a line."""
    instruction: Instruction | None = None
    """Where it stopped."""
    group: Triple = (0, 0, 0)
    """The last work-group that ran."""
    standings: list[Standing] = field(default_factory=list)
    """For NEVER_ENDS and STEP_LIMIT."""
    waits_on_guess: bool = False
    """For NEVER_ENDS, whether a wave polls memory whose contents were guessed."""
    steps: int = 0
    groups_finished: int = 0
    arrays: "dict[int, list[NDArray[Any]]]" = field(default_factory=dict)
    """What the arrays of each argument hold now, by its position. Only a struct can have several."""
    regions: "dict[int, Region]" = field(default_factory=dict)
    """The memory behind each pointer argument, by position."""
    returned: Any = None
    """What the function returned, as `semantics.arrays` holds it. It means something in `returned_lanes`."""
    returned_lanes: int = 0
    """The lanes that reached a `ret`, with lane 0 as bit 0."""
    approximations: set[str] = field(default_factory=set)
    """The operations whose float results may differ from a GPU's in their last bits."""

    @property
    def is_finished(self) -> bool:
        return self.ending is Ending.FINISHED
