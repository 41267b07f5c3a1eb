"""What the innermost loops of machine code are made of. These are counts, and say nothing of time."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from wavelens.amdgpu.instruction_mix import Mix, innermost_loops, mix_of
from wavelens.amdgpu.machine_code import MachineFunction, MachineInstruction
from wavelens.ide.summary import counted
from wavelens.ir.debug_info import Frame, Frames
from wavelens.toolchain.sources import own_frame

ChooseFrame = Callable[[Frames], Frame | None]


class Loop(NamedTuple):
    header: str
    mix: Mix
    by_line: list[tuple[Frame | None, Mix]]
    """In source order, and then what has no line."""
    closing_line: int | None
    """The source line of the branch that repeats it, which is that of its `for` or `while`."""


def loops_of(code: MachineFunction, choose: ChooseFrame = own_frame) -> list[Loop]:
    loops = []
    for header, instructions in innermost_loops(code).items():
        by_line = [(frame, mix_of(group)) for frame, group in by_source_line(instructions, choose)]
        branches = (
            choose(each.frames) for each in reversed(instructions) if each.text.startswith("s_cbranch")
        )
        closing_line = min((frame.line for frame in branches if frame), default=None)
        loops.append(Loop(header, mix_of(instructions), by_line, closing_line))
    return loops


def by_source_line(
    instructions: Iterable[MachineInstruction], choose: ChooseFrame
) -> list[tuple[Frame | None, list[MachineInstruction]]]:
    by_frames: dict[Frames, list[MachineInstruction]] = {}
    by_line: dict[tuple[str, int], tuple[Frame | None, list[MachineInstruction]]] = {}
    unplaced: list[MachineInstruction] = []
    for instruction in instructions:
        if instruction.frames not in by_frames:
            frame = choose(instruction.frames)
            place = (frame.filename, frame.line) if frame else None
            group = by_line.setdefault(place, (frame, []))[1] if place else unplaced
            by_frames[instruction.frames] = group
        by_frames[instruction.frames].append(instruction)
    return [*(by_line[place] for place in sorted(by_line)), *([(None, unplaced)] if unplaced else [])]


def mix_text(mix: Mix) -> str:
    """`212 instructions: 32 matrix, 120 vector, 24 LDS, 36 waits`."""
    units = {"matrix": mix.matrix, "vector": mix.vector, "scalar": mix.scalar, "LDS": mix.lds}
    parts = [f"{count:,} {unit}" for unit, count in (units | {"memory": mix.memory}).items() if count]
    if mix.waits:
        parts.append(counted(mix.waits, "wait"))
    if mix.spills:
        parts.append(counted(mix.spills, "spill or reload", "spills and reloads"))
    return f"{counted(mix.total, 'instruction')}: {', '.join(parts)}"
