"""Compiles a document with the user's llc, and ties each machine instruction to its line of IR.

Debug information can change the code that llc makes. So the file is compiled twice, side by side: as it
is, for the code and the figures, and as a copy tagged with its own line numbers, for the lines.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from wavelens.amdgpu.machine_code import MachineFunction, MachineInstruction
from wavelens.analysis.facts import Facts
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.steps import Steps
from wavelens.ir.copies import TAGGED_FILE, module_text, tagged_text
from wavelens.ir.debug_info import DebugLines, Frames
from wavelens.ir.module import Module
from wavelens.ir.places import header_span, span_of
from wavelens.rules.compiled.support.kind import Rejection
from wavelens.text.line_diff import matching_runs
from wavelens.toolchain.assembly import read_assembly
from wavelens.toolchain.blame import Blame
from wavelens.toolchain.build import Build
from wavelens.toolchain.complaints import Complaint, complaints_in
from wavelens.toolchain.errors import Remedy, ToolchainError
from wavelens.toolchain.flags import FIRST_WITH_AMDGPU_TRIPLES, flags_for, flags_for_targets
from wavelens.toolchain.functions import completed, functions_of
from wavelens.toolchain.line_inference import fill_in_lines
from wavelens.toolchain.llc import Llc
from wavelens.toolchain.llc_options import LlcOptions
from wavelens.toolchain.process import Finished

_LINES_PER_STEP = 200
# Findings read the same in a terminal and in an editor.
_HOW_TO_NAME_LLC = "with `--llc`, or the setting `wavelens.llc.path` in an editor"
_UNKNOWN_GPU = re.compile(r"'([\w-]+)' is not a recognized processor")
_INLINE_ASSEMBLY = re.compile(r";;#ASMSTART|file scope inline assembly")
_CALLED_INTRINSIC = re.compile(r"\b(llvm\.[\w.]+)@(?:gotpc)?rel")
_NEWER_SYNTAX = ("expected", "unterminated", "unknown", "floating point constant")


def compile_document(
    analyzer: Analyzer, options: LlcOptions, on_stage: Callable[[str], None] = lambda _: None
) -> Steps[Build]:
    """Closing the generator ends llc, and it must be closed if the text changes.

    A file that llc rejects gives a build with `rejections`. ToolchainError is for all else that goes wrong.
    """
    llc = Llc(options)
    yield from llc.identify()
    builds = []
    for module in analyzer.document.modules:
        if module.is_partial:
            raise ToolchainError("a dump of passes cannot be compiled; copy one whole module to a file")
        functions = yield from functions_of(analyzer, module)
        segments = analyzer.document.segments_of(module)
        has_code = functions or any(analyzer.document.outline(each).kinds for each in segments)
        if has_code and analyzer.target_of(segments[0]).is_amdgpu:
            on_stage(f"Compiling with {llc}")
            builds.append((yield from _compile_module(analyzer, module, functions, llc, on_stage)))
    return Build(
        str(llc),
        tuple(each for build in builds for each in build.functions),
        tuple(each for build in builds for each in build.rejections),
        tuple(each for build in builds for each in build.spills),
        tuple(each for build in builds for each in build.steps),
        tuple(each for build in builds for each in build.divisions),
    )


def require_known_gpu(finished: Finished, llc: Llc) -> None:
    """llc only remarks on a GPU that it does not know, and goes on to compile for another."""
    if unknown := _UNKNOWN_GPU.search(finished.errors):
        raise ToolchainError(f"{llc} is too old for {unknown[1]}", Remedy.NAME_LLC)


def _compile_module(
    analyzer: Analyzer, module: Module, functions: dict[str, Facts], llc: Llc, on_stage: Callable[[str], None]
) -> Steps[Build]:
    if functions:
        flags = flags_for(list(functions.values()), llc.major_version)
    else:
        segment = analyzer.document.segments_of(module)[0]
        flags = flags_for_targets(
            analyzer.scope_of(segment), [analyzer.target_of(segment)], llc.major_version
        )
    text = module_text(module)
    with llc.start(flags, text) as running:
        tagged = yield from llc.run(flags, (yield from tagged_text(module)))
        plain = yield from llc.wait(running)
    require_known_gpu(plain, llc)
    complaints = _with_lines(complaints_in(plain), complaints_in(tagged))
    if not complaints and _INLINE_ASSEMBLY.search(plain.output):
        # llc copies inline assembly to its output unread. Only making an object file checks it.
        flags = ["-filetype=obj", *flags]
        complaints = complaints_in((yield from llc.run(flags, text)))
    blame, rejections = Blame(module, functions, llc, flags), []
    for complaint in complaints:
        on_stage("Looking for the line at fault")
        span = yield from blame.place_of(complaint)
        rejections.append(Rejection(span, complaint.reason, _advice(complaint, analyzer, module, llc)))
    if plain.status:
        return Build(str(llc), rejections=tuple(dict.fromkeys(rejections)))
    codes = yield from read_assembly(plain.output)
    twins = {code.name: code for code in (yield from read_assembly(tagged.output))}
    debug_lines = DebugLines(analyzer.document)
    for index, code in enumerate(codes):
        if facts := functions.get(code.name):
            lines = yield from _lines_of(code, twins.get(code.name), header_span(facts.function).line)
            codes[index] = completed((yield from _placed(code, lines, debug_lines)), facts)
    rejections += _unknown_intrinsics(plain, functions)
    return replace(Build.of(str(llc), codes, functions), rejections=tuple(rejections))


def _with_lines(plain: list[Complaint], tagged: list[Complaint]) -> list[Complaint]:
    """The plain run's complaints, with the lines that the tagged run gives for the same reasons."""
    found: list[Complaint] = []
    for complaint in plain:
        twins = [
            each
            for each in tagged
            if (each.reason, each.function) == (complaint.reason, complaint.function)
            and each.line is not None
        ]
        found += twins if twins and complaint.line is None else [complaint]
    return list(dict.fromkeys(found))


