"""The records of what happens in a run."""

from collections.abc import Hashable
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from wavelens.ir.instructions import Instruction

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from wavelens.machine.memory.regions import Region


class Kind(Enum):
    # An enum's own hash is computed in Python, and these are looked up for every access.
    __hash__ = object.__hash__

    LOAD = auto()
    STORE = auto()
    UPDATE = auto()
    """An atomic read-modify-write."""


@dataclass(slots=True, eq=False)
class Place:
    """The bytes that some lanes touch in one region.

    A loop that touches the same LDS or private bytes again usually gets the very same object, so it can be
    the key of whatever is worked out from it.
    """

    region: "Region"
    lanes: "NDArray[np.intp]"
    """In rising order. A tensor copy has one entry for each piece, under the first lane of its wave."""
    offsets: "NDArray[np.int64]"
    """From the start of the region, one for each of `lanes`. Add `region.base` for the address."""
    size: int
    """The bytes that each entry touches."""


@dataclass(slots=True, eq=False)
class Access:
    """One instruction makes several if its lanes reach several regions."""

    instruction: Instruction
    kind: Kind
    place: Place
    data: "NDArray[np.uint8]"
    """A row of bytes for each entry of the place: what was loaded, or else what is stored."""
    marks: "NDArray[np.int32] | None" = None
    """For each byte of `data`."""
    is_atomic: bool = False


class Counter(Enum):
    """What a wave can wait for."""

    VECTOR_MEMORY = auto()
    """`vmcnt` or `loadcnt`."""
    LDS = auto()
    """`lgkmcnt` or `dscnt`."""
    ASYNC = auto()
    TENSOR = auto()
    MARKS = auto()
    """The groups that `asyncmark` closes."""


@dataclass(slots=True, eq=False)
class Copy:
    """An asynchronous copy between global memory and LDS. A synchronous one is a plain load and store."""

    instruction: Instruction
    counter: Counter
    lds: list[Access]
    """Its side in LDS: stores for a copy to LDS, loads for one from it. `accessed` never hears of these."""


class Use(Enum):
    """The places where it matters whether a value can be relied on."""

    ADDRESS = auto()
    BRANCH = auto()
    GLOBAL_STORE = auto()
    BUFFER_SIZE = auto()
    RETURN = auto()
    """From the function that was launched."""


class MemoryCause(Enum):
    """Why a load gave a marked value. `semantics.arrays.group.Cause` has the other causes."""

    UNWRITTEN = auto()
    OUT_OF_BOUNDS = auto()


class Origin(NamedTuple):
    """Where a mark came from: `group.origin_of(mark)`."""

    cause: Hashable
    instruction: Instruction
    lane: int
    detail: int
    """The lane of the wave that it tried to read, or the offset that it loaded from."""
    region: "Region | None"
    callers: tuple[Instruction, ...] = ()
