"""The lane map of the addresses that one wave really used in one pass."""

from wavelens.analysis.memory.costs import Costs
from wavelens.analysis.memory.runs import Tally, memory_name, side_in
from wavelens.analysis.memory.spread import Wave
from wavelens.engine.execution import Execution
from wavelens.ide.lanes.lane_map import LaneMap, lane_map_of, most_telling
from wavelens.ide.run.values import instruction_on


def lane_map_in_run(execution: Execution, line: int, wave: int, pass_number: int) -> LaneMap | None:
    """None unless the line touched memory then. For a copy or a flat pointer, it is of the costlier side."""
    instruction, recorder = instruction_on(execution, line), execution.recorder
    passes = recorder.passes(instruction, wave) if instruction else []
    if instruction is None or pass_number not in range(len(passes)):
        return None
    facts = next((each for each in execution.costs if each.function is instruction.function), None)
    sides = facts.get(Costs).by_index.get(instruction.index) if facts else None
    if facts is None or not sides:
        return None
    size = execution.launch.wave_size
    by_memory: dict[str, list[int | None]] = {}
    for place in passes[pass_number].places:
        for item, offset in zip(place.lanes.tolist(), place.offsets.tolist(), strict=True):
            if item // size == wave:
                lanes = by_memory.setdefault(memory_name(place.region.space), [None] * size)
                lanes[item % size] = place.region.base + offset
    found = []
    for memory, addresses in by_memory.items():
        tally = Tally(side_in(sides, memory), memory, facts)
        tally.add((Wave(wave, tuple(addresses), None),))
        found.append(tally.result())
    if not found:
        return None
    drawn = lane_map_of(most_telling(found), facts)
    names = recorder.addresses(passes[pass_number], wave) if len(found) == 1 else None
    cells = [
        each._replace(offset_text=(names and names[each.lane]) or each.offset_text) for each in drawn.cells
    ]
    return drawn._replace(cells=cells)
