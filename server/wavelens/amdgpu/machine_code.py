"""A compiled function as plain data: its instructions, and the resources that it takes."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from wavelens.ir.debug_info import Frames
from wavelens.text.span import Span

_WIDEST_TUPLE = 32
_REGISTER = re.compile(r"\b([sva])(?:([0-9]{1,4})\b|\[([0-9]{1,4}):([0-9]{1,4})\])|\b(exec|vcc)")
_LONGEST_WATERFALL = 200
_WATERFALL_PARTS = tuple(
    re.compile(pattern, re.MULTILINE)
    for pattern in (r"^v_readfirstlane", r"^v_cmpx?_eq", r"^s_xor_b\d+ exec|^s_and(n2|_not1)_wrexec")
)


class Resources(NamedTuple):
    """None means that the compiler did not state it, as for a kernel that makes an indirect call."""

    vgprs: int | None = None
    """Accumulation registers included."""
    sgprs: int | None = None
    spilled_vgprs: int | None = None
    spilled_sgprs: int | None = None
    scratch_bytes: int | None = None
    """For each lane."""
    lds_bytes: int | None = None
    """For each work-group, with what is allocated at launch where that is known."""
    occupancy: int | None = None
    """Waves on each SIMD, as the compiler states it. The compiler does not know of launch-time LDS."""
    occupancy_at_launch: int | None = None
    """The same, once launch-time LDS is counted. None unless the launch is known."""

    @property
    def waves(self) -> int | None:
        """The occupancy, with all that is known counted."""
        return self.occupancy if self.occupancy_at_launch is None else self.occupancy_at_launch


class MachineInstruction(NamedTuple):
    text: str
    labels: tuple[str, ...] = ()
    """Those that stand just above it."""
    frames: Frames = ()
    """Where it comes from in the source."""
    lines: tuple[int, ...] = ()
    """The lines of IR that it may come from, counted from 0."""
    spilled_bytes: int = 0
    reloaded_bytes: int = 0
    loop: str = ""
    """The label of the header of the nearest loop around it."""


@dataclass(frozen=True)
class MachineFunction:
    name: str
    """As in the IR, without the `@`."""
    instructions: tuple[MachineInstruction, ...]
    resources: Resources
    header: Span | None = None
    """Of its `define`. None if the IR has no such function."""
    innermost_headers: frozenset[str] = frozenset()
    """Of the loops that hold no other loop."""

    @cached_property
    def by_line(self) -> dict[int, list[int]]:
        """For each line of IR, the indices of the instructions that may come from it."""
        groups: dict[tuple[int, ...], list[int]] = defaultdict(list)
        for index, instruction in enumerate(self.instructions):
            groups[instruction.lines].append(index)
        # Thousands of lines can be in the very same groups, and those then share one list.
        memberships: dict[int, list[int]] = defaultdict(list)
        for number, lines in enumerate(groups):
            for line in lines:
                memberships[line].append(number)
        members = list(groups.values())
        merged = cache(lambda numbers: sorted(index for number in numbers for index in members[number]))
        return {line: merged(tuple(numbers)) for line, numbers in memberships.items()}

    @cached_property
    def waterfall_loops(self) -> int:
        """Loops that read one lane's value, run the lanes that share it, and then switch those lanes off."""
        count, places = 0, {}
        for index, instruction in enumerate(self.instructions):
            places.update(dict.fromkeys(instruction.labels, index))
            opcode, _, label = instruction.text.partition(" ")
            if (
                opcode == "s_cbranch_execnz"
                and label in places
                and index - places[label] < _LONGEST_WATERFALL
            ):
                loop = self.instructions[places[label] : index]
                body = "\n".join(each.text for each in loop)
                is_innermost = "s_cbranch_execnz" not in body
                if is_innermost and all(part.search(body) for part in _WATERFALL_PARTS):
                    count += 1
        return count


def registers_in(text: str) -> list[str]:
    """`v[2:3], exec_lo` gives v2, v3 and exec."""
    found = []
    for bank, single, first, last, special in _REGISTER.findall(text):
        numbers = () if special else range(int(single or first), int(single or last) + 1)[:_WIDEST_TUPLE]
        found += [f"{bank}{number}" for number in numbers] or [special]
    return found
