"""Finds the functions in AMDGPU assembly and reads their figures, without reading their instructions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wavelens.amdgpu.machine_code import Resources
from wavelens.amdgpu.occupancy import Occupant
from wavelens.amdgpu.processors import Processor, find_processor
from wavelens.ir.debug_info import Frame
from wavelens.syntax.names import canonical, spell_name

NUMBER = r"([0-9]{1,9})\b"
STRING = r'"((?:[^"\\\n]|\\.)*+)"'
LOCATION = re.compile(rf"\.loc\s++{NUMBER}\s++{NUMBER}(?:\s++{NUMBER})?")
FILE = re.compile(rf"\.file\s++{NUMBER}\s++{STRING}(?:\s++{STRING})?(?:\s++md5 0x([0-9a-f]{{32}}))?")

_TARGET = re.compile(r'\.amdgcn_target\s++"[^"\n]*?-(gfx[-\w]++)')
_TYPE = re.compile(r"\.type\s++(.{1,10000}),\s*+@function")
_IR_NAME = re.compile(r'[ \t]*+;\s*+@("[^"]*+"|[-\w.$]++)')
_ESCAPE = re.compile(rb"\\([0-3][0-7]{2}|.)")
_FIGURE = re.compile(rf"^;\s*+(\w++)\s*+:\s*+{NUMBER}(?: bytes.*)?\r?$", re.MULTILINE)
_KERNEL_KEY = re.compile(r"\n  (?P<opens>[- ]) \.(?P<key>\w++):[ \t]*+(?P<value>.*)")
_METADATA_START = "\t.amdgpu_metadata"
_METADATA_FIGURES = {
    "vgpr_count": "TotalNumVgprs",
    "sgpr_count": "TotalNumSgprs",
    "private_segment_fixed_size": "ScratchSize",
    "group_segment_fixed_size": "LDSByteSize",
    "vgpr_spill_count": "SpilledVgprs",
    "sgpr_spill_count": "SpilledSgprs",
    "wavefront_size": "WaveSize",
    "max_flat_workgroup_size": "MaxLanes",
    "workgroup_processor_mode": "WgpMode",
}
# A function's figures are some thirty short lines of comment.
_FIGURES_LENGTH = 3000
_HEAD_LENGTH = 4000


class FunctionFigures(NamedTuple):
    name: str
    """As in the IR, without the `@`."""
    start: int
    """With `end`, where its instructions are in the text."""
    end: int
    is_kernel: bool
    resources: Resources
    occupant: Occupant | None
    """With the largest work-group that it was compiled for. Only an HSA kernel states this."""


def processor_in(text: str) -> Processor | None:
    named = _TARGET.search(text, 0, _HEAD_LENGTH)
    return find_processor(named[1]) if named else None


def is_complete(text: str, functions: list[FunctionFigures]) -> bool:
    """Metadata that has started must end, or a kernel's count of spills may be cut off."""
    start = text.rfind(_METADATA_START)
    has_all_metadata = text.find("\n...", start) > 0 if start >= 0 else ".amdhsa_kernel" not in text
    return has_all_metadata and bool(functions) and all(each.end > each.start for each in functions)


def functions_in(text: str) -> list[FunctionFigures]:
    processor, metadata_start = processor_in(text), text.rfind(_METADATA_START)
    kernels = dict(_kernels(text[metadata_start:])) if metadata_start >= 0 else {}
    announced = list(_announcements(text))
    limits = [*(start for start, _ in announced[1:]), len(text)] if announced else []
    found = []
    for (start, symbol), limit in zip(announced, limits, strict=True):
        if (label := text.find(f"\n{symbol}:", start, limit)) < 0:
            continue
        start = label + len(f"\n{symbol}:")
        end = max(text.find("\n.Lfunc_end", start, limit), start)
        content = unescaped(symbol[1:-1]) if symbol.startswith('"') else symbol
        figures = _figures(text, end, limit, kernels.get(content, {}))
        # The symbol may be mangled, as `.Lname` is for a private function. The comment is not.
        named = _IR_NAME.match(text, start)
        name = canonical(named[1]) if named else spell_name(content)
        occupant = _occupant(processor, figures)
        found.append(FunctionFigures(name, start, end, content in kernels, _resources(figures), occupant))
    return found


def first_place(text: str, function: FunctionFigures) -> Frame | None:
    """It is that of the definition if it has no column. A function with no prologue may lack that one."""
    location = LOCATION.search(text, function.start, function.end)
    files = FILE.finditer(text, 0, location.start()) if location else ()
    for file in files:
        if location and file[1] == location[1]:
            return file_of(file)._replace(line=int(location[2]), column=int(location[3] or 0))
    return None


def file_of(directive: re.Match[str]) -> Frame:
    """For a match of `FILE`: a frame with no line."""
    _, first, second, checksum = directive.groups()
    directory, name = ("", first) if second is None else (first, second)
    return Frame(unescaped(directory), unescaped(name), 0, 0, checksum=checksum or "")


def unescaped(text: str) -> str:
    """The assembler writes each byte outside ASCII as three octal digits."""

    def byte(escape: re.Match[bytes]) -> bytes:
        return bytes([int(escape[1], 8)]) if len(escape[1]) == 3 else escape[1].replace(b"n", b"\n")

    return _ESCAPE.sub(byte, text.encode("utf-8", "replace")).decode("utf-8", "surrogateescape")


def _announcements(text: str) -> Iterator[tuple[int, str]]:
    """Where each function's `.type` directive ends, and its symbol."""
    position = 0
    while (found := text.find("@function", position)) >= 0:
        line_start = max(text.rfind("\n", position, found), position)
        position = found + len("@function")
        if directive := _TYPE.search(text, line_start, position):
            yield position, directive[1]


def _figures(text: str, start: int, limit: int, metadata: dict[str, str]) -> dict[str, int]:
    figures = {
        name: int(metadata[key])
        for key, name in _METADATA_FIGURES.items()
        if re.fullmatch(NUMBER, metadata.get(key, ""))
    }
    if (heading := text.find(" info:", start, limit)) >= 0:
        stated = _FIGURE.findall(text, heading, min(heading + _FIGURES_LENGTH, limit))
        figures.update((name, int(value)) for name, value in reversed(stated))
    return figures


def _resources(figures: dict[str, int]) -> Resources:
    figure = figures.get
    return Resources(
        figure("TotalNumVgprs", figure("NumVgprs")),
        figure("TotalNumSgprs", figure("NumSgprs")),
        figure("SpilledVgprs"),
        figure("SpilledSgprs"),
        figure("ScratchSize"),
        figure("LDSByteSize"),
        figure("Occupancy"),
    )


def _occupant(processor: Processor | None, figures: dict[str, int]) -> Occupant | None:
    if processor is None or figures.get("WaveSize") not in (32, 64):
        return None
    return Occupant(processor, figures["WaveSize"], figures.get("MaxLanes"), figures.get("WgpMode") == 0)


def _kernels(metadata: str) -> Iterator[tuple[str, dict[str, str]]]:
    """The entries of `amdhsa.kernels`. LLVM always indents them alike, so their keys need no YAML parser."""
    entries: list[dict[str, str]] = []
    for opens, key, value in _KERNEL_KEY.findall(metadata):
        if opens == "-" or not entries:
            entries.append({})
        entries[-1][key] = value.strip()
    return ((_yaml_string(each.get("name", "")), each) for each in entries)


def _yaml_string(text: str) -> str:
    text = text.removeprefix("!str ")
    if text.startswith("'"):
        return text[1:-1].replace("''", "'")
    return unescaped(text[1:-1]) if text.startswith('"') else text
