"""What a kernel has that a run could find fault with. This is cheap, and decides whether to run at all."""

from enum import Flag, auto

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.traits import Crossing, traits_of
from wavelens.analysis.call_graph import direct_callees, reachable_from, summary_of
from wavelens.analysis.completion import is_within_wave
from wavelens.analysis.facts import Facts, ModuleView
from wavelens.analysis.unfenced import ARRIVALS
from wavelens.ir.instructions import Call, Instruction

_FENCE_DISTANCE = 4


class Subject(Flag):
    NONE = 0
    LDS = auto()
    STACK = auto()
    SHUFFLES = auto()
    BARE_BARRIER = auto()
    """One with no fence just before it."""


def subjects_in(facts: Facts) -> Subject:
    """In the function and all that it may call."""
    own = facts.get(_own_subjects)
    return own | facts.ask(_subjects_from, facts.function.name) if direct_callees(facts) else own


def bodies_reached_from(module: ModuleView, name: str) -> tuple[int | None, ...]:
    """Changes whenever a function that it may call is edited."""
    return tuple(module.ask(summary_of, _digest, each) for each in module.ask(reachable_from, name)[1:])


def _digest(facts: Facts) -> int:
    return hash(tuple(facts.function.scope.segment.lines))


def is_from_triton(facts: Facts) -> bool:
    return facts.function.scope.defines("@global_smem")


def is_shuffle(instruction: Instruction) -> bool:
    """Whether it reads a chosen lane. `readfirstlane` finds one that is there, whichever are."""
    intrinsic = intrinsic_of(instruction)
    traits = traits_of(intrinsic)
    reads_a_lane = traits.reads_inactive_lanes or traits.crossing is Crossing.READS_ACTIVE_LANE
    return reads_a_lane and intrinsic != "readfirstlane"


def touches_lds(instruction: Instruction) -> bool:
    """The text is the quickest way to see it, and shows a cast inside a constant too."""
    return "addrspace(3)" in instruction.source_text


def _subjects_from(module: ModuleView, name: str) -> Subject:
    found = Subject.NONE
    for each in module.ask(reachable_from, name):
        found |= module.ask(summary_of, _own_subjects, each) or Subject.NONE
    return found


def _own_subjects(facts: Facts) -> Subject:
    function, found = facts.function, Subject.NONE
    if any(map(touches_lds, function.instructions)):
        found |= Subject.LDS
    if function.blocks and any(each.opcode == "alloca" for each in function.blocks[0].instructions):
        found |= Subject.STACK
    for name, calls in function.callees.items():
        if is_shuffle(calls[0]):
            found |= Subject.SHUFFLES
        elif "to.lds" in name:
            found |= Subject.LDS
    if any(map(_is_bare_barrier, function.calls_to(lambda name: "barrier" in name))):
        found |= Subject.BARE_BARRIER
    return found


def _is_bare_barrier(call: Call) -> bool:
    if intrinsic_of(call) not in ARRIVALS:
        return False
    instructions = call.block.instructions
    place = call.index - instructions[0].index
    above = instructions[max(0, place - _FENCE_DISTANCE) : place]
    return not any(each.opcode == "fence" and not is_within_wave(each.sync_scope) for each in above)
