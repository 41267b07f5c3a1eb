"""A warning that llc cannot compile a call is given exactly where it cannot."""

import re

import pytest

from scripts.rejections.__main__ import claims_failure
from tests.support.engine import analyzer_of, findings, fixed
from tests.support.paragraphs import FIXTURES, llc

CANNOT_COMPILE = ["unavailable-intrinsic", "unavailable-dpp-control", "narrow-ballot"]


def compiles(llvm, text, cpu, *flags):
    return not llc(llvm, text, cpu, *flags).returncode


@pytest.mark.parametrize("rule", CANNOT_COMPILE)
def test_fixtures_fail_in_llc_exactly_where_marked(rule, llvm):
    for function in re.findall(r"(?ms)^define .*?^}\n", (FIXTURES / f"target/{rule}.ll").read_text("utf-8")):
        if cpu := re.search(r'"target-cpu"="(\w+)"', function):
            assert compiles(llvm, function, cpu[1]) == ("^" not in function), function


def test_the_widened_ballot_compiles(llvm):
    text = "define i32 @f(i1 %c) {\n  %m = call i32 @llvm.amdgcn.ballot.i32(i1 %c)\n  ret i32 %m\n}\n"
    assert compiles(llvm, fixed(text, "narrow-ballot", mcpu="gfx942"), "gfx942")


@pytest.mark.parametrize(
    "features", ["+xnack", "-dot7-insts", "+gfx9-insts,+sad-insts", "+dot7-insts", "+gfx9-insts,+dot7-insts"]
)
def test_a_run_line_may_add_features(features, llvm):
    text = f"""; RUN: llc -mtriple=amdgcn -mcpu=gfx900 -mattr={features} < %s
define i32 @f(i32 %x) {{
  %y = call i32 @llvm.amdgcn.udot4(i32 %x, i32 %x, i32 0, i1 false)
  ret i32 %y
}}
"""
    assert bool(findings(text, CANNOT_COMPILE)) != compiles(llvm, text, "gfx900", f"-mattr={features}")


@pytest.mark.parametrize("cpu", [None, "gfx900", "gfx942", "gfx1100"])
def test_no_warning_on_a_file_that_llc_compiles(cpu, llvm, corpus):
    """With no `cpu`, each file is for the GPU that it names."""
    paths = [path for path in corpus.accepted() if "llvm.amdgcn" in path.name]
    warned = 0
    for path in paths[:: 12 if cpu else 1]:
        # A test that expects llc to fail would get no warning.
        text = re.sub("RUN: not (--crash )?", "RUN: ", corpus.read(path))
        analyzer = analyzer_of(text, CANNOT_COMPILE, mcpu=cpu)
        if results := [*filter(claims_failure, analyzer.results())]:
            warned += 1
            facts = analyzer.facts_at(results[0].span.line)
            tested = analyzer._tested_targets(results[0].segment, facts.function)
            named = (each.target for each in tested if set(each.run_lines) & set(results[0].run_lines))
            target = next(named, facts.target)
            flags = f"-mattr={target.features},+wavefrontsize{target.wave_size}".replace("=,", "=")
            assert not compiles(llvm, text, target.processor, flags), (path, results[0].message)
    assert warned
