"""Reads the comments in which LLVM's printer lists a block's predecessors."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wavelens.syntax.names import LOCAL_NAME, NAME, canonical
from wavelens.text.span import SegmentSpan

# Up to LLVM 8, a numbered block had a comment in place of its label: `; <label>:5:   ; preds = %3`.
_COMMENT = re.compile(
    rf"\s*+(?:{NAME}:\s*+|; <label>:(?P<label>[0-9]++):?\s*+)?"
    rf"(?:;\s*+preds\s*+=\s*+(?P<names>%{NAME}(?:\s*+,\s*+%{NAME})*+))?"
)


class CommentedName(NamedTuple):
    name: str
    span: SegmentSpan
    """Without the `%`."""


class BlockComment(NamedTuple):
    line: int
    label: CommentedName | None
    predecessors: list[CommentedName]


def block_comments(lines: Sequence[str], within: SegmentSpan) -> Iterator[BlockComment]:
    """A CHECK line that quotes such a comment is not one."""
    for number in range(within.line, within.end_line + 1):
        line = lines[number]
        if ("preds" in line or "<label>" in line) and (found := _COMMENT.match(line)):
            names = LOCAL_NAME.finditer(line, *found.span("names")) if found["names"] else ()
            label = _name(number, found, "label") if found["label"] else None
            yield BlockComment(number, label, [_name(number, each, 1) for each in names])


def _name(line: int, found: re.Match[str], group: int | str) -> CommentedName:
    return CommentedName(
        canonical(found[group]), SegmentSpan(line, found.start(group), line, found.end(group))
    )
