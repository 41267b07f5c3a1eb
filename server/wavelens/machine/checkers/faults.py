"""What the checkers report. Work-items are numbered across the work-group, and offsets count bytes."""

from collections.abc import Hashable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.ir.instructions import Instruction
from wavelens.machine.events import Counter, Kind, Use
from wavelens.machine.launch import Launch
from wavelens.syntax.types import Type


class Site(NamedTuple):
    """An instruction, and the calls that led to it, outermost first."""

    instruction: Instruction
    callers: tuple[Instruction, ...] = ()

    @property
    def in_kernel(self) -> Instruction:
        """The instruction itself, or the call in the launched function behind which it lies."""
        return self.callers[0] if self.callers else self.instruction


class Storage(NamedTuple):
    """An array or a buffer."""

    name: str
    space: AddressSpace
    size: int | None
    type: Type | None
    is_allocated: bool


class Side(NamedTuple):
    """One of the two accesses of a race."""

    site: Site
    kind: Kind
    copy_counter: Counter | None
    """What counts it, if it is an asynchronous copy."""
    time: int
    """Rises with each access of a run."""
    item: int
    """One work-item that takes part in the race."""
    size: int
    items: tuple[int, ...]
    offsets: tuple[int, ...]
    racing: tuple[bool, ...]
    """For each of `items`."""


class Lack(Enum):
    """What would have ordered the two accesses."""

    BARRIER = auto()
    FENCE = auto()
    """A barrier lies between them, but the earlier one may still be in flight there."""
    WAIT = auto()
    """The earlier one is a copy that has not been waited for in time."""


class Race(NamedTuple):
    lack: Lack
    storage: Storage
    offset: int
    """A byte that the two sides' `item`s both touch."""
    earlier: Side
    later: Side
    overlap: tuple[range, ...]
    last_barrier: Site | None
    """The last one that the later side's wave had passed."""
    earlier_barrier: Site | None
    """Where the earlier side's wave arrived at that same barrier, since barriers match by count."""
    is_across_barrier: bool
    """Whether the earlier access came before that."""


class UnevenBarrier(NamedTuple):
    """A barrier that one wave of a race passes and the other never does, so that their counts differ."""

    site: Site
    wave_with: int
    wave_without: int


@dataclass(frozen=True)
class Races:
    """All the races that have one cause, such as one missing barrier. The first to happen stands for them."""

    races: tuple[Race, ...]
    traits: frozenset[Hashable]
    """Races that share one of these have the same cause, in this run or another."""
    uneven_barrier: UnevenBarrier | None = None

    @property
    def first(self) -> Race:
        return self.races[0]

    @property
    def site(self) -> Site:
        return self.first.later.site


class Sink(NamedTuple):
    """Where a value that cannot be relied on came to matter."""

    site: Site
    use: Use


@dataclass(frozen=True)
class Overrun:
    site: Site
    kind: Kind
    storage: Storage
    items: tuple[int, ...]
    offset: int
    """Of the first of `items`."""
    size: int


@dataclass(frozen=True)
class UnwrittenRead:
    site: Site
    storage: Storage
    item: int
    offset: int
    sink: Sink


class Absence(Enum):
    INACTIVE = auto()
    NOT_LAUNCHED = auto()
    OUTSIDE_WAVE = auto()


@dataclass(frozen=True)
class AbsentLane:
    site: Site
    item: int
    source_lane: int
    absence: Absence
    sink: Sink


@dataclass(frozen=True)
class WrappedIndex:
    site: Site
    item: int
    operands: tuple[int, int]
    exact: int
    wrapped: int
    sink: Sink


@dataclass(frozen=True)
class UnreadPartials:
    """Each wave stored one value in LDS, and those of some waves were never read."""

    site: Site
    storage: Storage
    waves: tuple[int, ...]


@dataclass(frozen=True)
class UnreadHalfWave:
    """What was stored here came through shuffles in lanes 0 to 31, and none in lanes 32 to 63."""

    site: Site


Fault = Races | Overrun | UnwrittenRead | AbsentLane | WrappedIndex | UnreadPartials | UnreadHalfWave


class Cure(NamedTuple):
    """What to insert before an instruction of the launched function, in this order."""

    before: Instruction
    waits_for: Counter | None = None
    fences: bool = False
    adds_barrier: bool = False


class Sighting(NamedTuple):
    fault: Fault
    launch: Launch
    """One that shows it."""
    is_certain: bool = True
    """False if it rests on a guess at the work-group's shape."""
    cures: tuple[Cure, ...] = ()
    """For a race, if a run with these showed it gone."""
