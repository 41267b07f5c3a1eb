"""The lanes that an operation runs in, and how it reports what is rare."""

from collections.abc import Callable
from enum import Enum

import numpy as np

from wavelens.semantics.arrays.values import (
    POISON,
    UNDEFINED,
    Array,
    LaneValue,
    add_marks,
    data_of,
    in_every_lane,
    is_undefined,
    marks_of,
)
from wavelens.semantics.errors import UndefinedBehaviour


class Cause(Enum):
    """Why a result is poison or undefined, or why there is none. Each value is a noun phrase."""

    BROKEN_PROMISE = "an operand that breaks a flag's promise or is out of range"
    ABSENT_LANE = "a read of a lane that is inactive or lies outside the wave"
    NOT_UNIFORM = "an operand that must be the same in all lanes and is not"
    UNSPECIFIED = "bits that the hardware leaves unspecified"
    DIVISION = "a division by zero, or of the lowest integer by -1"
    UNDEFINED_DIVISOR = "a division by an undefined value"


class Group:
    """Whole waves that run an operation together. Override the first four methods to learn what happens."""

    def __init__(self, size: int, wave_size: int) -> None:
        self.size = size
        self.wave_size = wave_size
        self.active: Array | None = None
        """A bool for each lane, or None if all are active."""
        self.clamps_overflow: Array | None = None
        """For each lane, whether MODE.FP16_OVFL is set. None if it is in none."""
        self.doubts_defined_reads = True
        """Whether `doubts` marks anything."""
        self.approximations: set[str] = set()
        self.lane_numbers: Array = np.arange(size) % wave_size
        """Each lane's number within its wave."""
        self.wave_starts: Array = np.arange(size) - self.lane_numbers

    def origin(self, cause: Cause, lanes: Array, sources: Array | None) -> int | Array:
        """The origin for marks that the current operation is about to make, or one for each lane.

        For `ABSENT_LANE`, `sources` has the lane of its own wave that each lane tried to read.
        """
        return 0

    def doubts(self, lanes: Array, sources: Array) -> Array:
        """Which of these lanes' reads to mark as `ABSENT_LANE`, although the hardware defines them.

        Such a read gives zero for an inactive lane, or wraps a source that lies outside the wave. Correct
        code often leaves its sources to wrap, so only the first kind is marked here.
        """
        return lanes & (sources < self.wave_size) & self.doubts_defined_reads

    def fault(self, cause: Cause, lanes: Array) -> None:
        """Those lanes have undefined behaviour. If this returns, their result is poison."""
        raise UndefinedBehaviour(cause.value)

    def approximated(self, name: str) -> None:
        """The last bits of that operation's result may differ from a GPU's."""
        self.approximations.add(name)

    def active_among(self, where: Array) -> Array:
        """The active lanes in which a condition holds for some element."""
        lanes = in_every_lane(where if where.ndim == 1 else where.any(axis=1), self.size)
        return lanes if self.active is None else lanes & self.active

    def spoil(
        self, value: LaneValue, where: Array, cause: Cause, level: int = POISON, sources: Array | None = None
    ) -> LaneValue:
        """Marks elements of active lanes. One that is undefined already keeps its first cause."""
        if type(value) is tuple:
            return tuple(self.spoil(member, where, cause, level, sources) for member in value)
        if where.ndim < data_of(value).ndim:
            where = np.repeat(where[:, None], data_of(value).shape[1], axis=1)
        if (marks := marks_of(value)) is not None:
            if level == POISON and np.count_nonzero(worsens := where & is_undefined(marks)):
                value = add_marks(value, np.where(worsens, marks | POISON, 0))
            where = where & (marks < UNDEFINED)
        lanes = self.active_among(where)
        if not np.count_nonzero(lanes):
            return value
        in_lanes = np.where(lanes, level | self.origin(cause, lanes, sources), 0)
        return add_marks(value, np.where(where, in_lanes if where.ndim == 1 else in_lanes[:, None], 0))


Operation = Callable[..., LaneValue]
"""Takes a `Group` and each operand's value. It computes all lanes, active or not."""
