"""An access's cost in words, for hints, hovers and the command line."""

from wavelens.analysis.author_names import SourceNames
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import first_values, lane_ranges
from wavelens.analysis.memory.costs import Costed, Costs, Totals
from wavelens.analysis.memory.judgement import is_scattered, with_neighbours
from wavelens.analysis.memory.operations import OPCODES, operations_of
from wavelens.analysis.memory.reasons import first_wave_of, pattern_words, stride_names, why_unknown
from wavelens.analysis.memory.spread import Wave, from_first_lane
from wavelens.analysis.memory.triton import is_from_triton
from wavelens.ide.summary import counted
from wavelens.ir.instructions import Instruction

_MOST_OFFSETS_WITH_STRIDES = 4


def costs_of(instruction: Instruction, facts: Facts) -> list[Costed]:
    """None for most instructions, and two for a copy between LDS and global memory."""
    if not (facts.target.is_amdgpu and instruction.opcode in OPCODES and operations_of(instruction)):
        return []
    return facts.get(Costs).by_index.get(instruction.index, [])


def title_of(costed: Costed) -> str:
    """Such as `LDS load of 4 bytes per lane, in an access of 16 bytes`."""
    access, pieces = costed.access, costed.machine.pieces
    memory = "LDS" if access.memory == "lds" else access.memory.capitalize()
    title = f"{memory} {access.operation.kind} of {counted(access.size, 'byte')} per lane"
    piece = pieces[0]
    if len(pieces) > 1:
        accesses = "paired accesses" if piece.halves > 1 else "accesses"
        sizes = " and ".join(dict.fromkeys(str(each.size) for each in pieces))
        return f"{title}, as {len(pieces)} {accesses} of {sizes} {'byte' if sizes == '1' else 'bytes'}"
    if piece.halves > 1:
        return f"{title}, in a pair of {piece.size}-byte halves"
    return title if piece.size == access.size else f"{title}, in an access of {counted(piece.size, 'byte')}"


def short_cost(costed: Costed) -> str:
    """A few words, or nothing if the cost is unknown."""
    cost = costed.cost
    if cost.conflicts:
        return f"{cost.degrees} bank conflict" if cost.degrees.most > 1 else "no bank conflict"
    if cost.lines is None:
        return ""
    touched = counted(cost.lines.touched, "cache line")
    return f"{touched} for {cost.lines.fewest}" if cost.lines.waste > 1 else touched


def summary_of(costed: Costed, facts: Facts) -> str:
    """Whole sentences, with names in backticks."""
    if costed.cost.conflicts:
        sentences = _on_banks(costed, facts)
    elif costed.cost.lines:
        sentences = _on_lines(costed, facts)
    else:
        sentences = [f"Its cost is unknown: {why_unknown(costed, facts)}."]
    return facts.get(SourceNames).in_message(" ".join(sentences))


def _on_banks(costed: Costed, facts: Facts) -> list[str]:
    cost, conflicts = costed.cost, costed.cost.conflicts
    assert conflicts
    if cost.degrees.most == 1:
        return ["No bank conflict."]
    wave = f" in wave {cost.wave.number}" if cost.wave and cost.wave.number else ""
    sentences = [f"A {short_cost(costed)}{wave}."]
    if conflicts.degree > 1:
        lanes = lane_ranges([lane in conflicts.lanes for lane in range(len(cost.addresses))], most=8)
        sentences = [
            f"A {short_cost(costed)}{wave}: {lanes} need different words from bank {conflicts.bank}."
        ]
    if cost.why_unknown:
        sentences.append(f"The extra cycles are unknown: {cost.why_unknown}.")
    elif conflicts.extra_cycles:
        sentences.append(f"That adds {counted(conflicts.extra_cycles, 'LDS cycle')} for the wave.")
    if facts.get(is_from_triton):
        sentences.append("Triton chose this layout.")
    return sentences


def _on_lines(costed: Costed, facts: Facts) -> list[str]:
    cost, lines = costed.cost, costed.cost.lines
    assert lines
    touched = f"A wave touches {counted(lines.touched, 'cache line')} of {cost.line_size} bytes"
    if lines.waste == 1:
        return [f"{touched}, the fewest possible."]
    is_spread = is_scattered(costed) or (lines.waste >= 2 and lines.fewest > 1)
    if not is_spread or costed.access.memory == "private":
        return [f"{touched}, where {lines.fewest} would do."]
    sentences = [f"{touched}, where {lines.fewest} would do: {pattern_words(costed)}."]
    if share := shared_use(costed, facts):
        sentences.append(f"{share.capitalize()}.")
    return sentences


def shared_use(costed: Costed, facts: Facts) -> str:
    """Such as `with 7 neighbours it fills those lines`. Empty unless it wastes lines that others use."""
    if costed.cost.lines is None or costed.cost.lines.waste < 2 or costed.access.memory == "private":
        return ""
    neighbours, used = with_neighbours(costed, facts)
    if not neighbours:
        return ""
    share = used / costed.cost.line_size
    uses = "fills" if share == 1 else f"uses {share:.0%} of"
    return f"with {counted(neighbours, 'neighbour')} it {uses} those lines"


def totals_in_words(totals: Totals) -> str:
    """Such as `4,096 lines for 128 in 64 executions`."""
    executions = counted(totals.executions, "execution") if totals.executions else ""
    if totals.lines > totals.fewest_lines:
        return f"{counted(totals.lines, 'line')} for {totals.fewest_lines:,} in {executions}"
    if totals.lines:
        return f"{counted(totals.lines, 'line')} in {executions}"
    if totals.extra_cycles:
        return f"{counted(totals.extra_cycles, 'extra cycle')} in {executions}"
    return executions


def offset_texts(costed: Costed, wave: Wave, facts: Facts) -> list[str | None]:
    """Each active lane's bytes from the first, such as `6 * stride_cm + 16`."""
    offsets = from_first_lane(wave.offsets)
    if not wave.rows:
        return [None if each is None else str(each) for each in offsets]
    names = [facts.get(SourceNames).in_message(each or "stride") for each in stride_names(costed)]
    first = wave.steps[next(lane for lane, each in enumerate(offsets) if each is not None)]
    texts: list[str | None] = []
    for offset, steps in zip(offsets, wave.steps, strict=True):
        counts = (step - start for step, start in zip(steps, first, strict=True))
        parts = [f"{count} * {name}" for count, name in zip(counts, names, strict=True) if count]
        if offset or not parts:
            parts.append(str(offset))
        texts.append(None if offset is None else " + ".join(parts).replace("+ -", "- "))
    return texts


def offsets_in_words(costed: Costed, facts: Facts) -> str:
    """A sentence on the first wave, or nothing if its addresses are unknown."""
    wave = first_wave_of(costed)
    texts = offset_texts(costed, wave, facts) if wave else []
    active = [each for each in texts if each is not None]
    if wave is None or not active:
        return ""
    lanes = f" (only {lane_ranges([each is not None for each in texts])})" if None in texts else ""
    if len(set(active)) == 1:
        return f"All lanes use one address{lanes}."
    if wave.rows:
        return f"Bytes from the first lane{lanes}: {', '.join(active[:_MOST_OFFSETS_WITH_STRIDES])}, ..."
    return f"Bytes from the first lane{lanes}: {first_values(list(map(int, active)))}"
