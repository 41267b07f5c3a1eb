"""HIP kernels that come as close to each hazard and miscompile as valid code can.

A function whose name starts with `wrong_` has the fault, and gets exactly one warning. No other gets any.
"""

import re
import subprocess
from pathlib import Path

import pytest

from tests.support import needs
from tests.support.engine import findings
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import Severity

FOLDER = Path(__file__).with_name("near_misses")
NAMES = ["attributes", "barrier_idioms", "barriers", "locks", "scalars"]
STRUCTURING = (
    "lower-switch,amdgpu-unify-divergent-exit-nodes,unify-loop-exits,structurizecfg,si-annotate-control-flow"
)
WARNINGS = [
    name
    for name, rule in all_rules().items()
    if rule.severity is not Severity.INFO and name != "already-structurized"
]


def compiled(name, *flags):
    device = ["-x", "hip", "--cuda-device-only", "-nogpulib", "-nogpuinc"]
    command = [needs.program("clang-22"), *device, *flags, "-S", "-emit-llvm", "-o-", FOLDER / f"{name}.hip"]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def assert_only_the_wrong_ones_warn(text):
    wrong = re.findall(r"^define .*@(\w*wrong_\w+)\(", text, re.MULTILINE)
    assert [each.function for each in findings(text, WARNINGS)] == wrong


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "flags",
    [
        "-O0 --offload-arch=gfx942",
        "-O2 --offload-arch=gfx942",
        "-O2 --offload-arch=gfx1100 -DIDS_FROM_LIBRARY",
    ],
)
def test_as_clang_emits_them(name, flags):
    assert_only_the_wrong_ones_warn(compiled(name, *flags.split()))


@pytest.mark.parametrize("name", ["barriers", "locks"])
def test_after_llc_has_structured_the_control_flow(name, llvm):
    text = llvm.opt(compiled(name, "-O2", "--offload-arch=gfx942"), STRUCTURING, "gfx942").stdout
    assert "@llvm.amdgcn.loop" in text
    assert_only_the_wrong_ones_warn(text)
