"""What a comparison found, as plain data that outlives the IR."""

from dataclasses import dataclass, field
from typing import NamedTuple

RUNS = 64
"""For each function and wave size, unless the user asks for another number."""


class Obstacle(NamedTuple):
    """Why a run could not be judged."""

    reason: str
    is_after: bool = False
    line: int | None = None
    """In the document of that version, from 0."""


class Difference(NamedTuple):
    subject: str
    """What differs, as a noun phrase: `the result`, `the value at %out+8`."""
    lane: int | None
    """Counted through the work-group."""
    before: str
    after: str
    line: int | None = None
    """Of the second version's instruction, if one is to blame. From 0."""


class Counterexample(NamedTuple):
    difference: Difference
    wave_size: int
    exec_mask: int | None
    """The lanes that start. None for a kernel, whose work-group decides that."""
    workgroup_size: tuple[int, int, int] | None
    """None unless it is a kernel."""
    workgroup: tuple[int, int, int]
    inputs: tuple[tuple[str, str], ...]
    """Each argument's name and value, then what memory holds if that is read."""


@dataclass
class Comparison:
    before: str
    after: str
    """The functions' names, without the `@`."""
    mcpu: str | None = None
    runs: int = 0
    """Those that were judged."""
    wave_sizes: list[int] = field(default_factory=list)
    """Of those runs."""
    counterexample: Counterexample | None = None
    unjudged: int = 0
    """Runs that met an obstacle. Those that the first version does not allow are not counted."""
    obstacle: Obstacle | None = None
    """The first that it met."""
    is_vacuous: bool = False
    """Whether all that the first version produced was poison or undefined, in every run."""

    @property
    def could_run(self) -> bool:
        return self.runs > 0
