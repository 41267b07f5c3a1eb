"""What each line of a source file costs in one build, and what it became."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from wavelens.amdgpu.instruction_mix import Mix, mix_of
from wavelens.amdgpu.machine_code import MachineFunction, MachineInstruction
from wavelens.analysis.author_names import SourceNames
from wavelens.analysis.facts import Facts
from wavelens.analysis.memory.costs import Costs
from wavelens.analysis.memory.reasons import why_unknown
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.steps import Steps
from wavelens.ide.compiled.loops import loops_of, mix_text
from wavelens.ide.lanes.figures import short_cost, title_of
from wavelens.ide.summary import counted
from wavelens.ir.debug_info import DebugInfo, Frames
from wavelens.ir.places import header_span, line_of
from wavelens.toolchain.build import Build
from wavelens.toolchain.builds.of_source import SourceBuild
from wavelens.toolchain.functions import functions_of

_MOST_ACCESSES = 6
_MOST_OPCODES = 6
_INSTRUCTIONS_PER_STEP = 500


@dataclass
class LineCode:
    """A line that calls a function in the same file counts that function's code too."""

    ir_line: int | None = None
    """From 0: the first that it became."""
    ir_count: int = 0
    access_line: int | None = None
    """That of its most wasteful access to memory."""
    accesses: Counter[str] = field(default_factory=Counter)
    mix: Mix = field(default_factory=Mix)
    opcodes: Counter[str] = field(default_factory=Counter)
    in_loops: int = 0
    """How many of its machine instructions are in an innermost loop."""
    loops: list[Mix] = field(default_factory=list)
    """The innermost loops that it repeats."""

    @property
    def shown_line(self) -> int | None:
        """The line of IR that says most about it."""
        return self.ir_line if self.access_line is None else self.access_line


class FunctionCode(NamedTuple):
    """Plain data, which holds no IR."""

    by_line: dict[int, LineCode]
    """Lines count from 1."""
    mix: Mix


def code_by_function(
    analyzer: Analyzer, machine: Build | None, build: SourceBuild
) -> Steps[dict[str, FunctionCode]]:
    found = {}
    module = analyzer.document.modules[0]
    info = DebugInfo(module)
    for name, facts in (yield from functions_of(analyzer, module)).items():
        lines = _Lines(build)
        yield from lines.add_ir(facts, info)
        if lines.by_line:
            lines.add_accesses(facts, info)
            yield
            code = machine and machine.function(name)
            if code:
                lines.add_machine_code(code)
            found[name] = FunctionCode(dict(lines.by_line), mix_of(code.instructions) if code else Mix())
        yield
    return found


def described(code: LineCode) -> Iterator[str]:
    """Sentences in plain text, with code in backticks."""
    for words, count in code.accesses.most_common(_MOST_ACCESSES):
        yield f"{count:,} × {words}" if count > 1 else words
    if len(code.accesses) > _MOST_ACCESSES:
        yield f"{counted(len(code.accesses) - _MOST_ACCESSES, 'more kind')} of access"
    if code.mix.total:
        looped = "all" if code.in_loops == code.mix.total else f"{code.in_loops:,}"
        yield f"Became {mix_text(code.mix)}" + (f"; {looped} in an innermost loop" if code.in_loops else "")
        opcodes = [f"{count:,} `{opcode}`" for opcode, count in code.opcodes.most_common(_MOST_OPCODES)]
        yield f"{'Most of all' if len(code.opcodes) > _MOST_OPCODES else 'They are'}: {', '.join(opcodes)}"
    elif code.ir_count:
        yield f"Became {counted(code.ir_count, 'instruction')} of IR"
    yield from (f"Each pass of its loop has {mix_text(each)}" for each in code.loops)


class _Lines:
    def __init__(self, build: SourceBuild) -> None:
        self.by_line: dict[int, LineCode] = defaultdict(LineCode)
        self._build = build
        self._numbers: dict[Frames, set[int]] = {}

    def add_ir(self, facts: Facts, info: DebugInfo) -> Steps[None]:
        for line in self._lines_in(info.frames_of(facts.function)):
            self.by_line[line].ir_line = header_span(facts.function).line
        for count, instruction in enumerate(facts.function.instructions, 1):
            for line in self._lines_in(info.frames(instruction.attachments.get("dbg"))):
                code = self.by_line[line]
                code.ir_count += 1
                if code.ir_line is None:
                    code.ir_line = line_of(instruction)
            if count % _INSTRUCTIONS_PER_STEP == 0:
                yield

    def add_accesses(self, facts: Facts, info: DebugInfo) -> None:
        worst: dict[int, float] = {}
        for costed in facts.get(Costs).all:
            instruction, conflicts, lines = (
                costed.access.instruction,
                costed.cost.conflicts,
                costed.cost.lines,
            )
            waste = conflicts.degree if conflicts else lines.touched / lines.fewest if lines else 0
            cost = short_cost(costed) or f"cost unknown, as {why_unknown(costed, facts)}"
            words = facts.get(SourceNames).in_message(f"{title_of(costed)}: {cost}")
            for line in self._lines_in(info.frames(instruction.attachments.get("dbg"))):
                self.by_line[line].accesses[words] += 1
                if waste > worst.get(line, -1):
                    worst[line], self.by_line[line].access_line = waste, line_of(instruction)

    def add_machine_code(self, function: MachineFunction) -> None:
        groups: dict[int, list[MachineInstruction]] = defaultdict(list)
        for instruction in function.instructions:
            for line in self._lines_in(instruction.frames):
                groups[line].append(instruction)
        for line, instructions in groups.items():
            code = self.by_line[line]
            code.mix, code.opcodes = mix_of(instructions), _opcodes(instructions)
            code.in_loops = sum(1 for each in instructions if each.loop in function.innermost_headers)
        for loop in loops_of(function, self._build.frame_here):
            if loop.closing_line:
                self.by_line[loop.closing_line].loops.append(loop.mix)

    def _lines_in(self, frames: Frames) -> set[int]:
        if frames not in self._numbers:
            self._numbers[frames] = {each.line for each in self._build.frames_here(frames)}
        return self._numbers[frames]


def _opcodes(instructions: Sequence[MachineInstruction]) -> Counter[str]:
    """`_e32` and `_e64` only say how an instruction is encoded."""
    opcodes = (each.text.partition(" ")[0] for each in instructions)
    return Counter(each.removesuffix("_e32").removesuffix("_e64") for each in opcodes)
