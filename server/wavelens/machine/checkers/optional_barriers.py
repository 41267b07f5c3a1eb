"""Counts a barrier as passed where a guess decides on it alone, as in `if (sync) __syncthreads();`.

The author has left it to the caller to say when the barrier is needed, so a race without it is the guess's.
"""

from collections.abc import Callable

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.analysis.barriers import path_to_barrier, starts_barrier
from wavelens.analysis.facts import Facts
from wavelens.ir.function import Block, Function
from wavelens.ir.instructions import Call, Instruction
from wavelens.machine.checkers.checker import Checker
from wavelens.machine.checkers.marks import Guess
from wavelens.machine.checkers.races import RaceChecker
from wavelens.machine.events import Use
from wavelens.semantics.arrays.values import Array

_MOST_INSTRUCTIONS = 6


class OptionalBarriers(Checker):
    def __init__(self, facts_of: Callable[[Function], Facts], races: RaceChecker) -> None:
        self._facts_of = facts_of
        self._races = races
        self._guards: dict[Instruction, bool] = {}

    def marked_value_used(self, instruction: Instruction, use: Use, marks: Array) -> None:
        if use is Use.BRANCH and Guess.VALUE <= marks.max() <= Guess.BOUND:
            if instruction not in self._guards:
                self._guards[instruction] = any(map(self._is_only_a_barrier, instruction.targets))
            if self._guards[instruction]:
                self._races.ordering.meet_all()

    def _is_only_a_barrier(self, block: Block | None) -> bool:
        if block is None or len(block.predecessors) > 1 or len(block.instructions) > _MOST_INSTRUCTIONS:
            return False
        body, facts = (
            [each for each in block.instructions[:-1] if each.opcode != "fence"],
            self._facts_of(block.function),
        )
        return bool(body) and all(isinstance(each, Call) and _is_barrier(each, facts) for each in body)


def _is_barrier(call: Call, facts: Facts) -> bool:
    return (
        starts_barrier(call) or intrinsic_of(call) == "s.barrier.wait" or bool(path_to_barrier(call, facts))
    )
