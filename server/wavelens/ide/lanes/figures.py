"""An access's cost in words, for hints, hovers and the command line."""

from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import first_values, lane_ranges
from wavelens.analysis.memory.costs import Costed, Costs
from wavelens.analysis.memory.judgement import is_conflicted, is_uncoalesced
from wavelens.analysis.memory.operations import OPCODES, operations_of
from wavelens.analysis.memory.reasons import offsets_of, pattern_words, why_unknown
from wavelens.ir.instructions import Instruction


def costs_of(instruction: Instruction, facts: Facts) -> list[Costed]:
    """None for most instructions, and two for a copy between LDS and global memory."""
    if not (facts.target.is_amdgpu and instruction.opcode in OPCODES and operations_of(instruction)):
        return []
    return facts.get(Costs).by_index.get(instruction.index, [])


def title_of(costed: Costed) -> str:
    """Such as `LDS load of 4 bytes per lane, part of a 16-byte access`."""
    access, pieces = costed.access, costed.machine.pieces
    memory = "LDS" if access.memory == "lds" else access.memory.capitalize()
    title = f"{memory} {access.operation.kind} of {_counted(access.size, 'byte')} per lane"
    piece = pieces[0]
    if len(pieces) > 1:
        paired = "paired " * (piece.halves > 1)
        return f"{title}, as {len(pieces)} {paired}accesses of {_counted(piece.size, 'byte')}"
    if piece.halves > 1:
        return f"{title}, in a pair of {piece.size}-byte halves"
    return title if piece.size == access.size else f"{title}, in an access of {_counted(piece.size, 'byte')}"


def short_cost(costed: Costed) -> str:
    """A few words, or nothing if the cost is unknown."""
    conflicts, lines = costed.cost.conflicts, costed.cost.lines
    if conflicts:
        return f"{conflicts.degree}-way bank conflict" if conflicts.degree > 1 else "no bank conflict"
    if lines:
        return _counted(lines.touched, "cache line") + f" for {lines.fewest}" * (lines.touched > lines.fewest)
    return ""


def is_costly(costed: Costed, facts: Facts) -> bool:
    return is_conflicted(costed) or is_uncoalesced(costed, facts)


def summary_of(costed: Costed, facts: Facts) -> str:
    """Whole sentences, with names in backticks."""
    cost, why = costed.cost, why_unknown(costed, facts)
    wave = f" in wave {cost.wave.number}" if cost.wave and cost.wave.number else ""
    if cost.conflicts and cost.conflicts.degree > 1:
        lanes = lane_ranges([lane in cost.conflicts.lanes for lane in range(len(cost.addresses))], most=8)
        cycles = (
            f"The extra cycles are unknown: {why}"
            if why
            else f"That adds {_counted(cost.conflicts.extra_cycles, 'LDS cycle')} for the wave"
        )
        clash = f"{lanes} need different words from bank {cost.conflicts.bank}"
        return f"A {short_cost(costed)}{wave}: {clash}. {cycles}."
    if cost.conflicts:
        return "No bank conflict."
    if cost.lines is None:
        return f"Its cost is unknown: {why}."
    touched = f"A wave touches {_counted(cost.lines.touched, 'cache line')} of {cost.line_size} bytes"
    if cost.lines.touched == cost.lines.fewest:
        return f"{touched}, the fewest possible."
    is_spread = cost.lines.touched >= 2 * cost.lines.fewest > 2 or is_uncoalesced(costed, facts)
    cause = f": {pattern_words(costed)}" if is_spread and costed.access.memory != "private" else ""
    return f"{touched}, where {cost.lines.fewest} would do{cause}."


def offsets_in_words(costed: Costed) -> str:
    """A sentence, or nothing if the offsets are not numbers."""
    offsets = offsets_of(costed)
    active = [each for each in offsets or () if each is not None]
    if offsets is None or not active:
        return ""
    lanes = (
        ""
        if len(active) == len(offsets)
        else f" (only {lane_ranges([each is not None for each in offsets])})"
    )
    if len(set(active)) == 1:
        return f"All lanes use one address{lanes}."
    return f"Bytes from the first lane{lanes}: {first_values(active)}"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
