"""The remarks on HIP kernels as clang compiles them."""

import re
from pathlib import Path

import pytest

from tests.support import needs
from tests.support.engine import analyzer_of
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import Severity

HIP = Path(__file__).with_name("kernels") / "costs.hip"
RULES = [name for name, rule in all_rules().items() if rule.family in ("access", "cost")]


def compiled(llvm, level):
    needs.program("clang-22")
    flags = ["-x", "hip", "--cuda-device-only", "-nogpulib", "-nogpuinc", "-S", "-emit-llvm", "-g", "-o", "-"]
    result = llvm.run("clang", *flags, "--offload-arch=gfx942", level, HIP)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def optimised(llvm):
    text = compiled(llvm, "-O2")
    return text, analyzer_of(text, RULES).results()


def expected_remarks():
    """Each comment that starts with a rule's name is about the kernel above it."""
    kernel = None
    for line in HIP.read_text().split("\n"):
        if found := re.match(r"KERNEL (?:GROUP_OF\(\d+\) )?(\w+)|TRANSPOSE\((\w+)", line):
            kernel = found[1] or found[2]
        elif (found := re.match(r"// ([\w-]+): (.*)", line)) and found[1] in RULES:
            yield kernel, found[1], found[2]


def test_each_hip_kernel_gets_its_remarks_and_no_others(optimised):
    _, results = optimised
    expected = list(expected_remarks())
    assert [(each.function, each.rule.name) for each in results] == [each[:2] for each in expected]
    for result, (_, _, words) in zip(results, expected, strict=True):
        assert words in result.message


def test_accesses_are_called_narrow_exactly_where_llc_leaves_them_so(optimised, llvm):
    text, results = optimised
    bodies = dict(re.findall(r"(?ms)^(\w+):[^\n]*@(.*?)^\.Lfunc_end", llvm.llc(text, "gfx942").stdout))
    narrow = {each.function for each in results if each.rule.name == "narrow-accesses"}
    cured = {
        "bytes_by_int",
        "copy_that_cannot_overlap",
        "ids_from_the_library",
        "tested_once",
        "matrix_epilogue",
    }
    assert {name for name in narrow | cured if re.search(r"global_\w+_dwordx4", bodies[name])} == cured


def test_unoptimised_code_gets_only_the_remarks_on_its_lanes(llvm):
    results = analyzer_of(compiled(llvm, "-O0"), RULES).results()
    assert {each.rule.name for each in results} == {"lds-bank-conflict", "uncoalesced-access"}
    conflicts = {each.function: each.message for each in results if each.rule.name == "lds-bank-conflict"}
    assert list(conflicts) == ["transpose", "doubling_sum"]
    assert "pad each row from 128 to 132 bytes" in conflicts["transpose"]


def test_a_cost_is_never_a_warning():
    assert {all_rules()[name].severity for name in RULES} == {Severity.INFO}
