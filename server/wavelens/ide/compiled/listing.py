"""The ISA view: machine code as rows of text, each with the lines of IR that it may come from."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wavelens.amdgpu.machine_code import MachineFunction
from wavelens.ide.compiled.figures import resources_text
from wavelens.ide.compiled.loops import loops_of, mix_text
from wavelens.toolchain.build import Build
from wavelens.toolchain.sources import SourceLine, Sources


class Row(NamedTuple):
    kind: str
    """`function`, `comment`, `label`, `instruction` or `blank`."""
    text: str
    """One line of assembly."""
    lines: tuple[int, ...] = ()
    """Counted from 0. Many rows may hold the same long tuple."""
    source: SourceLine | None = None


class LineSets:
    """Numbers the distinct sets of lines, so that each is written once however many rows share it."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[int, ...], int] = {}
        self._by_identity: dict[int, int] = {}

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return iter(self._numbers)

    def number(self, lines: tuple[int, ...]) -> int:
        """The tuple must outlive this object. To hash a long one for every row would take quadratic time."""
        if id(lines) not in self._by_identity:
            self._by_identity[id(lines)] = self._numbers.setdefault(lines, len(self._numbers))
        return self._by_identity[id(lines)]


def listing_of(
    build: Build, sources: Sources, functions: Sequence[MachineFunction] | None = None
) -> list[Row]:
    """Of every function, unless some are given. A comment quotes each source line where its code starts."""
    rows: list[Row] = []
    for code in build.functions if functions is None else functions:
        rows += [*([Row("blank", "")] if rows else []), *_rows(build, code, sources)]
    return [row._replace(text=" ".join(row.text.splitlines())) for row in rows]


def _rows(build: Build, code: MachineFunction, sources: Sources) -> Iterator[Row]:
    yield Row("function", f"{code.name}:", (code.header.line,) if code.header else ())
    yield Row("comment", f"; {resources_text(build, code)}")
    if build.is_stale:
        yield Row("comment", "; The IR has been edited since this was compiled.")
    for loop in loops_of(code):
        yield Row("comment", f"; Loop {loop.header}: {mix_text(loop.mix)}")
        for frame, mix in loop.by_line:
            source = sources.line_of(frame) if frame else None
            if len(loop.by_line) > 1 or source:
                yield Row(
                    "comment", f";   {source.label if source else 'no line'}: {mix_text(mix)}", (), source
                )
    quoted = None
    for instruction in code.instructions:
        yield from (Row("label", f"{label}:") for label in instruction.labels)
        source = sources.own_line(instruction.frames)
        if source and source[:2] != quoted:
            quoted = source[:2]
            yield Row("comment", f"  ; {source.label}  {source.text or ''}".rstrip(), source=source)
        remark = (
            " ; spill" if instruction.spilled_bytes else " ; reload" if instruction.reloaded_bytes else ""
        )
        yield Row("instruction", f"  {instruction.text}{remark}", instruction.lines, source)
