"""Reads the banner above a pass's dump, as opt and llc print it."""

import re
from typing import NamedTuple

_BANNER = re.compile(r"(?:[;#] )?\*\*\* (?P<text>.*?) \*\*\*(?: \(function: (?P<function>.*)\))?")
_DUMP = re.compile(r"IR Dump (?P<when>After|Before) (?P<rest>.*)")
_WITHOUT_IR = re.compile(
    r"^IR (?:Pass|Deleted) | (?:omitted because no change|filtered out|\(invalidated\))$"
)
# opt spells a pass as its class, and llc as a phrase with its flag in brackets.
_PASS_AND_UNIT = re.compile(r"(?P<name>[^\s<]+(?:<.*>)?|.*?\([-\w]+\)) on (?P<unit>.*)")
_LOOP = re.compile(r"loop .* in function (?P<function>.*)")


class Banner(NamedTuple):
    pass_name: str
    """As it is spelt. For a dump that precedes its pass, it starts with "Before"."""
    function: str | None
    """The one that the pass ran on, if the banner names one."""


def read_banner(line: str) -> Banner | None:
    """None for any other line, and for a banner that says why nothing follows it."""
    found = _BANNER.match(line)
    if found is None or _WITHOUT_IR.search(found["text"]):
        return None
    dump = _DUMP.match(found["text"])
    if dump is None:
        return Banner(found["text"].removeprefix("IR Dump "), None)
    parts = _PASS_AND_UNIT.fullmatch(dump["rest"])
    name = parts["name"] if parts else dump["rest"]
    function = _function_in(parts["unit"]) if parts else found["function"]
    return Banner(name if dump["when"] == "After" else f"Before {name}", function)


def _function_in(unit: str) -> str | None:
    if loop := _LOOP.fullmatch(unit):
        return loop["function"]
    if unit.startswith("(") and unit.endswith(")"):  # Functions that call each other.
        return None if ", " in unit else unit[1:-1]
    return None if unit == "[module]" else unit
