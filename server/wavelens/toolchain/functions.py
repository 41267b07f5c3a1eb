"""Ties compiled functions to the IR's: their places, and the figures that need both."""

import math
from dataclasses import replace

from wavelens.amdgpu.machine_code import MachineFunction, registers_in
from wavelens.amdgpu.occupancy import Occupant, at_launch
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import MAX_WORK_GROUP_SIZE, Convention, Launch, launch_of
from wavelens.analysis.memory.triton import is_from_triton
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.steps import Steps
from wavelens.ir.module import Module
from wavelens.ir.places import header_span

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
    if target.launch_lds_bytes is not None and (occupant := occupant_of(facts)):
        resources = at_launch(resources, occupant, target.launch_lds_bytes)
    elif is_from_triton(facts) and _uses_launch_lds(facts):
        # Triton allocates all its LDS at launch, and only its metadata says how much.
        resources = resources._replace(lds_bytes=None)
    return replace(code, resources=resources, header=header)


def occupant_of(facts: Facts) -> Occupant | None:
    """With the largest work-group that the function can be launched with."""
    target = facts.target
    if target.processor is None or target.wave_size is None:
        return None
    lanes = math.prod(target.workgroup_size) if target.workgroup_size else _most_lanes(facts.get(launch_of))
    return Occupant(target.processor, target.wave_size, lanes, bool(target.has("cumode")))


def _most_lanes(launch: Launch) -> int:
    return (
        math.prod(launch.required_size) if launch.required_size else launch.flat_limit or MAX_WORK_GROUP_SIZE
    )


def _uses_launch_lds(facts: Facts) -> bool:
    return any("@global_smem" in each.operation_text for each in facts.function.instructions)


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
