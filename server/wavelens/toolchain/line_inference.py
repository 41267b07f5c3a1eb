"""Gives a line to machine instructions that llc leaves without one.

llc drops the line of what it hoists, merges or adds for control flow. Registers still show what such an
instruction is for:

    s_and_saveexec_b64 s[0:1], vcc     ; line 7
    ds_read2_b32 v[2:3], v1 offset1:1  ; no line: takes 12, of the first reader of its result
    v_add_f32_e32 v0, v2, v3           ; line 12
    s_or_b64 exec, exec, s[0:1]        ; no line: takes 7, of the branch whose mask it restores
"""

import re
from collections.abc import Sequence

from wavelens.amdgpu.machine_code import MachineInstruction, registers_in
from wavelens.engine.steps import Steps

_INSTRUCTIONS_PER_STEP = 1000
_WRITES_NOTHING = re.compile(r"s_(?:c?branch|cmp|bitcmp)|\w+_(?:store|write)(?:2\w*|_\w+)?$")
_WAITS = ("s_wait", "s_nop", "s_delay_alu", "s_clause")


def fill_in_lines(instructions: Sequence[MachineInstruction], lines: list[int | None]) -> Steps[None]:
    """Changes the entries of `lines` that are None, where it can."""
    if None not in lines:
        return
    effects = []
    for count, instruction in enumerate(instructions, 1):
        effects.append(_effects(instruction.text))
        if count % _INSTRUCTIONS_PER_STEP == 0:
            yield
    readers: dict[str, int | None] = {}
    for index in reversed(range(len(lines))):
        written, read = effects[index]
        served = [readers.pop(register, None) for register in written if register != "exec"]
        if lines[index] is None:
            is_wait = instructions[index].text.startswith(_WAITS)
            lines[index] = _first(lines[index + 1 : index + 2] if is_wait else served)
        if lines[index] is not None:
            readers.update(dict.fromkeys(read, lines[index]))
    yield
    writers: dict[str, int | None] = {}
    for index, (written, read) in enumerate(effects):
        if lines[index] is None and "exec" in (*written, *read):
            masks = [register for register in read if register != "exec"] or ["exec"]
            lines[index] = _first([writers.get(register) for register in masks])
        writers.update(dict.fromkeys(written, lines[index]))


def _effects(text: str) -> tuple[list[str], list[str]]:
    """The registers that it writes, and those that it reads."""
    opcode, _, operands = text.partition(" ")
    if opcode.startswith("s_cbranch"):
        return [], [each for each in ("exec", "vcc") if each in opcode]
    first, _, rest = ("", "", operands) if _WRITES_NOTHING.match(opcode) else operands.partition(",")
    return registers_in(first) + ["exec"] * ("saveexec" in opcode), registers_in(rest)


def _first(lines: list[int | None]) -> int | None:
    return next((line for line in lines if line is not None), None)
