"""Places the costs of a compiled function on its IR: its spills, its occupancy and its divisions."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from wavelens.amdgpu.instruction_mix import innermost_loops, is_ieee_division
from wavelens.amdgpu.machine_code import MachineFunction
from wavelens.amdgpu.occupancy import next_step
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import is_kernel
from wavelens.analysis.memory.triton import is_from_triton
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.places import header_span, line_of, span_of
from wavelens.rules.compiled.support.kind import Divisions, NextStep, Spills
from wavelens.syntax.types import VectorType
from wavelens.toolchain.functions import occupant_of
from wavelens.toolchain.sources import own_frame


def spills_of(code: MachineFunction, facts: Facts) -> Spills:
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
    is_triton = is_from_triton(facts)
    if not traffic:
        return Spills(code, header_span(function), 0, is_triton)
    busiest = max(traffic.values(), key=Counter.total)
    candidates = [instructions[line] for line in busiest.most_common(1)[0][0] if line in instructions]
    # Among the many instructions of one source expression, a call says best what the expression does.
    chosen = next((each for each in candidates if isinstance(each, Call)), candidates[0])
    return Spills(code, span_of(chosen), busiest.total() / total, is_triton)


def next_step_of(code: MachineFunction, facts: Facts) -> NextStep | None:
    occupant = occupant_of(facts)
    # With its LDS unknown, that may be what limits the kernel.
    if not (occupant and is_kernel(facts.function) and code.resources.lds_bytes is not None):
        return None
    step = next_step(code.resources, occupant)
    return step and NextStep(code, header_span(facts.function), step, is_from_triton(facts))


def divisions_in(code: MachineFunction, facts: Facts) -> Iterator[Divisions]:
    by_line = {line_of(each): each for each in facts.function.instructions if each.opcode == "fdiv"}
    for loop in innermost_loops(code).values() if by_line else ():
        by_source: dict[object, list[tuple[int, ...]]] = defaultdict(list)
        for each in filter(is_ieee_division, loop):
            frame = own_frame(each.frames)
            by_source[(frame.filename, frame.line) if frame else None].append(each.lines)
        for line_sets in by_source.values():
            divisions = [by_line[line] for line in sorted(set().union(*set(line_sets))) if line in by_line]
            if divisions:
                divisors = {divisor for each in divisions for divisor in _divisors(each)}
                yield Divisions(span_of(divisions[0]), len(line_sets), len(divisors), len(loop))


def _divisors(division: Instruction) -> list[tuple[str, int]]:
    """One for each element that may differ from the others."""
    divisor = division.operands[1].value
    is_splat = divisor.text.startswith("splat") or (
        isinstance(divisor, Instruction)
        and divisor.opcode == "shufflevector"
        and divisor.operands[2].value.text == "zeroinitializer"
    )
    count = division.type.count if isinstance(division.type, VectorType) and not is_splat else 1
    return [(divisor.text, index) for index in range(count)]
