"""Finds a shuffle that reads a lane which takes no part in it, where that value comes to matter."""

import numpy as np

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.analysis.run_subjects import is_shuffle
from wavelens.ir.instructions import Instruction
from wavelens.machine.checkers.checker import Checker
from wavelens.machine.checkers.faults import Absence, AbsentLane, Sink, Site
from wavelens.machine.checkers.guesses import GuessTracer
from wavelens.machine.checkers.marks import Guess
from wavelens.machine.events import Origin
from wavelens.machine.launch import Triple
from wavelens.semantics.arrays.group import Cause
from wavelens.semantics.arrays.values import (
    UNDEFINED,
    Array,
    LaneValue,
    data_of,
    in_every_lane,
    lane_marks,
)

_WIDEST_WAVE = 64
# Which operand names the lane to read, and how many of its units make a lane.
_LANE_OPERANDS = {"ds.bpermute": (0, 4), "readlane": (1, 1)}


class AbsentLaneChecker(Checker):
    def __init__(self, wave_size: int, guesses: GuessTracer | None = None) -> None:
        self.found: dict[Absence, AbsentLane] = {}
        """The shuffles of one reduction all fail for one reason, so the first stands for them."""
        self.groups: dict[Instruction, Triple] = {}
        self._wave_size = wave_size
        self._guesses = guesses
        self._sites: dict[Instruction, Site] = {}
        self._doubtful: set[Instruction] = set()
        self._meant_for_wider_wave: set[Instruction] = set()

    def watches(self, instruction: Instruction) -> bool:
        if self._guesses:
            return is_shuffle(instruction)
        return self._wave_size < _WIDEST_WAVE and intrinsic_of(instruction) in _LANE_OPERANDS

    def computed(
        self, instruction: Instruction, operands: tuple[LaneValue, ...], result: LaneValue
    ) -> LaneValue:
        self._sites.setdefault(instruction, self.site)
        place, unit = _LANE_OPERANDS.get(intrinsic_of(instruction) or "", (None, 1))
        index = None if place is None else operands[place]
        if self._guesses and self._is_doubtful(index, self._guesses):
            self._doubtful.add(instruction)
        elif index is not None and self._wave_size < _WIDEST_WAVE:
            sources = in_every_lane(data_of(index), self.group.size) // unit % _WIDEST_WAVE
            if self._all_lie_outside(sources):
                self._meant_for_wider_wave.add(instruction)
                return self.group.spoil(result, self.group.lanes.mask, Cause.ABSENT_LANE, UNDEFINED, sources)
        return result

    def value_used(self, origin: Origin, sink: Sink) -> None:
        shuffle, wave_size = origin.instruction, self._wave_size
        if origin.cause is not Cause.ABSENT_LANE or shuffle in self._doubtful:
            return
        if shuffle in self._meant_for_wider_wave:
            absence, source = Absence.OUTSIDE_WAVE, origin.detail
        else:
            source = origin.detail % wave_size
            is_launched = self.group.launched.mask[origin.lane - origin.lane % wave_size + source]
            absence = Absence.INACTIVE if is_launched else Absence.NOT_LAUNCHED
        site = self._sites.get(shuffle, Site(shuffle))
        self.found.setdefault(absence, AbsentLane(site, origin.lane, source, absence, sink))
        self.groups.setdefault(shuffle, self.group.id)

    def _is_doubtful(self, index: LaneValue, guesses: GuessTracer) -> bool:
        marks = None if index is None else lane_marks(index)
        is_index_guessed = marks is not None and marks.max() > Guess.GROUP
        return bool(is_index_guessed or guesses.level_here() >= Guess.BOUND)

    def _all_lie_outside(self, sources: Array) -> bool:
        """The index wraps round the wave, and a rotation relies on that. No rotation sends all lanes out."""
        lanes = self.group.lanes
        return bool(lanes.waves[0] and np.all(sources[lanes.indices] >= self._wave_size))
