"""Reads why llc failed, from what it printed."""

import re
import signal
from itertools import takewhile
from typing import NamedTuple

from wavelens.ir.copies import TAGGED_FILE
from wavelens.syntax.names import NAME, canonical, spell_name
from wavelens.toolchain.process import Finished

_MAX_COMPLAINTS = 50
_MAX_LINE_LENGTH = 4000
_MAX_REASON_LENGTH = 300
_PARSE_ERROR = re.compile(r"<stdin>:([0-9]{1,9}):([0-9]{1,9}): error: (.*)")
_ERROR = re.compile(r"(?:^|: )(?:error|LLVM ERROR): (.*)|(Assertion .* failed)|(UNREACHABLE executed.*)")
_LOCATION = re.compile(r"(?:error: )?(<unknown>|\S[^:]*):([0-9]{1,9}):[0-9]+:? ")
_IN_FUNCTION = re.compile(r"in function (\S++) .*?\): ")
_QUOTED_FUNCTION = re.compile(r"function '([^']+)'|'([^' ]+)' function")
_CRASHED_IN = re.compile(rf"Running pass '([^']*)' on function '@({NAME})'")
_VERIFIER = re.compile(r"input module cannot be verified|Broken module found|input module is broken")
_NODE_NAMES = re.compile(r"\b(?:0x[0-9a-f]+|t[0-9]+)\b:? ?")
_SELECTION = re.compile(r"Cannot select: (?:intrinsic \S+|\S+ = [\w:]+)")
_DETAIL = re.compile(r"[ !;]|(?:ptr|label|i[0-9]+) ")
_NOISE = re.compile(r"warning:|is not a recognized|^\s*$")


class Complaint(NamedTuple):
    reason: str
    """Free of addresses and node numbers, so that it is the same from run to run."""
    line: int | None = None
    """Counted from 0, like the column."""
    column: int | None = None
    """In bytes. Only the parser gives one."""
    function: str | None = None
    details: tuple[str, ...] = ()
    """What the verifier printed below its reason."""
    is_crash: bool = False


def complaints_in(finished: Finished) -> list[Complaint]:
    """At least one, if llc failed."""
    if finished.status == 0:
        return []
    lines = [line[:_MAX_LINE_LENGTH] for line in finished.errors.splitlines()]
    if parse_error := next(filter(None, map(_PARSE_ERROR.search, lines)), None):
        line, column, reason = parse_error.groups()
        return [Complaint(reason[:_MAX_REASON_LENGTH], max(int(line) - 1, 0), max(int(column) - 1, 0))]
    if _VERIFIER.search(finished.errors):
        reason, *details = (line for line in lines if not _NOISE.search(line))
        return [Complaint(reason[:_MAX_REASON_LENGTH], details=tuple(takewhile(_DETAIL.match, details))[:4])]
    crash = _CRASHED_IN.search("\n".join(lines))
    function = canonical(crash[2]) if crash else None
    found = [_complaint(error, function) for error in map(_ERROR.search, lines) if error]
    if found:
        return list(dict.fromkeys(found))[:_MAX_COMPLAINTS]
    names = {128 + each.value: each.name for each in signal.Signals}
    reason = f"crashed with {names.get(finished.status, f'exit status {finished.status}')}"
    return [
        Complaint(reason + (f" in the pass '{crash[1]}'" if crash else ""), function=function, is_crash=True)
    ]


def _complaint(error: re.Match[str], function: str | None) -> Complaint:
    reason, line = error[1] or error[2] or error[3] or "failed", None
    if location := _LOCATION.match(reason):
        line = int(location[2]) - 1 if location[1].endswith(TAGGED_FILE) and int(location[2]) else None
        reason = reason[location.end() :]
    if named := _IN_FUNCTION.match(reason):
        function, reason = spell_name(named[1]), reason[named.end() :]
    elif named := _QUOTED_FUNCTION.search(reason):
        function = spell_name(named[1] or named[2])
    if reason.startswith("Cannot select") and (short := _SELECTION.match(_NODE_NAMES.sub("", reason))):
        reason = short[0]
    return Complaint(reason[:_MAX_REASON_LENGTH], line, function=function, is_crash=not error[1])
