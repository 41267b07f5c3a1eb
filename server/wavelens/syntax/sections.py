"""The marker lines with which tools part one module from the next, or IR from other text."""

import re
from collections.abc import Sequence
from enum import Enum, auto


class Section(Enum):
    """What follows a marker line."""

    FILE = auto()
    """A whole module: a `split-file` part, a part of an offload bundle, or the IR of a MIR file."""
    DUMP = auto()
    """What a pass printed. It may be one function, without the rest of its module."""
    LOOP_DUMP = auto()
    """The blocks of one loop, without their function."""
    DIFF = auto()
    """Lines that start with `+`, `-` or a space. They are skipped up to the next marker."""
    FOREIGN = auto()
    """Not IR. It is skipped up to the next marker."""
    LOG = auto()
    """A tool's own output. It is skipped up to the next line that starts a module or a definition."""


_BUNDLE = " __CLANG_OFFLOAD_BUNDLE____START__ "
_BANNER = r"\*\*\* (?:IR (?:Dump|Pass|Deleted)|Final LLVM Code|Dump of .*IR) .*\*\*\*"
_MESA = (
    r"radeonsi: |SHADER KEY|\*\*\* SHADER |shader: MESA_SHADER_|Shader [\w ]{1,40} disassembly:"
    r"|(?:[A-Z][-\w ()]{0,80} )?LLVM IR:\s*$"
)
_LLPC, _TRITON_OR_MLIR, _MARKDOWN = "// LLPC ", "// -----//", "```"
_MIR_MODULE, _MIR_FUNCTION = r"--- \|\s*$", r"---\s*$"

MARKER = re.compile(
    r"(?:;|//|#)--- (?P<file>\S+\.\w+)\s*$"
    rf"|(?P<whole>;{_BUNDLE}|{_MIR_MODULE})"
    rf"|(?P<dump>(?:; )?{_BANNER})"
    rf"|(?P<foreign># {_BANNER}|(?:#|//){_BUNDLE})"
    r"|(?P<diff>diff --git |@@ -[0-9])"
    rf"|{_MESA}|{_LLPC}|{_TRITON_OR_MLIR}|{_MARKDOWN}|{_MIR_FUNCTION}"
)
MARKER_LEADS = frozenset(";/#*-@`drsABCDEFGHIJKLMNOPQRSTUVWXYZ")
"""The characters with which a marker can start."""

MODULE_ID = "; ModuleID = "
"""LLVM's printer starts each module with this."""

FUNCTION_IN_DIFF = "*** IR for function "
"""In the diff of a pass over the module, this heads each function."""

_DIFF_LINE = re.compile(rf"[-+\x1b]|(?: |   )\S|{re.escape(FUNCTION_IN_DIFF)}")
_LOOP_HEADING = re.compile(r"; (?:Preheader|Loop):")


def is_marker(line: str) -> bool:
    return line[:1] in MARKER_LEADS and MARKER.match(line) is not None


def part_name(marker: str) -> str | None:
    found = MARKER.match(marker)
    return found["file"] if found else None


def read_marker(lines: Sequence[str], number: int) -> tuple[Section, int] | None:
    """What the line opens, and the line after the marker and the blank lines that belong to it."""
    found = MARKER.match(lines[number])
    if found is None:
        return None
    after = number + 1
    if found["file"]:
        return Section.FILE if found["file"].endswith((".ll", ".llir")) else Section.FOREIGN, after
    if not found["dump"]:
        kinds = {"whole": Section.FILE, "foreign": Section.FOREIGN, "diff": Section.DIFF}
        return kinds.get(found.lastgroup or "", Section.LOG), after
    # All dumps have the same banner, so only the first line of text tells them apart.
    while after < len(lines) and not lines[after].strip():
        after += 1
    first = lines[after] if after < len(lines) else ""
    if _DIFF_LINE.match(first):
        return Section.DIFF, after
    return Section.LOOP_DUMP if _LOOP_HEADING.match(first) else Section.DUMP, after
