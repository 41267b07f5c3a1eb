"""The one bit of a wave's mode register that real kernels set: Triton's fp8 conversions rely on it."""

import numpy as np

from wavelens.ir.instructions import Instruction
from wavelens.machine.endings import not_modelled
from wavelens.machine.events import Use
from wavelens.machine.operations.context import Builder, Context, immediate
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.group import Operation
from wavelens.semantics.arrays.values import LaneValue, in_every_lane

# Register 1, which is MODE, and the one bit at offset 23, which is FP16_OVFL.
_CLAMP_OVERFLOW = 1 | 23 << 6


def _set_register(instruction: Instruction, context: Context) -> Operation:
    if immediate(instruction, 0).value != _CLAMP_OVERFLOW:
        raise not_modelled("`s.setreg` of any field but the mode's FP16_OVFL")

    def set_register(group: WorkGroup, _: LaneValue, value: LaneValue) -> None:
        lanes = group.lanes
        by_wave = in_every_lane(group.used(Use.BRANCH, value, lanes), group.size)[lanes.first_lanes] % 2 == 1
        old = False if group.clamps_overflow is None else group.clamps_overflow
        new = np.where(lanes.waves.repeat(group.wave_size), by_wave.repeat(group.wave_size), old)
        group.clamps_overflow = new if new.any() else None

    return set_register


BUILDERS: dict[str, Builder] = {"s.setreg": _set_register}
