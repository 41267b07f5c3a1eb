"""Writes atomics.tsv: when an `atomicrmw` is one instruction, and when a compare-and-swap loop.

    python -m scripts.catalogue.atomics

It runs llc's own pass for that decision on every combination, and looks for a `cmpxchg` in the result.
"""

import re
import subprocess
from collections.abc import Iterator
from itertools import product

from scripts.catalogue.output import COLUMN_NAMES, write_table
from wavelens.amdgpu.catalogue.atomics import PROMISES, Circumstance, atomic_key
from wavelens.amdgpu.catalogue.support import COLUMNS

_INTEGER_OPERATIONS = "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat"
_FLOAT_OPERATIONS = "fadd fsub fmax fmin fmaximum fminimum"
_FLOATS = ("half", "bfloat", "float", "double", "<2 x half>", "<2 x bfloat>", "<2 x float>")
_SPACES = (0, 1, 3, 7)
Atomic = tuple[str, str, int]


def main() -> None:
    atomics = [
        *product(_INTEGER_OPERATIONS.split(), ("i8", "i16", "i32", "i64"), _SPACES),
        *product(_FLOAT_OPERATIONS.split(), _FLOATS, _SPACES),
    ]
    loops = {each: _loops(atomics, each.name) for each in {column.processor for column in COLUMNS}}
    rows = {
        atomic_key(*atomic): " ".join(f"{loops[column.processor][number]:x}" for column in COLUMNS)
        for number, atomic in enumerate(atomics)
        if any(masks[number] for masks in loops.values())
    }
    # Few rows differ, so each is written once, after all the keys that have it.
    keys = {row: ";".join(key for key in rows if rows[key] == row) for row in rows.values()}
    write_table("atomics", __spec__.name, COLUMN_NAMES | {key: row for row, key in keys.items()})


def _loops(atomics: list[Atomic], cpu: str) -> list[int]:
    """For each atomic, a mask with a bit for each combination of circumstances in which it is a loop."""
    functions = (
        function_of(f"f{number}.{circumstances.value}", atomic, circumstances)
        for number, atomic in enumerate(atomics)
        for circumstances in _combinations(atomic)
    )
    command = ["opt-22", "-S", "-disable-verify", "-passes=require<libcall-lowering-info>,atomic-expand"]
    command += ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={cpu}"]
    text = "".join(functions) + "!0 = !{}\n"
    expanded = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    masks = [0] * len(atomics)
    for number, circumstances, body in re.findall(r"(?ms)^define void @f(\d+)\.(\d+)(.*?)^}", expanded):
        masks[int(number)] |= ("cmpxchg" in body) << int(circumstances)
    return masks


def _combinations(atomic: Atomic) -> Iterator[Circumstance]:
    is_float = atomic[0] in _FLOAT_OPERATIONS.split()
    return map(
        Circumstance, range(1 << len(Circumstance) if is_float else Circumstance.IGNORES_DENORMALS.value)
    )


def function_of(name: str, atomic: Atomic, circumstances: Circumstance) -> str:
    """A function with that one atomic in it. The module must define `!0` as an empty tuple."""
    operation, type, space = atomic
    pointer = f"ptr addrspace({space}) %p"
    scope = 'syncscope("agent") ' * (Circumstance.WITHIN_DEVICE in circumstances)
    metadata = "".join(f", !{kind} !0" for each, kind in PROMISES.items() if each in circumstances)
    mode = '"denormal-fp-math-f32"="preserve-sign,preserve-sign" ' * (Circumstance.FLUSHES in circumstances)
    use = f"store {type} %r, ptr addrspace(1) null\n" * (Circumstance.UNUSED not in circumstances)
    return (
        f"define void @{name}({pointer}, {type} %v) {mode}{{\n"
        f"%r = atomicrmw {operation} {pointer}, {type} %v {scope}monotonic{metadata}\n{use}ret void\n}}\n"
    )


if __name__ == "__main__":
    main()
