"""Fences, arrivals at the barrier, and waits for counters: as intrinsics, library calls or assembly."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.amdgpu.calls import called_intrinsic
from wavelens.amdgpu.immediates.waitcnt import counters_waited_for
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call, Instruction
from wavelens.machine.endings import not_modelled
from wavelens.machine.events import Counter
from wavelens.machine.operations.context import Builder, Context, immediate
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.group import Operation
from wavelens.semantics.arrays.values import LaneValue

_Effect = Callable[[WorkGroup], None]

_WORK_GROUP_BARRIER = -1
_BOTH_SPACES = frozenset({AddressSpace.LDS, AddressSpace.GLOBAL})
_FENCED_SPACE = re.compile(r'"amdgpu-(?:synchronize-)?as",\s*!"(local|global)"')
_LIBRARY_BARRIERS = ("_Z7barrierj", "_Z18work_group_barrierj", "__ockl_barrier")
_OPENCL_FENCE_FLAGS = {1: AddressSpace.LDS, 2: AddressSpace.GLOBAL}
_COUNTERS = {
    "vmcnt": Counter.VECTOR_MEMORY,
    "loadcnt": Counter.VECTOR_MEMORY,
    "storecnt": Counter.VECTOR_MEMORY,
    "vscnt": Counter.VECTOR_MEMORY,
    "lgkmcnt": Counter.LDS,
    "dscnt": Counter.LDS,
    "asynccnt": Counter.ASYNC,
    "tensorcnt": Counter.TENSOR,
    "asyncmark": Counter.MARKS,
}
_ASSEMBLY_COMMENT = re.compile(r"(;|//).*")
_ASSEMBLY_HINT = re.compile(
    r"s_(nop|sleep|setprio|sched\w*|wait_(alu|[kxe]\w*cnt)|delay_alu)\b|buffer_(gl\d_)?inv"
)
_OLD_WAIT = re.compile(r"(\w+cnt)\s*\(\s*(\d{1,3})\s*\)")
_SPLIT_WAIT = re.compile(r"s_wait(?:cnt)?_(\w+)\s+(?:null\s*,\s*)?(\d{1,5}|0x[0-9a-f]{1,4})")


class Fence(NamedTuple):
    releases: bool
    acquires: bool
    scope: str
    """As written. Empty for the whole system."""
    spaces: frozenset[AddressSpace]
    """Which of LDS and global memory it orders."""


def fence_of(instruction: Instruction) -> Fence:
    """For a `fence` or an atomic access, or for a library's barrier, which has a fence on either side."""
    if isinstance(instruction, Call):
        flags = instruction.operands[0].value if instruction.operands else None
        chosen = flags.value if isinstance(flags, IntConstant) else -1
        spaces = frozenset(space for flag, space in _OPENCL_FENCE_FLAGS.items() if chosen & flag)
        return Fence(True, True, "workgroup", spaces)
    ordering = instruction.ordering or ""
    is_both = ordering in ("acq_rel", "seq_cst")
    releases, acquires = is_both or ordering == "release", is_both or ordering == "acquire"
    return Fence(releases, acquires, instruction.sync_scope, _fenced_spaces(instruction))


def _fenced_spaces(instruction: Instruction) -> frozenset[AddressSpace]:
    scope, reference = instruction.function.scope, instruction.attachments.get("mmra")
    text = (scope.metadata_text(reference) if reference else None) or ""
    tags = [text, *(scope.metadata_text(inner) or "" for inner in re.findall(r"!\d+", text))]
    names = _FENCED_SPACE.findall(" ".join(tags))
    return (
        frozenset(AddressSpace.LDS if name == "local" else AddressSpace.GLOBAL for name in names)
        or _BOTH_SPACES
    )


def is_library_barrier(call: Instruction) -> bool:
    if not isinstance(call, Call) or call.callee_name not in _LIBRARY_BARRIERS:
        return False
    return call.prototype is None or call.prototype.is_declaration


def waits_at_barrier(call: Call) -> bool:
    """Such a call's operation runs first, and then the scheduler holds its waves."""
    if call.callee_name is None:
        lines = _assembly_lines(call)
        return bool(lines) and lines[-1] in ("s_barrier", "s_barrier_wait -1")
    return called_intrinsic(call) in ("s.barrier", "s.barrier.wait") or is_library_barrier(call)


def fence(group: WorkGroup, *_: LaneValue) -> None:
    for hook in group.hooks.fenced:
        hook(group.instruction, group.lanes)


def _signal(group: WorkGroup, *_: LaneValue) -> None:
    group.barrier.signal(group.lanes.waves)
    for hook in group.hooks.barrier_signalled:
        hook(group.instruction, group.lanes)