def _advice(complaint: Complaint, analyzer: Analyzer, module: Module, llc: Llc) -> str:
    if complaint.is_crash:
        return "A crash is a bug in LLVM: try a newer llc, or write this another way"
    scope = analyzer.scope_of(analyzer.document.segments_of(module)[0])
    if complaint.column is not None and (analyzer.document.is_log or scope.module.excerpt_start):
        return "This text is an excerpt or a log: compile the whole module, in a file of its own"
    triple = scope.triple or ""
    is_for_newer = (analyzer.llvm_version or 0) > llc.major_version or (
        triple.startswith("amdgpu") and llc.major_version < FIRST_WITH_AMDGPU_TRIPLES
    )
    if complaint.column is not None and complaint.line is not None:
        document = analyzer.document
        is_read_by_us = not document.outline(document.segment_at(complaint.line)).errors
        is_for_newer = is_read_by_us and (is_for_newer or complaint.reason.startswith(_NEWER_SYNTAX))
    if is_for_newer:
        return f"This llc may be too old for the file: name a newer one {_HOW_TO_NAME_LLC}"
    return ""


def _unknown_intrinsics(finished: Finished, functions: dict[str, Facts]) -> tuple[Rejection, ...]:
    """llc takes an intrinsic that it does not know for an external function, and only the linker fails."""
    unknown = set(_CALLED_INTRINSIC.findall(finished.output))
    calls = (call for facts in (functions.values() if unknown else ()) for call in facts.function.calls)
    first = {call.callee_name: call for call in reversed(list(calls)) if call.callee_name in unknown}
    advice = f"If the name is right, this llc is too old for the file: name a newer one {_HOW_TO_NAME_LLC}"
    return tuple(
        Rejection(span_of(call), f"`{name}` is no intrinsic that it knows, so the code will not link", advice)
        for name, call in first.items()
    )


def _lines_of(code: MachineFunction, twin: MachineFunction | None, header: int) -> Steps[list[int | None]]:
    """For each instruction, the line that its counterpart in the tagged copy has."""
    tagged = twin.instructions if twin else ()
    stated: list[int | None] = []
    is_prologue = True
    for instruction in tagged:
        frame = instruction.frames[0] if instruction.frames else None
        line = frame.line - 1 if frame and frame.line and frame.filename == TAGGED_FILE else None
        is_prologue &= line in (None, header)
        stated.append(header if is_prologue else line)
    lines: list[int | None] = [None] * len(code.instructions)
    for start, twin_start, size in matching_runs(_opcodes(code.instructions), _opcodes(tagged)):
        lines[start : start + size] = stated[twin_start : twin_start + size]
    yield from fill_in_lines(code.instructions, lines)
    return lines


def _opcodes(instructions: Sequence[MachineInstruction]) -> list[str]:
    return [each.text.partition(" ")[0] for each in instructions]


def _placed(
    code: MachineFunction, lines: list[int | None], debug_lines: DebugLines
) -> Steps[MachineFunction]:
    frames: dict[int | None, Frames] = {None: ()}
    for count, line in enumerate(set(lines), 1):
        if line is not None:
            frames[line] = debug_lines.frames_at(line)
        if count % _LINES_PER_STEP == 0:
            yield
    instructions = (
        each._replace(frames=frames[line], lines=() if line is None else (line,))
        for each, line in zip(code.instructions, lines, strict=True)
    )
    return replace(code, instructions=tuple(instructions))
