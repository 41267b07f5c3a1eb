"""Finds the term at a column that a reader may want to look up, such as `addrspace(3)`."""

import re
from enum import Enum, auto
from typing import NamedTuple

# A line can be a table of megabytes, in which nobody looks anything up.
_LONGEST_LINE = 50_000
_TERM = re.compile(
    r"""(?P<ADDRESS_SPACE>addrspace\s*+\(\s*+(?P<space>[0-9]{1,9})\s*+\))
      | (?P<SYNC_SCOPE>syncscope\s*+\(\s*+"(?P<scope>[^"]*+)"\s*+\))
      | (?P<STRING>!?"(?P<string>[^"]*+)"(?:\s*+=\s*+"(?P<value>[^"]*+)")?)
      | (?P<METADATA>!(?P<kind>[a-zA-Z][-\w.]*+))
      | [%@$](?:[-\w$.]++|"[^"]*+") | [-\w$.]++: | ;.*
      | (?P<WORD>(?P<word>[a-zA-Z_]\w*+))""",
    re.VERBOSE,
)


class TermKind(Enum):
    ADDRESS_SPACE = auto()
    SYNC_SCOPE = auto()
    STRING = auto()
    """A string attribute, or a string in metadata."""
    METADATA = auto()
    WORD = auto()


class Term(NamedTuple):
    kind: TermKind
    name: str
    value: str | None
    """What a string attribute is set to."""
    start: int
    end: int


def term_at(line: str, column: int) -> Term | None:
    """None in a name, a label or a comment."""
    for found in _TERM.finditer(line) if len(line) <= _LONGEST_LINE else ():
        if found.start() <= column < found.end() and found.lastgroup:
            name = "".join(filter(None, found.group("space", "scope", "string", "kind", "word")))
            return Term(TermKind[found.lastgroup], name, found["value"], *found.span())
    return None
