"""Ties compiled functions to the IR's: their places, their launch-time LDS and their spills."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from wavelens.amdgpu.machine_code import MachineFunction, registers_in, waves_that_lds_allows
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import Convention, launch_of
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.steps import Steps
from wavelens.ir.instructions import Call
from wavelens.ir.module import Module
from wavelens.ir.places import header_span, line_of, span_of
from wavelens.rules.compiled.support.kind import Spills
from wavelens.toolchain.sources import own_frame

_ARGUMENT_REGISTERS = frozenset(f"v{number}" for number in range(32))


def functions_of(analyzer: Analyzer, module: Module) -> Steps[dict[str, Facts]]:
    found: dict[str, Facts] = {}
    for segment in analyzer.document.segments_of(module):
        if any("define" in line for line in segment.lines):
            found.update((facts.function.name, facts) for facts in analyzer.facts_in(segment))
            yield
    return found


def completed(code: MachineFunction, facts: Facts) -> MachineFunction:
    """With its place in the document, and the figures that the assembly alone does not give."""
    header, resources, target = header_span(facts.function), code.resources, facts.target
    if resources.spilled_vgprs is None:
        resources = resources._replace(spilled_vgprs=_count_spills(code, facts))
    if resources.lds_bytes is not None and target.launch_lds_bytes is not None:
        lds_bytes, occupancy = resources.lds_bytes + target.launch_lds_bytes, None
        if resources.occupancy and target.processor and target.wave_size and target.workgroup_size:
            waves = math.ceil(math.prod(target.workgroup_size) / target.wave_size)
            allowed = waves_that_lds_allows(target.processor, lds_bytes, waves)
            occupancy = resources.occupancy if allowed is None else min(resources.occupancy, allowed)
        resources = resources._replace(lds_bytes=lds_bytes, occupancy_at_launch=occupancy)
    return replace(code, resources=resources, header=header)


def _count_spills(code: MachineFunction, facts: Facts) -> int:
    """Only HSA kernels state a count. A callee also saves its caller's registers, before it uses them."""
    if not any(each.spilled_bytes for each in code.instructions):
        return 0
    is_entry = facts.get(launch_of).convention in (Convention.KERNEL, Convention.SHADER)
    used, spilled_bytes = set(_ARGUMENT_REGISTERS), 0
    for instruction in code.instructions:
        vectors = {each for each in registers_in(instruction.text) if each[0] in "va"}
        if is_entry or vectors <= used:
            spilled_bytes += instruction.spilled_bytes
        used |= vectors
    return spilled_bytes // 4


def spills_in(codes: Iterable[MachineFunction], functions: dict[str, Facts]) -> tuple[Spills, ...]:
    return tuple(
        _spills(code, functions[code.name])
        for code in codes
        if code.resources.spilled_vgprs
        and code.name in functions
        and "optnone" not in functions[code.name].function.attributes
    )


def _spills(code: MachineFunction, facts: Facts) -> Spills:
    """The source line with the most traffic is found first, since one may be thousands of lines of IR."""
    function = facts.function
    instructions = {line_of(each): each for each in function.instructions}
    traffic: dict[object, Counter[tuple[int, ...]]] = {}
    total = 0
    for each in code.instructions:
        if moved := each.spilled_bytes + each.reloaded_bytes:
            total += moved
            if each.lines and each.lines[0] in instructions:
                frame = own_frame(each.frames)
                place = (frame.filename, frame.line) if frame else each.lines
                traffic.setdefault(place, Counter())[each.lines] += moved
    is_triton = function.scope.defines("@global_smem") or facts.target.launch_lds_bytes is not None
    if not traffic:
        return Spills(code, header_span(function), 0, is_triton)
    busiest = max(traffic.values(), key=Counter.total)
    candidates = [instructions[line] for line in busiest.most_common(1)[0][0] if line in instructions]
    # Among the many instructions of one source expression, a call says best what the expression does.
    chosen = next((each for each in candidates if isinstance(each, Call)), candidates[0])
    return Spills(code, span_of(chosen), busiest.total() / total, is_triton)
