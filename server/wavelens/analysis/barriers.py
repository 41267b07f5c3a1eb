"""The calls that make a wave wait for its work-group: intrinsics, assembly, and functions that hold one."""

import re
from enum import Enum, auto

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.analysis.call_graph import path_to
from wavelens.analysis.facts import Facts, ModuleView
from wavelens.analysis.lanes import TRUE, Constants, Lanes, calls_made_with, constants_passed, term_of
from wavelens.analysis.live_code import is_reached
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call
from wavelens.syntax.types import I1

_WORK_GROUP_BARRIER = -1
_MAX_SIGNAL_DISTANCE = 8
_MOST_CALLS_DOWN = 3
_ASSEMBLY_COMMENT = re.compile(r"(;|//).*|/\*.*?\*/")
_ASSEMBLY = re.compile(r"\bs_barrier(?:\b|_(signal|wait)(?:_isfirst)?\s+(?:-1|0xffff)\b)")
# The libraries' barriers, for modules that only declare them.
_LIBRARY = re.compile(
    r"_Z7barrierj|_Z18work_group_barrierj\w*|__ockl_barrier|__ockl_wgred_\w+|__work_group_barrier"
    r"|(_Z\d+)?__syncthreads(_and|_or|_count)?[vi]?|__zluda_ptx_impl_bar_\w+"
)


class _Part(Enum):
    WHOLE = auto()
    SIGNAL = auto()
    WAIT = auto()


_INTRINSICS = {
    "s.barrier": _Part.WHOLE,
    "s.cluster.barrier": _Part.WHOLE,
    "s.barrier.signal": _Part.SIGNAL,
    "s.barrier.signal.isfirst": _Part.SIGNAL,
    "s.barrier.wait": _Part.WAIT,
}


def may_be_barrier(callee: str | None) -> bool:
    """A quick first test, by the name alone."""
    return callee is None or not callee.startswith("llvm.") or "barrier" in callee


def starts_barrier(call: Call) -> bool:
    """Whether it is a barrier for all waves. A signal and the wait right after it count as one."""
    part = _part_of(call)
    if part is not _Part.WAIT:
        return part is not None
    instructions = call.block.instructions
    place = call.index - instructions[0].index
    above = instructions[max(0, place - _MAX_SIGNAL_DISTANCE) : place]
    return not any(isinstance(each, Call) and _part_of(each) is _Part.SIGNAL for each in above)


def path_to_barrier(call: Call, facts: Facts) -> tuple[str, ...] | None:
    """The callee, and the functions through which it comes to a barrier."""
    callee = call.prototype if call.callee_name and not call.callee_name.startswith("llvm.") else None
    if callee is None or callee.is_declaration or call.callee_name is None:
        return None
    attributes = callee.attributes
    if attributes.words.get("memory") == "none" or "readnone" in attributes:
        return None
    return facts.ask(path_to, _holds_barrier, call.callee_name)


def path_with_arguments(call: Call, facts: Facts) -> tuple[str, ...] | None:
    """The same, unless the arguments may rule the barrier out, as in `reduce(x, /*sync=*/false)`."""
    assert call.callee_name
    constants = constants_passed(call, facts.get(Lanes).for_any_caller)
    path = None
    # A flag of unknown value may well be off just where the lanes are apart, so it must not matter.
    for flag in (term_of(1, 0), TRUE):
        given = (
            known or (flag if each.type is I1 else None)
            for each, known in zip(call.arguments, constants, strict=True)
        )
        path = facts.ask(_path_with, call.callee_name, tuple(given), _MOST_CALLS_DOWN)
        if path is None:
            break
    return path


def _path_with(module: ModuleView, name: str, constants: Constants, depth: int) -> tuple[str, ...] | None:
    path = module.ask(path_to, _holds_barrier, name)
    facts = module.facts_of(name) if path and depth and any(constants) else None
    if facts is None:
        return path
    for call, passed in calls_made_with(facts, constants):
        if _part_of(call):
            return (name,)
        if call.callee_name and (rest := module.ask(_path_with, call.callee_name, passed, depth - 1)):
            return (name, *rest)
    return None


def _holds_barrier(facts: Facts) -> bool:
    return any(_part_of(call) and is_reached(call, facts) for call in facts.function.calls)


def _part_of(call: Call) -> _Part | None:
    if call.callee_name is None:
        assembly = call.inline_asm
        found = _ASSEMBLY.search(_ASSEMBLY_COMMENT.sub("", assembly.template)) if assembly else None
        return _Part[(found[1] or "whole").upper()] if found else None
    if part := _INTRINSICS.get(intrinsic_of(call) or ""):
        # Any other number is a named barrier, which one lane may signal.
        values = (each.value for each in call.arguments)
        is_for_all = all(
            isinstance(each, IntConstant) and each.signed == _WORK_GROUP_BARRIER for each in values
        )
        return part if is_for_all else None
    return _Part.WHOLE if _LIBRARY.fullmatch(call.callee_name) else None
