"""Tries out barriers, fences and waits in a run, as if they stood in the code."""

from collections.abc import Sequence

from wavelens.ir.function import Block
from wavelens.ir.instructions import Instruction
from wavelens.machine.checkers.checker import Checker
from wavelens.machine.checkers.faults import Cure
from wavelens.machine.checkers.guesses import GuessTracer
from wavelens.machine.checkers.marks import Guess
from wavelens.machine.checkers.races import RaceChecker
from wavelens.machine.lanes import Lanes
from wavelens.semantics.arrays.values import LaneValue


class CureTrial(Checker):
    def __init__(self, cures: Sequence[Cure], races: RaceChecker, guesses: GuessTracer) -> None:
        self.is_missed_by_some = False
        """Whether a barrier stands where not all work-items come together, or might not on other input."""
        self._races = races
        self._guesses = guesses
        # Listeners hear of an instruction after it has run, so a cure hangs on whatever comes before it.
        self._after: dict[Instruction | Block, Cure] = {}
        for cure in cures:
            block = cure.before.block
            above = block.instructions[: cure.before.index - block.instructions[0].index]
            self._after[above[-1] if above and above[-1].opcode != "phi" else block] = cure

    def block_entered(self, block: Block, lanes: Lanes) -> None:
        if block in self._after:
            self.group.instruction = self._after[block].before
            self._apply(self._after[block])

    def watches(self, instruction: Instruction) -> bool:
        return instruction in self._after

    def computed(
        self, instruction: Instruction, operands: tuple[LaneValue, ...], result: LaneValue
    ) -> LaneValue:
        self._apply(self._after[instruction])
        return result

    def _apply(self, cure: Cure) -> None:
        lanes = self.group.lanes
        if cure.waits_for:
            self._races.finish_copies(cure.waits_for, lanes.waves)
        if cure.fences:
            self._races.complete_all(lanes.waves)
        if cure.adds_barrier:
            is_for_all = lanes.bits == self.group.launched.bits
            self.is_missed_by_some |= not is_for_all or self._guesses.level_here() in (
                Guess.EDGE,
                Guess.LANES,
            )
            self._races.ordering.meet_all()
