"""What to run a function with: its arguments, the shape of the launch, and limits."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from math import prod
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from numpy.typing import NDArray

Triple = tuple[int, int, int]

MAX_STEPS = 20_000_000
MAX_MEMORY_BYTES = 2 << 30
MAX_BUFFER_BYTES = 1 << 40
MAX_CALL_DEPTH = 1000


class LaunchError(ValueError):
    """The launch does not fit the function. The message is for the user."""


@dataclass(frozen=True)
class Buffer:
    """Memory that takes room only where it is written."""

    size: int | None = None
    """In bytes. With None, no access near it counts as outside."""
    pattern: bytes = b"\0"
    """What it holds at first, repeated from its start."""


@dataclass(frozen=True, eq=False)
class PerLane:
    """A value as `semantics.arrays` holds it, marks included, for an argument that differs between lanes."""

    value: Any


Given: TypeAlias = "int | float | Buffer | NDArray[Any] | PerLane | tuple[Given, ...] | None"
"""An argument. None is a null pointer. An array is copied, and never changes.

A vector or struct takes a tuple, flat or nested, of its numbers and pointers, or one value for all of them.
A `byref` argument takes such a tuple too.
"""


def leaves_of(given: Given) -> Iterator[Given]:
    if isinstance(given, tuple):
        for member in given:
            yield from leaves_of(member)
    else:
        yield given


class Order(Enum):
    """How the waves of a work-group take turns."""

    TOGETHER = auto()
    """In lockstep for as long as barriers allow, which is fastest. A copy to LDS lands at its wait."""
    FIRST_TO_LAST = auto()
    """Each wave runs alone until it has to wait. A copy to LDS lands at its wait."""
    LAST_TO_FIRST = auto()
    """The same from the other end, and a copy lands at once. A race shows as a difference between orders."""


@dataclass(frozen=True, eq=False)
class Launch:
    arguments: tuple[Given, ...]
    """One for each parameter."""
    shape: Triple
    """Of a work-group. A callable function or a shader has one wave."""
    wave_size: int
    grid: Triple = (1, 1, 1)
    """In work-groups."""
    only_group: Triple | None = None
    lds_bytes: int | None = None
    """The LDS that is allocated at launch. None if that is not known."""
    exec_mask: int | None = None
    """The lanes that start, with lane 0 as bit 0. None for all."""
    guessed: frozenset[int] = frozenset()
    """The positions of the arguments that nobody gave."""
    is_shape_guessed: bool = False
    elsewhere: Buffer | None = None
    """What lies behind a pointer that leads to no allocation, such as one read from a guessed buffer.

    With None, an access through such a pointer is out of bounds.
    """
    order: Order = Order.TOGETHER
    max_steps: int = MAX_STEPS
    """For each work-group. A step is one instruction, for all the waves that run it together."""

    @property
    def work_items(self) -> int:
        return prod(self.shape)

    @property
    def wave_count(self) -> int:
        return -(-self.work_items // self.wave_size)

    @property
    def group_count(self) -> int:
        """How many work-groups will run."""
        return 1 if self.only_group else prod(self.grid)

    def groups(self) -> Iterator[Triple]:
        if self.only_group:
            return iter([self.only_group])
        width, height, depth = self.grid
        return ((x, y, z) for z in range(depth) for y in range(height) for x in range(width))
