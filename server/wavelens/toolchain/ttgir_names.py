"""Reads the author's names, and what Triton knew of each argument, from the text of a `.ttgir`."""

import re

from wavelens.amdgpu.front_end import KernelSource, Parameter

_KERNEL = re.compile(r"^\s*tt\.func public @([\w$.]+)\((.*)$", re.MULTILINE)
_PARAMETER_START = re.compile(r"%[\w$.]+: ")
_NAME = re.compile(r'loc\("(\w+)"\(')
_MULTIPLE = re.compile(r"tt\.divisibility = (\d{1,9})\b")
_PLACE = re.compile(r'^(#loc\d*) = loc\("([^"\n]*)":(\d{1,9}):(\d{1,9})\)$', re.MULTILINE)
_NAMED_PLACE = re.compile(r'^#loc\d* = loc\("(\w+)"\((#loc\d*)\)\)$', re.MULTILINE)
_KERNEL_PLACE = "#loc"


def kernel_source_in(ttgir: str) -> KernelSource | None:
    """None if it has no kernel. Older versions of Triton record no names."""
    ttgir = ttgir.replace("\r\n", "\n")
    kernel = _KERNEL.search(ttgir)
    if kernel is None:
        return None
    parameters = tuple(map(_parameter, _PARAMETER_START.split(kernel[2])[1:]))
    return KernelSource(kernel[1], parameters, _variables(ttgir))


def _parameter(text: str) -> Parameter:
    name, multiple = _NAME.search(text), _MULTIPLE.search(text)
    return Parameter(name[1] if name else None, int(multiple[1]) if multiple else 1)


def _variables(ttgir: str) -> dict[tuple[int, int], str]:
    """`#loc1 = loc("k.py":44:14)` and `#loc2 = loc("offset"(#loc1))` give `{(44, 14): "offset"}`."""
    found = _PLACE.findall(ttgir)
    kernel_file = next((file for alias, file, _, _ in found if alias == _KERNEL_PLACE), None)
    places = {
        alias: (int(line), int(column))
        for alias, file, line, column in found
        if file == kernel_file and alias != _KERNEL_PLACE
    }
    return {places[alias]: name for name, alias in _NAMED_PLACE.findall(ttgir) if alias in places}
