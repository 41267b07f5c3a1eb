"""Writes traits.tsv: which intrinsics are pure or convergent, and what they do to memory.

python -m scripts.catalogue.traits /usr/include/llvm-22
"""

import argparse
from pathlib import Path

from scripts.catalogue.output import write_table
from scripts.catalogue.tablegen import Record, name_of, read_records
from wavelens.amdgpu.intrinsics import PREFIX
from wavelens.amdgpu.traits import MemoryEffect


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("include", type=Path)
    records = read_records(parser.parse_args().include)
    intrinsics = (records[key] for key in records["!instanceof"]["Intrinsic"])
    rows = {
        name_of(each).removeprefix(PREFIX): _row(each)
        for each in intrinsics
        if each["TargetPrefix"] in ("", "amdgcn")
    }
    write_table("traits", __spec__.name, dict(sorted(rows.items())))


def _row(intrinsic: Record) -> str:
    properties = {each["def"] for each in intrinsic["IntrProperties"]}
    memory = _memory_effect(properties)
    returns = "IntrWillReturn" in properties or not intrinsic["DisableDefaultAttributes"]
    # A token ties calls together, so it has a meaning beyond its uses.
    has_value = any(each["def"] != "llvm_token_ty" for each in intrinsic["RetTypes"])
    is_pure = memory is MemoryEffect.NONE and returns and has_value
    return ("p" if is_pure else "") + ("c" if "IntrConvergent" in properties else "") + memory.value


def _memory_effect(properties: set[str]) -> MemoryEffect:
    has_side_effects = "IntrHasSideEffects" in properties
    if "IntrNoMem" in properties:
        return MemoryEffect.HIDDEN if has_side_effects else MemoryEffect.NONE
    if "IntrInaccessibleMemOnly" in properties:
        return MemoryEffect.HIDDEN
    return MemoryEffect.READS if "IntrReadMem" in properties and not has_side_effects else MemoryEffect.WRITES


if __name__ == "__main__":
    main()
