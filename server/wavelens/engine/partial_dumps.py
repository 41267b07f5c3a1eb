"""Rebuilds whole functions from dumps that have their blocks but no header.

`-print-changed=diff` prints blocks with `+` and `-`, and a pass over regions, such as StructurizeCFG, prints
the blocks of each region. The header comes from the function's last dump. Where that makes invalid IR, as
for a region that is not the whole function, the timeline sets the dump aside.
"""

import re
from collections.abc import Iterator, Sequence

from wavelens.engine.dumps import Dump, dumps_in
from wavelens.ir.document import Document
from wavelens.syntax.numbering import without_slots
from wavelens.syntax.sections import FUNCTION_IN_DIFF, Section

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")

_Body = tuple[str, ...]


def with_whole_functions(document: Document) -> str | None:
    """The text with functions in place of such dumps, on the same lines. None if none can be rebuilt."""
    dumps = list(dumps_in(document))
    if all(dump.is_read for dump in dumps):
        return None
    lines = list(document.buffer.lines)
    known = _KnownFunctions()
    for dump in dumps:
        known.read(dump)
        if dump.is_read or dump.module.section is Section.LOOP_DUMP:
            continue
        place = slice(dump.line + 1, document.segments_of(dump.module)[-1].stop)
        printed = [_COLOUR.sub("", line).rstrip() for line in lines[place]]
        is_diff = dump.module.section is Section.DIFF
        if (
            rebuilt := known.from_diff(printed, dump.banner.function)
            if is_diff
            else known.from_blocks(printed)
        ):
            lines[place] = rebuilt
    return None if lines == document.buffer.lines else "".join(lines)


class _KnownFunctions:
    def __init__(self) -> None:
        self._headers: dict[str, str] = {}
        self._bodies: dict[str, _Body] = {}
        self._current: str | None = None

    def read(self, dump: Dump) -> None:
        for name, function in dump.functions.items():
            self._headers[name] = function.header_text
            self._bodies[name] = _body(function.lines[1:-1])
        if dump.is_read or dump.function:
            self._current = dump.function

    def from_blocks(self, blocks: list[str]) -> list[str] | None:
        """llc runs its passes on one function after another, so these are of the function dumped last."""
        header = self._headers.get(self._current or "")
        return _as_function(header, blocks) if header else None

    def from_diff(self, diff: list[str], function: str | None) -> list[str] | None:
        rebuilt = ["\n"] * len(diff)
        for part in _function_parts(diff):
            old, new = (_side(diff[part], kept) for kept in ("-", "+"))
            # After a pass over the module, the diff does not say which function is which.
            old_body = _body(old)
            owner = function or next((name for name, body in self._bodies.items() if body == old_body), None)
            if owner not in self._headers or "# Machine code" in "".join(old[:2]):
                return None
            self._bodies[owner] = _body(new)
            rebuilt[part] = _as_function(self._headers[owner], new)
        return rebuilt


def _function_parts(diff: Sequence[str]) -> Iterator[slice]:
    headings = [number for number, line in enumerate(diff) if line.startswith(FUNCTION_IN_DIFF)]
    starts = [number + 1 for number in headings] or [0]
    return map(slice, starts, [*headings[1:], len(diff)])


def _side(diff: Sequence[str], kept: str) -> list[str]:
    """One version's lines. The other's are blank, and a space stands for the mark, so nothing moves."""
    return [f" {line[1:]}" if line[:1] in (" ", kept) else "" for line in diff]


def _body(lines: Sequence[str]) -> _Body:
    """In sorted order, since a diff has the old blocks in the order of the new ones."""
    return tuple(sorted(filter(None, map(without_slots, lines))))


def _as_function(header: str, body: list[str]) -> list[str]:
    lines = list(body)
    if any(line.strip() for line in lines):  # Or else the pass has deleted the function.
        lines[0] = header + lines[0]
        if "}" not in lines:
            lines[-1] += "}"
    return [f"{line.rstrip()}\n" for line in lines]
