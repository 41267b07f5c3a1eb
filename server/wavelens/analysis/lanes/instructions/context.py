"""What an evaluator is told from outside: the launch, the other functions, and what the terms are for."""

from enum import Enum, auto
from typing import NamedTuple, Protocol

from wavelens.analysis.lanes.group.layout import Layout
from wavelens.analysis.lanes.terms.term import Term


class Purpose(Enum):
    AGREEMENT = auto()
    """To prove that lanes agree. A value that LLVM calls uniform need not be looked into."""
    ADDRESSES = auto()
    """The same, but an index is taken not to overflow."""
    WITNESS = auto()
    """To compute a run. Only real inputs may become free unknowns, so uniform values are looked into too."""


class Outside(Protocol):
    """What is known of the function's callers and callees. Each answer is None if nothing is."""

    def argument(self, index: int) -> Term | None: ...

    def result(
        self, callee: str, arguments: tuple[Term, ...], has_all_lanes: bool, name: str
    ) -> Term | None: ...


class OutOfWork(Exception):
    """An allowance has been used up."""


class Allowance:
    """The work that one question may take. A unit is about that of one instruction on plain numbers."""

    def __init__(self, units: int) -> None:
        self.left = units

    def spend(self, units: int) -> None:
        self.left -= units
        if self.left < 0:
            raise OutOfWork


class Context(NamedTuple):
    layout: Layout
    purpose: Purpose
    outside: Outside
    starts_with_all_lanes: bool
    prefix: str = ""
    """Keeps the unknowns of a callee or a caller apart from those of the function that asked."""
    allowance: Allowance | None = None
    """For a callee, which is evaluated again at each call."""
    has_unseen_callers: bool = False
