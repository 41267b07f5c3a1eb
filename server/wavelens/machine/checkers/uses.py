"""Sees a value that cannot be relied on reach an address, a branch or a global store, and says whence."""

from collections.abc import Callable, Sequence

import numpy as np

from wavelens.ir.instructions import Instruction
from wavelens.machine.checkers.checker import Checker
from wavelens.machine.checkers.faults import Sink
from wavelens.machine.checkers.guesses import GuessTracer
from wavelens.machine.checkers.marks import Guess, is_from_machine
from wavelens.machine.events import Origin, Use
from wavelens.semantics.arrays.values import Array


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
        for mark in dict.fromkeys(marks[lanes].tolist()):
            if origin := self.group.origin_of(mark):
                for hear in self._hearers:
                    hear(origin, Sink(self.site, use))
