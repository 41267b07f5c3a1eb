"""Sees a value that cannot be relied on reach an address, a branch or a global store, and says whence."""

from collections.abc import Callable, Sequence

import numpy as np

from wavelens.ir.instructions import Instruction
from wavelens.machine.checkers.checker import Checker
from wavelens.machine.checkers.faults import Sink
from wavelens.machine.checkers.guesses import GuessTracer
from wavelens.machine.checkers.marks import Guess, is_from_machine
from wavelens.machine.events import Origin, Use
from wavelens.machine.observed_group import FIRST_FREE_ORIGIN
from wavelens.semantics.arrays.values import ORIGIN_MASK, Array


class UndefinedUses(Checker):
    def __init__(
        self, hearers: Sequence[Callable[[Origin, Sink], None]], guesses: GuessTracer | None = None
    ) -> None:
        self._hearers = hearers
        self._guesses = guesses

    def marked_value_used(self, instruction: Instruction, use: Use, marks: Array) -> None:
        lanes = is_from_machine(marks)
        if not np.count_nonzero(lanes):
            return
        if self._guesses:
            lanes &= ~self._guesses.doubtful_to_reach()
            # Triton masks a store by giving it an offset that is out of range.
            address = self._guesses.address_marks()
            lanes &= (address < Guess.BOUND) | is_from_machine(address)
        for mark in _ends_of_each_source(marks[lanes], self.group.size):
            if origin := self.group.origin_of(mark):
                for hear in self._hearers:
                    hear(origin, Sink(self.site, use))


def _ends_of_each_source(marks: Array, group_size: int) -> list[int]:
    """An instruction has a run of marks, one for each lane. Its first and last lane stand for the rest."""
    marks = np.unique(marks)
    sources = ((marks & ORIGIN_MASK) - FIRST_FREE_ORIGIN) // group_size
    is_end = np.ones(len(marks), np.bool_)
    is_end[1:-1] = (sources[1:-1] != sources[:-2]) | (sources[1:-1] != sources[2:])
    # The sources count downwards, and the earliest should be heard first.
    return list(marks[is_end][np.argsort(-sources[is_end], kind="stable")].tolist())
