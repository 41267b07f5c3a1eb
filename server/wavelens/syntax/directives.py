"""Reads `; wavelens: key=value ...` comments."""

import re
from itertools import islice
from typing import NamedTuple

from wavelens.caches import bounded_cache

MARKER = "wavelens:"

_MAX_ENTRIES = 100
_COMMENT = re.compile(rf'(?P<code>(?:[^";]++|"[^"]*+")*+)(?:;[^\r\n]*?)??(?P<comment>;\s*+{MARKER})')
_ENTRY = re.compile(r"([^\s=]+)(?:\s*=\s*([^\s,]*(?:\s*,\s*[^\s,=]++(?!\s*=))*))?")
_REMARK = re.compile(r";|\s--\s|$")


class Entry(NamedTuple):
    key: str
    value: str
    start: int
    end: int

    @property
    def number(self) -> int | None:
        return int(self.value) if re.fullmatch("[0-9]{1,4}", self.value) else None

    @property
    def names(self) -> list[str]:
        """The value as a comma-separated list."""
        return [name.strip() for name in self.value.split(",") if name.strip()]


class Directive(NamedTuple):
    entries: list[Entry]
    stands_alone: bool
    """No code precedes it on its line."""


# Each finding on a line asks, and a very long line can have thousands.
@bounded_cache(256)
def read_directive(line: str) -> Directive | None:
    """Free text may follow the entries, after ` -- ` or another `;`."""
    found = _COMMENT.match(line) if MARKER in line else None
    if found is None:
        return None
    remark = _REMARK.search(line, found.end())
    matches = _ENTRY.finditer(line, found.end(), remark.start() if remark else len(line))
    entries = [Entry(match[1], match[2] or "", *match.span()) for match in islice(matches, _MAX_ENTRIES)]
    return Directive(entries, stands_alone=not found["code"].strip())
