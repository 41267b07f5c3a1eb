"""Writes availability.tsv, by compiling a call of every intrinsic for every group of like processors.

    python -m scripts.catalogue.availability

It reads signatures.tsv, so generate that first.
"""

import re
import subprocess
import sys
from collections.abc import Sequence
from itertools import takewhile

from scripts.catalogue.output import write_table
from scripts.catalogue.probes import Probe, probes_of
from wavelens.amdgpu.intrinsics import base_names

YES, NO, UNKNOWN = "+", "-", "?"

# The members of a group have the same instructions. Only the first is probed.
GROUPS = [
    "gfx600 gfx601 gfx602",
    "gfx700 gfx701 gfx702 gfx703 gfx704 gfx705",
    "gfx803 gfx801 gfx802 gfx805 gfx810",
    "gfx900 gfx902 gfx904 gfx909 gfx90c gfx9-generic",
    "gfx906",
    "gfx908",
    "gfx90a",
    "gfx942",
    "gfx950",
    "gfx9-4-generic",
    "gfx1010 gfx10-1-generic",
    "gfx1011 gfx1012",
    "gfx1013",
    "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx10-3-generic",
    "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx11-generic",
    "gfx1200 gfx1201 gfx12-generic",
    "gfx1250 gfx1251",
]
_LARGEST_BATCH = 128
# Otherwise llc deletes a lane operation on a uniform value before it can fail to select it.
_KEEP_UNIFORM_CALLS = "-amdgpu-enable-uniform-intrinsic-combine=0"


def main() -> None:
    probes = [probe for base in base_names() for probe in probes_of(base)]
    rows = dict.fromkeys((probe.base for probe in probes), "")
    for group in GROUPS:
        print(f"probing {group}", file=sys.stderr)
        outcomes: dict[str, set[str]] = {base: set() for base in rows}
        for probe, outcome in zip(probes, compile_each(probes, group.split()[0]), strict=True):
            outcomes[probe.base].add(outcome)
        for base, seen in outcomes.items():
            rows[base] += next(verdict for verdict in (YES, UNKNOWN, NO) if verdict in seen)
    # A probe that no processor compiles says more about the probe than about the processors.
    conclusive = {base: row for base, row in rows.items() if YES in row}
    write_table("availability", __spec__.name, {"(processors)": "\t".join(GROUPS)} | conclusive)


def compile_each(probes: Sequence[Probe], cpu: str) -> list[str]:
    """Each probe's verdict. One failure ends a run of llc, so batches grow only while they compile."""
    verdicts: list[str] = []
    size = 1
    while len(verdicts) < len(probes):
        pending = probes[len(verdicts) : len(verdicts) + size]
        batch = [*takewhile(lambda probe: probe.triple == pending[0].triple, pending)]  # noqa: B023
        verdict = compile_together(batch, cpu)
        if verdict == YES or len(batch) == 1:
            verdicts += [verdict] * len(batch)
        size = min(len(batch) * 2, _LARGEST_BATCH) if verdict == YES else max(len(batch) // 4, 1)
    return verdicts


def compile_together(probes: Sequence[Probe], cpu: str) -> str:
    try:
        assembly = compile_to_assembly(
            [probe.function(f"f{n}") for n, probe in enumerate(probes)], probes[0].triple, cpu
        )
    except subprocess.TimeoutExpired:
        return UNKNOWN
    if assembly is None:
        return NO
    # llc sometimes prints an instruction that the processor lacks, which the assembler then refuses.
    code = "\n".join(line for line in assembly.splitlines() if re.match(r"\t[a-z]|\.L", line))
    return UNKNOWN if _run("llvm-mc-22", "-triple=amdgcn", f"-mcpu={cpu}", text=code) is None else YES


def compile_to_assembly(functions: Sequence[str], triple: str, cpu: str, *flags: str) -> str | None:
    """None if llc fails. It loops for ever on a few calls that it cannot lower, hence the time limit."""
    command = ["llc-22", f"-mtriple={triple}", f"-mcpu={cpu}", _KEEP_UNIFORM_CALLS, "-disable-symbolication"]
    return _run(*command, *flags, text="".join(functions), seconds=2 + len(functions) / 10)


def _run(*command: str, text: str, seconds: float | None = None) -> str | None:
    result = subprocess.run(
        command, input=text, capture_output=True, text=True, errors="replace", timeout=seconds, check=False
    )
    return None if result.returncode else result.stdout


if __name__ == "__main__":
    main()
