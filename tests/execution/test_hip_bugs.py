"""Kernels as clang emits them: correct ones that look wrong, and ones with one bug each."""

import re
from pathlib import Path

import pytest

from tests.support import needs
from tests.support.engine import RUN_RULES, findings

KERNELS = Path(__file__).with_name("kernels")
BUILDS = [("gfx942", "-O2"), ("gfx1100", "-O0")]


def found_in(name, gpu, level, llvm):
    needs.program("clang-22")
    flags = ["-xhip", "--offload-device-only", f"--offload-arch={gpu}", "-nogpulib", "-nogpuinc", level]
    compiled = llvm.run("clang", *flags, "-gline-tables-only", "-S", "-emit-llvm", "-o", "-", KERNELS / name)
    assert compiled.returncode == 0, compiled.stderr
    return findings(compiled.stdout, RUN_RULES)


@pytest.mark.parametrize(("gpu", "level"), BUILDS)
def test_correct_kernels_get_no_finding(gpu, level, llvm):
    assert [(each.function, each.message) for each in found_in("correct.hip", gpu, level, llvm)] == []


@pytest.mark.parametrize(("gpu", "level"), BUILDS)
def test_each_bug_gets_one_finding_with_its_source_line(gpu, level, llvm):
    planted = re.findall(
        r"// ([a-z-]+)\nKERNEL (?:\w+\(.*?\) )?(\w+)\(", (KERNELS / "faulty.hip").read_text()
    )
    found = found_in("faulty.hip", gpu, level, llvm)
    assert [(each.rule.name, each.function) for each in found] == planted
    assert all(re.search(r"faulty\.hip:[0-9]+", each.message) for each in found)
