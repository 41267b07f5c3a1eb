"""A unified diff that `patch` can apply."""

import difflib
import io

from wavelens.cli.terminal import Style, visible

_ROLES = {"+": "added", "-": "removed", "@": "gutter"}


def unified_diff(path: str, before: str, after: str) -> str:
    # To patch, only LF ends a line.
    old, new = (io.StringIO(text, newline="\n").readlines() for text in (before, after))
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
        for line in difflib.unified_diff(old, new, path, path)
    )


def diff_for_terminal(diff: str, style: Style) -> str:
    lines = (visible(line.removesuffix("\r")) for line in diff.split("\n"))
    return "\n".join(style.paint(_ROLES[line[0]], line) if line[:1] in _ROLES else line for line in lines)
