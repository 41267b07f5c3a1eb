"""Generated inputs of kinds that once took far too long."""

import random
from pathlib import Path

import growth
from processes import WAVELENS, Cost, median_cost

DUMPED_MODULES = 60
CONSTANT_MEGABYTES = 50


def diff_and_fix(folder: Path, runs: int) -> tuple[Cost, Cost]:
    """On a dump in which the same module, with its fixes, is printed after pass upon pass."""
    module = f"; ModuleID = 'dump'\ntarget triple = \"amdgcn-amd-amdhsa\"\n{growth.fixes(200)}"
    path = folder / "dump.ll"
    text = "".join(f"; *** IR Dump After Pass{n} on [module] ***\n{module}" for n in range(DUMPED_MODULES))
    diff, fix = (
        median_cost([WAVELENS, "check", flag, path], runs, lambda: path.write_text(text))
        for flag in ("--diff", "--fix")
    )
    return diff, fix


def embedded_binary(folder: Path, runs: int) -> tuple[Cost, float]:
    """The cost of checking one string constant that is all escapes, and the file's size in MiB."""
    length = CONSTANT_MEGABYTES * 10**6 // 3
    escapes = random.Random(0).randbytes(length).hex("\\").upper()
    path = folder / "binary.ll"
    path.write_text(f'@binary = constant [{length} x i8] c"\\{escapes}"\n')
    return median_cost([WAVELENS, "check", "--no-cache", path], runs), path.stat().st_size / 2**20
