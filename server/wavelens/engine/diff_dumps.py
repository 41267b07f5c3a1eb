"""Rebuilds functions from `-print-changed=diff`, which prints their blocks with `+` and `-` but no header."""

import re
from collections.abc import Iterator, Sequence

from wavelens.engine.dumps import dumps_in
from wavelens.ir.document import Document
from wavelens.syntax.numbering import without_slots
from wavelens.syntax.sections import FUNCTION_IN_DIFF, Section

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")

_Body = tuple[str, ...]


def with_diffs_applied(document: Document) -> str | None:
    """The text with whole functions in place of the diffs, on the same lines. None if none can be rebuilt."""
    if not any(module.section is Section.DIFF and module.banner for module in document.modules):
        return None
    lines = list(document.buffer.lines)
    headers: dict[str, str] = {}
    bodies: dict[str, _Body] = {}
    for dump in dumps_in(document):
        for name, function in dump.functions.items():
            headers[name], bodies[name] = function.source.header[1].text.strip(), _body(function.lines[1:-1])
        if dump.module.section is not Section.DIFF:
            continue
        segment = document.segment_at(dump.line)
        diff = [_COLOUR.sub("", line).rstrip() for line in segment.lines[1:]]
        rebuilt = ["\n"] * len(diff)
        for part in _function_parts(diff):
            old, new = (_side(diff[part], kept) for kept in ("-", "+"))
            # After a pass over the module, the diff does not say which function is which.
            owner = dump.banner.function or next(
                (each for each in bodies if bodies[each] == _body(old)), None
            )
            if owner not in headers or "# Machine code" in "".join(old[:2]):
                break
            bodies[owner] = _body(new)
            rebuilt[part] = _as_function(headers[owner], new)
        else:
            lines[segment.start + 1 : segment.stop] = rebuilt
    return None if lines == document.buffer.lines else "".join(lines)


def _function_parts(diff: Sequence[str]) -> Iterator[slice]:
    headings = [number for number, line in enumerate(diff) if line.startswith(FUNCTION_IN_DIFF)]
    starts = [number + 1 for number in headings] or [0]
    return map(slice, starts, [*headings[1:], len(diff)])


def _side(diff: Sequence[str], kept: str) -> list[str]:
    """One version's lines. The other's are left blank, and a space stands for the mark, so that nothing moves."""
    return [f" {line[1:]}" if line[:1] in (" ", kept) else "" for line in diff]


def _body(lines: Sequence[str]) -> _Body:
    """In sorted order, since a diff has the old blocks in the order of the new ones."""
    return tuple(sorted(filter(None, map(without_slots, lines))))


def _as_function(header: str, body: list[str]) -> list[str]:
    lines = list(body)
    if any(line.strip() for line in lines):  # Or else the pass has deleted the function.
        lines[0] = header + lines[0]
        lines[-1] += "}"
    return [f"{line.rstrip()}\n" for line in lines]