def _waiting(counter: Counter, left: int) -> _Effect:
    def wait(group: WorkGroup) -> None:
        group.copies.wait(counter, left, group.lanes.waves)
        for hook in group.hooks.waited:
            hook(group.instruction, counter, left, group.lanes)

    return wait


def _in_turn(effects: Sequence[_Effect]) -> Operation:
    def operation(group: WorkGroup, *_: LaneValue) -> None:
        for effect in effects:
            effect(group)

    return operation


def _split_barrier(instruction: Instruction, context: Context) -> Operation:
    if immediate(instruction, 0).signed != _WORK_GROUP_BARRIER:
        raise not_modelled("a barrier other than the work-group's own")
    return _signal if called_intrinsic(instruction) == "s.barrier.signal" else _in_turn([])


def _signal_and_tell_if_first(instruction: Instruction, context: Context) -> Operation:
    _split_barrier(instruction, context)

    def signal(group: WorkGroup, _: LaneValue) -> LaneValue:
        arrivals = group.barrier.arrivals
        could_be_first = group.lanes.waves & (arrivals == arrivals.max())
        _signal(group)
        return (could_be_first & (could_be_first.cumsum() == 1)).repeat(group.wave_size)

    return signal


def _counter_wait(instruction: Instruction, context: Context) -> Operation:
    counter = _COUNTERS[(called_intrinsic(instruction) or "").rpartition(".")[2]]
    return _in_turn([_waiting(counter, immediate(instruction, 0).value)])


def _packed_waits(counters: int, context: Context) -> list[_Effect]:
    if context.gpu is None and counters:
        raise not_modelled("`s_waitcnt` for an unknown GPU, since its fields differ from one to the next")
    # From gfx12 on, the operand is ignored and the wave waits until it is idle.
    gpu = context.gpu
    limits = counters_waited_for(counters, gpu) if gpu and gpu.major < 12 else {"vmcnt": 0, "lgkmcnt": 0}
    return [_waiting(_COUNTERS[name], left) for name, left in limits.items() if name in _COUNTERS]


def _mark(group: WorkGroup) -> None:
    group.copies.count(Counter.MARKS, group.lanes.waves)


def assembly_operation(call: Call, context: Context) -> Operation | None:
    """For assembly without a result that only waits, synchronises or gives hints."""
    effects: list[_Effect] = []
    lines = _assembly_lines(call)
    for number, line in enumerate(lines, 1):
        if line == "s_barrier_signal -1" or (line == "s_barrier" and number == len(lines)):
            effects.append(_signal)
        elif found := re.fullmatch(r"s_waitcnt\s+(\d{1,5}|0x[0-9a-f]{1,4})", line):
            effects += _packed_waits(_number(found[1]), context)
        elif line.startswith("s_waitcnt ") and (limits := _OLD_WAIT.findall(line)):
            effects += [_waiting(_COUNTERS[name], int(left)) for name, left in limits if name in _COUNTERS]
        elif _ASSEMBLY_HINT.match(line) or (line == "s_barrier_wait -1" and number == len(lines)):
            continue
        elif (found := _SPLIT_WAIT.fullmatch(line)) and set(found[1].split("_")) <= _COUNTERS.keys():
            names, left = found[1].split("_"), _number(found[2])
            if len(names) > 1 and left:
                return None
            effects += [_waiting(_COUNTERS[name], left) for name in names]
        else:
            return None
    return _in_turn(effects)


def _number(text: str) -> int:
    return int(text, 16 if text.startswith("0x") else 10)


def _assembly_lines(call: Call) -> list[str]:
    assembly = call.inline_asm
    lines = _ASSEMBLY_COMMENT.sub("", assembly.template.lower()).splitlines() if assembly else []
    return [" ".join(line.split()) for line in lines if line.strip()]


BUILDERS: dict[str, Builder] = {
    "fence": lambda *_: fence,
    "s.barrier": lambda *_: _signal,
    "s.barrier.signal": _split_barrier,
    "s.barrier.wait": _split_barrier,
    "s.barrier.signal.isfirst": _signal_and_tell_if_first,
    "s.waitcnt": lambda call, context: _in_turn(_packed_waits(immediate(call, 0).value, context)),
    "asyncmark": lambda *_: _mark,
    "wait.asyncmark": _counter_wait,
    **{f"s.wait.{name}cnt": _counter_wait for name in ("load", "store", "ds", "async", "tensor")},
    **{f"@{name}": lambda *_: _in_turn([fence, _signal]) for name in _LIBRARY_BARRIERS},
}
