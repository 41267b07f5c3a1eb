"""Which source an IR file was built from. It skims the debug information, and parses no IR."""

import re
from collections import defaultdict
from typing import NamedTuple

from wavelens.caches import bounded_cache
from wavelens.ir.debug_info import Frame, fields_of, file_frame, string_in
from wavelens.syntax.names import GLOBAL_NAME, canonical, number_in
from wavelens.toolchain.source_text import Places

_KERNEL = re.compile(r"amdgpu_kernel ([^\n]*?) !dbg (![0-9]++)")
_PROCESSOR = re.compile(r'"target-cpu"="([^"]*+)"')
_NODE = re.compile(r"\n(![0-9]++) = (?:distinct )?(!DI(?:File|Subprogram|LexicalBlockFile)\(.*)")
_LOCATION = re.compile(r"!DILocation\(line: ([0-9]{1,9}), column: ([0-9]{1,9}), scope: (![0-9]++)")
_ARGUMENT = re.compile(r"%[0-9]++[,)]")
# The builds of one kernel repeat the same few nodes.
_fields = bounded_cache(256)(fields_of)


class DebugSummary(NamedTuple):
    kernels: dict[str, Frame]
    """Where each is defined, by its name in the IR."""
    files: tuple[Frame, ...]
    places: dict[str, Places]
    """Only for Triton: the lines and columns that the IR names, by the name of their file."""
    cpu: str | None
    numbered_arguments: dict[str, int]
    """How many each kernel has."""


def summary_of(text: str) -> DebugSummary | None:
    """None if there is no debug information."""
    start = text.find("\n!")
    if start < 0 or text.find("!DIFile(", start) < 0:
        return None
    nodes = dict(_NODE.findall(text, start))
    files = {key: file_frame(_fields(node)) for key, node in nodes.items() if node.startswith("!DIFile")}
    kernels, arguments = {}, {}
    for header, reference in _KERNEL.findall(text, 0, start):
        name, subprogram = GLOBAL_NAME.search(header), _fields(nodes.get(reference, ""))
        if name and (file := files.get(subprogram.get("file", ""))):
            function, line = string_in(subprogram.get("name", "")), number_in(subprogram.get("line", ""))
            kernels[canonical(name[1])] = file._replace(line=line, function=function, function_line=line)
            arguments[canonical(name[1])] = len(_ARGUMENT.findall(header))
    places = _places(text, start, nodes, files) if text.find('producer: "triton"', start) >= 0 else {}
    cpu = _PROCESSOR.search(text, max(text.rfind("\nattributes #0", 0, start), 0), start)
    return DebugSummary(kernels, tuple(files.values()), places, cpu[1] if cpu else None, arguments)


def _places(text: str, start: int, nodes: dict[str, str], files: dict[str, Frame]) -> dict[str, Places]:
    by_scope = defaultdict(set)
    for line, column, scope in _LOCATION.findall(text, start):
        by_scope[scope].add((int(line), int(column)))
    by_file: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for scope, places in by_scope.items():
        if file := files.get(_fields(nodes.get(scope, "")).get("file", "")):
            by_file[file.path] |= places
    return {path: frozenset(places) for path, places in by_file.items()}
