"""Tells the code of an installed library, such as rocPRIM, from the author's own."""

import re

from wavelens.analysis.facts import Facts
from wavelens.ir.debug_info import DebugInfo
from wavelens.ir.instructions import Instruction

_INSTALLED = re.compile(r"/(?:usr(?:/local)?|opt/rocm[^/]*)/include/(?P<library>[^/]+)/")
# Their functions, such as `__shfl_xor`, are the language itself: the author chose to call them.
_LANGUAGE_HEADERS = ("hip", "c++")


def is_in_installed_library(instruction: Instruction, facts: Facts) -> bool:
    """Whether debug information shows that it was inlined from one. Its user cannot change such code."""
    for frame in facts.get(_debug_info).frames(instruction.attachments.get("dbg")):
        found = _INSTALLED.match(frame.path)
        # The innermost frame decides, since a library may in turn inline the author's own operator.
        if found is None or found["library"] not in _LANGUAGE_HEADERS:
            return found is not None
    return False


def _debug_info(facts: Facts) -> DebugInfo:
    return DebugInfo(facts.function.scope)
