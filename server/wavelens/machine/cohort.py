"""Waves that run in lockstep, and where each of their lanes stands."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from wavelens.ir.instructions import Instruction
from wavelens.machine.code import Code
from wavelens.machine.lanes import Lanes
from wavelens.machine.parts import Registers
from wavelens.semantics.arrays.values import LaneValue, as_bits, data_of, in_every_lane


@dataclass(slots=True, eq=False)
class Frame:
    """One call of a function."""

    code: Code
    registers: Registers
    waiting: dict[int, int]
    """The lanes that are to run each part next, by its key."""
    callers: tuple[Instruction, ...]

    def restricted(self, bits: int) -> "Frame":
        waiting = {key: lanes & bits for key, lanes in self.waiting.items() if lanes & bits}
        return Frame(self.code, self.registers.copy(), waiting, self.callers)


class Hold(Enum):
    """Each value says what the waves are doing."""

    NONE = "running"
    BARRIER = "waiting at a barrier"
    MEMORY = "repeating a loop in which nothing changes"


@dataclass(slots=True)
class LoopProbe:
    """Finds out whether one pass of a loop leaves everything as it was."""

    frame: Frame
    keys: range
    header: int
    state: object = None
    """What held at the start of the pass."""


@dataclass(slots=True, eq=False)
class Cohort:
    frames: list[Frame]
    bits: int
    """Its lanes that have not ended."""
    hold: Hold = Hold.NONE
    changes_seen: int = 0
    """For `Hold.MEMORY`, the count of changes to memory when the hold began."""
    repeats: int = 0
    """How often it has gone back to the start of a loop."""
    probe: LoopProbe | None = None

    def split_off(self, bits: int) -> "Cohort":
        """Moves those lanes, which must be whole waves, to a cohort of their own."""
        other = Cohort([frame.restricted(bits) for frame in self.frames], self.bits & bits)
        self.drop(bits)
        return other

    def drop(self, bits: int) -> None:
        self.bits &= ~bits
        for frame in self.frames:
            for key, lanes in list(frame.waiting.items()):
                if lanes & ~bits:
                    frame.waiting[key] = lanes & ~bits
                else:
                    del frame.waiting[key]

    def next_frame(self) -> Frame:
        """The innermost frame in which a lane waits."""
        return next(frame for frame in reversed(self.frames) if frame.waiting)


def contents_of(value: LaneValue, lanes: Lanes) -> object:
    """What those lanes hold, as plain data that can be compared."""
    if value is None or type(value) is tuple:
        return [contents_of(member, lanes) for member in value or ()]
    bits = as_bits(np.ascontiguousarray(data_of(value)))
    return in_every_lane(bits, len(lanes.mask))[lanes.indices].tolist()
