"""A unified diff that `patch` can apply."""

import io
import re

from wavelens.cli.terminal import Style, visible
from wavelens.text.line_diff import unified_hunks

_ROLES = {"+": "added", "-": "removed", "@": "gutter"}


def unified_diff(path: str, before: str, after: str) -> str:
    # To patch, only LF ends a line.
    old, new = (io.StringIO(text, newline="\n").readlines() for text in (before, after))
    lines = (f"--- {_label(path)}\n", f"+++ {_label(path)}\n", *unified_hunks(old, new))
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def _label(path: str) -> str:
    """As git writes it: a tab ends a name that has a space, and stranger names are quoted as in C."""
    if re.search(r'["\x00-\x1f]|^ | $', path):
        return '"' + re.sub(r'["\\\x00-\x1f]', lambda char: f"\\{ord(char[0]):03o}", path) + '"'
    return f"{path}\t" if " " in path else path


def diff_for_terminal(diff: str, style: Style) -> str:
    lines = (visible(line.removesuffix("\r")) for line in diff.split("\n"))
    return "\n".join(style.paint(_ROLES[line[0]], line) if line[:1] in _ROLES else line for line in lines)
