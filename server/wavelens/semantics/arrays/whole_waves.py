"""Whole-wave and whole-quad mode, in which some instructions also run in the lanes that are inactive.

Every operation computes all lanes anyway, so the mode shows only where one lane reads another. LLVM puts into
it all that the operand of `strict.wwm` is computed from, back to each `set.inactive`.
"""

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.amdgpu.traits import traits_of
from wavelens.ir.function import Function
from wavelens.ir.instructions import Call, Instruction, Local
from wavelens.semantics.arrays.forms import Builder, always
from wavelens.semantics.arrays.group import Group, Operation
from wavelens.semantics.arrays.lane_reads import fills_groups
from wavelens.semantics.arrays.values import LaneValue, merge
from wavelens.semantics.errors import NotModelled

_QUAD = 4
_WHOLE_WAVE_ENDS = ("strict.wwm", "wwm")


def whole_wave_calls(function: Function) -> tuple[set[Instruction], set[Instruction]]:
    """The cross-lane calls that run in all lanes, and the ends of regions that cannot be followed.

    A region cannot be followed if inactive lanes would load from memory or take a value from a phi.
    """
    inside: set[Instruction] = set()
    unfollowed: set[Instruction] = set()
    for call in function.calls:
        name = called_intrinsic(call)
        if name == "set.inactive":
            inside.update(user for user in call.users if called_intrinsic(user) == "readlane")
        elif name in _WHOLE_WAVE_ENDS:
            region = _region_of(call)
            inside.update(each for each in region if traits_of(called_intrinsic(each)).is_cross_lane)
            if not all(map(_computes_every_lane, region)):
                unfollowed.add(call)
    return inside, unfollowed


def _region_of(end: Call) -> set[Instruction]:
    region: set[Instruction] = set()
    pending: list[Local | None] = list(end.inputs)
    while pending:
        value = pending.pop()
        if isinstance(value, Instruction) and value not in region:
            region.add(value)
            pending += [value.local_operand(1)] if called_intrinsic(value) == "set.inactive" else value.inputs
    return region


def _computes_every_lane(instruction: Instruction) -> bool:
    if isinstance(instruction, Call):
        return traits_of(called_intrinsic(instruction)).is_pure
    return instruction.opcode not in ("phi", "load", "atomicrmw", "cmpxchg")


def in_all_lanes(operation: Operation) -> Operation:
    def widened(group: Group, *operands: LaneValue) -> LaneValue:
        active = group.active
        if active is not None:
            group.active = active.reshape(-1, group.wave_size).any(axis=1).repeat(group.wave_size)
        try:
            return operation(group, *operands)
        finally:
            group.active = active

    return widened


def only_in_whole(size: int | None, name: str) -> Operation:
    """Where no lane of a quad or a wave is inactive, there is none to switch on."""

    def operation(group: Group, value: LaneValue) -> LaneValue:
        if not fills_groups(group, size or group.wave_size):
            raise NotModelled(f"`{name}` while some lanes are inactive")
        return value

    return operation


def _set_inactive(group: Group, value: LaneValue, otherwise: LaneValue) -> LaneValue:
    return value if group.active is None else merge(group.active, value, otherwise)


BUILDERS: dict[str, Builder] = {
    "set.inactive": always(_set_inactive),
    **dict.fromkeys(_WHOLE_WAVE_ENDS, always(lambda group, value: value)),
    **dict.fromkeys(("wqm", "softwqm", "strict.wqm"), lambda request: only_in_whole(_QUAD, request.name)),
}
