"""What `range` attributes and `!range` metadata promise of a value."""

import re

from wavelens.ir.attributes import Attributes
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Argument, Call, Instruction, Local
from wavelens.syntax.types import IntType

Interval = tuple[int, int]
"""From the first unsigned number up to, but not including, the second. It may wrap around."""

_RANGE = re.compile(r"i([0-9]{1,4})\s+(-?[0-9]{1,1300})\s*,\s*(-?[0-9]{1,1300})")


def promised_ranges(value: Local) -> tuple[tuple[Interval, ...], ...]:
    """One entry for each promise. The value lies in one of that entry's intervals, or else is poison."""
    if not isinstance(value.type, IntType):
        return ()
    bits = value.type.bits
    promises: list[tuple[Interval, ...]] = []
    for attributes in _attributes_of(value):
        if (found := _RANGE.fullmatch(attributes.words.get("range", ""))) and int(found[1]) == bits:
            promises.append(((int(found[2]) % (1 << bits), int(found[3]) % (1 << bits)),))
    if isinstance(value, Instruction) and (value.opcode == "load" or isinstance(value, Call)):
        elements = value.metadata("range") or []
        bounds = [
            each.value for each in elements if isinstance(each, IntConstant) and each.type is value.type
        ]
        if bounds and len(bounds) == len(elements) and len(bounds) % 2 == 0:
            promises.append(tuple(zip(bounds[::2], bounds[1::2], strict=True)))
    return tuple(promises)


def _attributes_of(value: Local) -> list[Attributes]:
    if isinstance(value, Argument):
        return [value.attributes]
    if not isinstance(value, Call):
        return []
    callee = value.prototype
    return [value.return_attributes, callee.return_attributes] if callee else [value.return_attributes]
