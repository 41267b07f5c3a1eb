"""What a line computed in each lane. Lines, waves and passes count from 0."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wavelens.engine.execution import Execution
from wavelens.ide.lines import instructions_on
from wavelens.ide.summary import counted
from wavelens.ir.instructions import Instruction

INACTIVE = "-"

_MOST_COLUMNS = 16


class LineValues(NamedTuple):
    title: str
    """The value's name, or what the line does with the value, such as `stored value`."""
    waves: list[int]
    """Those that ran the line."""
    wave: int
    passes: int
    """How many were recorded for that wave."""
    pass_number: int
    values: list[str | None]
    """One for each lane of the wave, or None where it was inactive. Empty if the line has no value."""
    addresses: list[str | None]
    """The same for the memory that each lane touched, such as `@tile+128`."""
    active: list[bool]


def instruction_on(execution: Execution, line: int) -> Instruction | None:
    """In the launched function, or in one that it called."""
    functions = execution.facts.function, *execution.recorder.functions
    return next((found[0] for each in functions if (found := instructions_on(each, line, line))), None)


def line_values(
    execution: Execution, line: int, wave: int | None = None, pass_number: int = 0
) -> LineValues | None:
    """None if no lane ran the line. A wave or a pass that did not run it gives way to one that did."""
    instruction, recorder = instruction_on(execution, line), execution.recorder
    waves = recorder.waves(instruction) if instruction else []
    if instruction is None or not waves:
        return None
    wave = wave if wave is not None and wave in waves else waves[0]
    passes = recorder.passes(instruction, wave)
    pass_number = max(0, min(pass_number, len(passes) - 1))
    values = recorder.values(instruction, passes[pass_number], wave)
    addresses = recorder.addresses(passes[pass_number], wave)
    return LineValues(
        _title(instruction),
        waves,
        wave,
        len(passes),
        pass_number,
        values if any(values) else [],
        addresses if any(addresses) else [],
        [each is not None for each in values],
    )


def all_line_values(execution: Execution, line: int) -> Iterator[LineValues]:
    first = line_values(execution, line)
    for wave in first.waves if first else ():
        pass_number, passes = 0, 1
        while pass_number < passes and (found := line_values(execution, line, wave, pass_number)):
            yield found
            pass_number, passes = pass_number + 1, found.passes


def heading(found: LineValues) -> str:
    passes = f", pass {found.pass_number + 1:,} of {found.passes:,}" if found.passes > 1 else ""
    return f"wave {found.wave}{passes}, {counted(sum(found.active), 'active lane')}"


def tables(found: LineValues, width: int, most_rows: int | None = None) -> list[str]:
    """Lines of text: the values, then the addresses."""
    shown = [(found.title, found.values), ("address", found.addresses)]
    if not (found.values or found.addresses):
        shown = [("active", ["yes" if each else None for each in found.active])]
    return [row for title, texts in shown if texts for row in _table(title, texts, width, most_rows)]


def _table(title: str, texts: Sequence[str | None], width: int, most_rows: int | None) -> list[str]:
    if len(set(texts)) == 1:
        return [f"{title}: {texts[0]} in all lanes"]
    cells = [text or INACTIVE for text in texts]
    cell_width, columns = max(map(len, cells)), _MOST_COLUMNS
    while columns > 1 and len("  lane 00:") + columns * (cell_width + 2) > width:
        columns //= 2
    rows = [
        f"  lane {first:2}:" + "".join(f"  {cell:>{cell_width}}" for cell in cells[first : first + columns])
        for first in range(0, len(cells), columns)
        if any(texts[first : first + columns])
    ]
    if most_rows and len(rows) > most_rows:
        rows[most_rows:] = ["  …"]
    return [f"{title}:", *rows]


def _title(instruction: Instruction) -> str:
    if instruction.name is not None:
        return instruction.text
    titles = {"store": "stored value", "br": "condition", "switch": "condition", "ret": "returned value"}
    return titles.get(instruction.opcode, "first operand")
