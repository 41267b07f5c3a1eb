"""Cuts a file of another LLVM version down to the functions that LLVM 22 accepts."""

import re

_DEFINITION = re.compile(r"^define .*?^}[^\n]*\n", re.MULTILINE | re.DOTALL)


def accepted_part(text, llvm):
    """The text without the functions that are rejected, found by halving, and how many those are."""
    rest, functions = _DEFINITION.sub("", text), _DEFINITION.findall(text)
    kept, rejected, pending = [], 0, [functions]
    while pending:
        group = pending.pop()
        if llvm.complaint(rest + "".join(kept + group)) is None:
            kept += group
        elif len(group) > 1:
            pending += [group[len(group) // 2 :], group[: len(group) // 2]]
        else:
            rejected += 1
    return rest + "".join(kept), rejected
