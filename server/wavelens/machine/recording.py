"""A listener that keeps what some instructions computed in the first work-group, and how often blocks ran."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wavelens.ir.function import Block, Function
from wavelens.ir.instructions import Instruction
from wavelens.machine.lane_texts import lane_texts
from wavelens.machine.lanes import Lanes
from wavelens.machine.launch import Triple
from wavelens.machine.listener import Access, Copy, Kind, Listener, Place
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.values import LaneValue, data_of
from wavelens.syntax import types

MOST_RECORDED_BYTES = 128 << 20
_BYTES_FOR_EACH_PASS = 400


class Pass(NamedTuple):
    """One time that some lanes ran an instruction."""

    lanes: Lanes
    value: LaneValue
    """Its result. Without one, its first operand, such as what is stored or branched on. It may be None."""
    places: list[Place]
    """The memory that it touched or overran."""


@dataclass(slots=True)
class BlockCount:
    waves: int = 0
    """How many times a wave entered it, in all work-groups."""
    lanes: int = 0
    """The lanes that were active then, in all."""


class Recorder(Listener):
    def __init__(self, watch: Callable[[Instruction], bool] | None = None) -> None:
        self.groups_ended = 0
        self.blocks: dict[Block, BlockCount] = {}
        self.group_id: Triple | None = None
        """The work-group whose values are kept."""
        self.is_complete = True
        """False if later passes were left out, to stay within `MOST_RECORDED_BYTES`."""
        self._watch = watch
        self.unwanted_hooks = () if watch else ("watches", "accessed", "copy_started", "out_of_bounds")
        self._passes: dict[Instruction, list[Pass]] = {}
        self._sorted: dict[Instruction, dict[int, list[Pass]]] = {}
        self._places: list[Place] = []
        self._bytes_left = MOST_RECORDED_BYTES
        self._is_recording = False

    @property
    def functions(self) -> list[Function]:
        """Those that ran."""
        return list(dict.fromkeys(block.function for block in self.blocks))

    def waves(self, instruction: Instruction) -> list[int]:
        """Those that ran it. Like the methods below, this is for when the run is over."""
        return sorted(self._by_wave(instruction))

    def passes(self, instruction: Instruction, wave: int) -> list[Pass]:
        """Those in which the wave had a lane, in order."""
        return self._by_wave(instruction).get(wave, [])

    def values(self, instruction: Instruction, recorded: Pass, wave: int) -> list[str | None]:
        """The text of the value in each lane of the wave, and None for a lane that was inactive."""
        type = instruction.type
        if type is types.VOID and instruction.operand_types:
            type = instruction.operand_types[0]
        first = wave * self._group.wave_size
        lanes = range(first, first + self._group.wave_size)
        texts = lane_texts(recorded.value, type, lanes, instruction.function.scope, self._group.memory.map)
        return [text if recorded.lanes.mask[lane] else None for lane, text in zip(lanes, texts, strict=True)]

    def addresses(self, recorded: Pass, wave: int) -> list[str | None]:
        """The first place that each lane of the wave touched, such as `@tile+128`, or None."""
        size = self._group.wave_size
        texts: list[str | None] = [None] * size
        for place in recorded.places:
            for lane, offset in zip(place.lanes.tolist(), place.offsets.tolist(), strict=True):
                if lane // size == wave and texts[lane % size] is None:
                    texts[lane % size] = f"{place.region.name}{offset:+}"
        return texts

    def _by_wave(self, instruction: Instruction) -> dict[int, list[Pass]]:
        if instruction not in self._sorted:
            by_wave = self._sorted[instruction] = {}
            for each in self._passes.get(instruction, ()):
                for wave in np.flatnonzero(each.lanes.waves).tolist():
                    by_wave.setdefault(wave, []).append(each)
        return self._sorted[instruction]

    def group_started(self, group: WorkGroup) -> None:
        self._group = group
        self._is_recording = self.group_id is None
        self.group_id = self.group_id or group.id

    def group_ended(self) -> None:
        self.groups_ended += 1

    def block_entered(self, block: Block, lanes: Lanes) -> None:
        count = self.blocks.get(block) or self.blocks.setdefault(block, BlockCount())
        count.waves += lanes.wave_bits.bit_count()
        count.lanes += lanes.count

    def watches(self, instruction: Instruction) -> bool:
        is_watched = self._watch is not None and self._watch(instruction)
        if is_watched:
            self._passes[instruction] = []
        return is_watched

    def accessed(self, access: Access) -> None:
        self.out_of_bounds(access.instruction, access.kind, access.place)

    def copy_started(self, copy: Copy) -> None:
        for access in copy.lds:
            self.accessed(access)

    def out_of_bounds(self, instruction: Instruction, kind: Kind, place: Place) -> None:
        if self._is_recording and instruction in self._passes:
            self._places.append(place)

    def computed(
        self, instruction: Instruction, operands: tuple[LaneValue, ...], result: LaneValue
    ) -> LaneValue:
        if self._is_recording:
            value = operands[0] if instruction.type is types.VOID and operands else result
            places, self._places = self._places, []
            self._passes[instruction].append(Pass(self._group.lanes, value, places))
            self._bytes_left -= _BYTES_FOR_EACH_PASS + _size_of(value)
            self._bytes_left -= sum(place.offsets.nbytes for place in places)
            self._is_recording = self.is_complete = self._bytes_left > 0
        return result


def _size_of(value: LaneValue) -> int:
    if value is None or type(value) is tuple:
        return sum(map(_size_of, value or ()))
    return np.asarray(data_of(value)).nbytes
