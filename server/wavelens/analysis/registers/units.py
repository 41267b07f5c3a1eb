"""The terms in which the other files here describe an instruction."""

from enum import Enum, auto
from typing import NamedTuple


class Unit(Enum):
    """What computes an instruction whose operands are all uniform."""

    SCALAR = auto()
    """The scalar unit, unless an operand is in a vector register and drags the instruction along."""
    PINNED = auto()
    """Something whose result is in a scalar register wherever the operands are, as with `readfirstlane`."""
    VECTOR = auto()
    UNKNOWN = auto()


class Selection(NamedTuple):
    unit: Unit
    reason: str = ""
    """Why the result is or may be in a vector register. It completes a sentence that starts with its name."""
    cost: int = 0
    """About how many instructions of the scalar unit it becomes."""


PINNED = Selection(Unit.PINNED)
UNKNOWN = Selection(Unit.UNKNOWN, "may be computed by the vector unit")


def scalar(cost: int) -> Selection:
    return Selection(Unit.SCALAR, cost=cost)


def vector(reason: str) -> Selection:
    return Selection(Unit.VECTOR, reason)
