"""Reads FileCheck's complaints: which directive failed, and what came instead."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

CHECK_FILE = "test.ll"

_COMPLAINT = re.compile(
    rf"^(?P<file>{re.escape(CHECK_FILE)}|<stdin>|command line):(?P<line>[0-9]+):(?P<column>[0-9]+): "
    r"(?P<level>error|note): (?P<text>.*)",
    re.MULTILINE,
)
# FileCheck's notes on the input, from the one that shows best what came instead to the one that shows least.
_TELLING_NOTES = (
    "non-matching line",
    "possible intended match",
    "found here",
    "match was here",
    "scanning from",
)
_LONGEST_QUOTE = 200


class Mismatch(NamedTuple):
    line: int | None
    """Of the directive, from 0. None for a pattern on the command line."""
    message: str


def mismatches_in(complaints: str, checked: str) -> Iterator[Mismatch]:
    """`checked` is the text that FileCheck read."""
    groups: list[list[re.Match[str]]] = []
    for found in _COMPLAINT.finditer(complaints):
        if found["level"] == "error":
            groups.append([found])
        elif groups and found["file"] == "<stdin>":
            groups[-1].append(found)
    lines = checked.split("\n")
    for error, *notes in groups:
        instead = next((each for words in _TELLING_NOTES for each in notes if words in each["text"]), None)
        quote = _line_at(lines, int(instead["line"]) - 1, int(instead["column"]) - 1) if instead else None
        message = error["text"] + (f"; the output has `{quote[:_LONGEST_QUOTE]}`" if quote else "")
        yield Mismatch(int(error["line"]) - 1 if error["file"] == CHECK_FILE else None, message)


def _line_at(lines: Sequence[str], number: int, column: int) -> str:
    """A search that starts at the end of a line is about the next one."""
    if number < len(lines) and not lines[number][column:].strip():
        number += 1
    return " ".join(lines[number].split()) if number < len(lines) else ""
