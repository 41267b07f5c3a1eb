"""Joins assembly to IR through the source locations that both name, with no compiler."""

import posixpath
import re
from collections import defaultdict
from dataclasses import replace

from wavelens.amdgpu.machine_code import MachineFunction
from wavelens.engine.steps import Steps
from wavelens.ir.debug_info import DebugInfo, Frame, Frames
from wavelens.ir.function import Function
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.places import header_span, line_of

_INSTRUCTIONS_PER_STEP = 500
# One source expression can be a thousand lines of IR. These pairs of patterns, over a machine opcode and
# over an IR opcode or callee, narrow them down to the lines of the right kind.
_KINDS = [
    (re.compile(machine), re.compile(ir))
    for machine, ir in (
        (r"v_(s?mfma|s?wmma)", r"mfma|wmma"),
        (r"ds_(b?permute|swizzle)", r"permute|swizzle"),
        (r"(ds|buffer|global|flat)_(read|load)", r"load|\.read\."),
        (r"(ds|buffer|global|flat)_(write|store)", r"store"),
        (r"(buffer|global|flat)_atomic", r"atomic|cmpxchg"),
        (r"s_barrier", r"barrier"),
        (r"s_c?branch", r"^(br|switch)$"),
        (r"spill|s_wait|s_nop|s_delay|v_accvgpr|v_cvt", r"^(?!insert|extract|shufflevector|bitcast)"),
    )
]

_Place = tuple[str, int, int]


def joined_by_source(code: MachineFunction, function: Function) -> Steps[tuple[MachineFunction, bool]]:
    """The code with its `lines`, and whether each location that it names is still in the IR."""
    index = _Index(function)
    yield from index.build()
    instructions, is_current = [], True
    joins: dict[tuple[Frames, str], tuple[Frames, tuple[int, ...]]] = {}
    for count, instruction in enumerate(code.instructions, 1):
        is_spill = instruction.spilled_bytes or instruction.reloaded_bytes
        key = (instruction.frames, "spill" if is_spill else instruction.text.partition(" ")[0])
        if key not in joins:
            joins[key] = index.join(*key)
        frames, lines = joins[key]
        instructions.append(instruction._replace(frames=frames, lines=lines))
        is_current &= not (frames and frames[0].line and frames[0].column) or index.has_line(frames[0])
        if count % _INSTRUCTIONS_PER_STEP == 0:
            yield
    return replace(code, instructions=tuple(instructions)), is_current


class _Index:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._info = DebugInfo(function.scope.module)
        self._own = self._info.frames_of(function)
        self._by_line: dict[tuple[str, int], dict[Frames, list[Instruction]]] = defaultdict(dict)
        self._frames_by_line = {_place(frame)[:2]: frame for frame in self._own}

    def build(self) -> Steps[None]:
        for count, instruction in enumerate(self._function.instructions, 1):
            if frames := self._info.frames(instruction.attachments.get("dbg")):
                self._by_line[_place(frames[0])[:2]].setdefault(frames, []).append(instruction)
                self._frames_by_line.update((_place(frame)[:2], frame) for frame in frames)
            if count % _INSTRUCTIONS_PER_STEP == 0:
                yield

    def has_line(self, frame: Frame) -> bool:
        return _place(frame)[:2] in self._frames_by_line

    def join(self, stated: Frames, opcode: str) -> tuple[Frames, tuple[int, ...]]:
        if not stated or not stated[0].line:
            return stated, ()
        places = [*map(_place, stated)]
        if self._own and places[0] == _place(self._own[0]):
            return self._own, (header_span(self._function).line,)
        on_line = self._by_line.get(places[0][:2], {})
        # Older compilers do not print the callers, and merging two instructions drops the column.
        chains = (
            [frames for frames in on_line if [*map(_place, frames)] == places]
            or [frames for frames in on_line if _place(frames[0]) == places[0]]
            or list(on_line)
        )
        candidates = _of_its_kind(opcode, [each for frames in chains for each in on_line[frames]])
        frames = chains[0] if len(chains) == 1 else self._restated(stated, chains)
        return frames, tuple(sorted(set(map(line_of, candidates))))

    def _restated(self, stated: Frames, chains: list[Frames]) -> Frames:
        """The assembly's frames, with what only the IR says: their functions, and callers left unprinted."""
        known = (
            self._frames_by_line.get(_place(each)[:2], each)._replace(column=each.column) for each in stated
        )
        callers = {frames[1:] for frames in chains}
        return (*known, *(callers.pop() if len(stated) == 1 and len(callers) == 1 else ()))


def _place(frame: Frame) -> _Place:
    return posixpath.basename(frame.filename), frame.line, frame.column


def _of_its_kind(opcode: str, candidates: list[Instruction]) -> list[Instruction]:
    for machine, ir in _KINDS:
        if machine.match(opcode):
            named = ((each, each.callee_name if isinstance(each, Call) else None) for each in candidates)
            return [each for each, callee in named if ir.search(callee or each.opcode)] or candidates
    return candidates
