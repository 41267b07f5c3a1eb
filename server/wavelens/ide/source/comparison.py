"""Two builds of a kernel, side by side for each line of its source."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wavelens.amdgpu.instruction_mix import Mix
from wavelens.ide.source.lines import FunctionCode, LineCode
from wavelens.toolchain.source_text import SourceText


class ComparedLine(NamedTuple):
    line: int
    """From 1."""
    text: str
    codes: tuple[LineCode, ...]
    """One for each build. It is empty where the line became nothing."""


def compared_lines(text: SourceText, builds: Sequence[FunctionCode]) -> Iterator[ComparedLine]:
    for line in sorted({line for each in builds for line in each.by_line}):
        codes = tuple(each.by_line.get(line) or LineCode() for each in builds)
        if any(each.mix != Mix() or each.ir_count for each in codes):
            yield ComparedLine(line, text.code_on(line).strip(), codes)
