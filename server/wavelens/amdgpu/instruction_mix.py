"""Counts machine instructions by the part of the GPU that they keep busy."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from wavelens.amdgpu.machine_code import MachineFunction, MachineInstruction

# The first that matches an opcode decides.
_KINDS = re.compile(
    r"(?P<matrix>v_(?:s?mfma|s?wmma))|(?P<lds>(?:ds|lds)_)"
    r"|(?P<memory>(?:t?buffer|global|flat|scratch|image|tensor|cluster)_|s_(?:buffer_)?(?:load|store|atomic))"
    r"|(?P<waits>s_(?:wait|barrier|nop|sleep))|(?P<vector>v_)"
)


class Mix(NamedTuple):
    """Each instruction is counted once, so a spill is not among the memory instructions."""

    matrix: int = 0
    vector: int = 0
    scalar: int = 0
    lds: int = 0
    memory: int = 0
    waits: int = 0
    """With barriers and no-ops."""
    spills: int = 0
    """With reloads."""

    @property
    def total(self) -> int:
        return sum(self)


def mix_of(instructions: Iterable[MachineInstruction]) -> Mix:
    return Mix(**Counter(map(_kind_of, instructions)))


def innermost_loops(code: MachineFunction) -> dict[str, list[MachineInstruction]]:
    """The instructions of each, by the label of its header."""
    loops = defaultdict(list)
    for instruction in code.instructions:
        if instruction.loop in code.innermost_headers:
            loops[instruction.loop].append(instruction)
    return loops


def is_ieee_division(instruction: MachineInstruction) -> bool:
    """A division is about ten instructions, of which this is always the last."""
    return instruction.text.startswith(("v_div_fixup_f32", "v_div_fixup_f64"))


def _kind_of(instruction: MachineInstruction) -> str:
    if instruction.spilled_bytes or instruction.reloaded_bytes:
        return "spills"
    kind = _KINDS.match(instruction.text)
    return (kind and kind.lastgroup) or "scalar"
