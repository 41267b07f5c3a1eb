"""wavelens against instcombine, on LLVM's own tests of the AMDGPU combines. See docs/llvm-comparison.md."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from tests.rules.instcombine.cases import cases_of
from tests.rules.instcombine.kinds import MISSES, OTHER_CALLS, OTHER_VALUES, kind_of
from tests.rules.instcombine.loading import accepted_part
from tests.rules.instcombine.summaries import changed_calls
from tests.support.ir import function_of

FOLDER = "llvm-21/Transforms/InstCombine/AMDGPU"
LEAST_SHARE_OFFERED = 0.95


@pytest.fixture(scope="module")
def files(corpus, llvm):
    return {path.name: accepted_part(corpus.read(path), llvm) for path in corpus.files(FOLDER)}


def exceptions_in(case):
    """(outcome, kind) for each way in which the case departs from LLVM. None is for no known kind."""
    if case.is_missed:
        yield "no fix", kind_of(case, changed_calls(case.original, case.combined), MISSES)
    fixed = changed_calls(case.original, case.fixed)
    if case.ends_differently:
        yield "other calls", kind_of(case, fixed, OTHER_CALLS)
    if case.gives_another_value:
        yield "other value", kind_of(case, fixed, OTHER_VALUES)


@pytest.mark.parametrize("cpu", ["gfx900", "gfx1030", "gfx1200"])
def test_wavelens_does_what_instcombine_does(cpu, files, llvm, capsys):
    cases = [case for name, (text, _) in files.items() for case in cases_of(name, text, cpu, llvm)]
    exceptions = [(case.place, each) for case in cases for each in exceptions_in(case)]
    changed = sum(case.is_changed_by_llvm for case in cases)
    offered = changed - sum(case.is_missed for case in cases)
    alike = sum(not case.ends_differently for case in cases)
    rejected = sum(count for _, count in files.values())
    with capsys.disabled():
        print(f"\n{cpu}: {len(cases)} functions, besides {rejected} that LLVM 22 rejects")
        print(f"  instcombine changes a call in {changed}")
        print(f"  a fix is offered in {offered} of those ({offered / changed:.1%})")
        print(f"  the same calls after instcombine in {alike} ({alike / len(cases):.1%})")
        for (outcome, kind), count in sorted(Counter(each for _, each in exceptions).items(), key=str):
            print(f"  {count:4} {outcome}: {kind or 'UNEXPLAINED'}")
    assert [f"{place}: {outcome}" for place, (outcome, kind) in exceptions if kind is None] == []
    assert offered >= LEAST_SHARE_OFFERED * changed


def test_every_kind_is_explained_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs" / "llvm-comparison.md").read_text(encoding="utf-8")
    assert [kind for kind in (*MISSES, *OTHER_CALLS, *OTHER_VALUES) if f"| {kind} |" not in manual] == []


def lane_read(body):
    return f"define i32 @f(i32 %x, i32 %y) {{\n  {body}\n  ret i32 %r\n}}\n"


READ = "%r = call i32 @llvm.amdgcn.readlane.i32"


def test_a_missing_rule_is_an_unexplained_miss(llvm):
    text = lane_read(f"{READ}(i32 %x, i32 65)")
    [with_rule] = cases_of("sample", text, "gfx900", llvm)
    [without] = cases_of("sample", text, "gfx900", llvm, ["uniform-lane-read"])
    assert list(exceptions_in(with_rule)) == []
    assert list(exceptions_in(without)) == [("no fix", None)]


@pytest.mark.parametrize(
    ("before", "wrong", "outcome"),
    [
        (f"{READ}(i32 %x, i32 65)", f"{READ}(i32 %x, i32 2)", "other calls"),
        (f"{READ}(i32 %x, i32 65)", f"{READ}(i32 %y, i32 1)", "other calls"),
        (f"{READ}(i32 7, i32 1)", "%r = add i32 %x, 8", "other value"),
    ],
)
def test_a_wrong_fix_is_an_unexplained_difference(before, wrong, outcome, llvm):
    [case] = cases_of("sample", lane_read(before), "gfx900", llvm)
    spoiled = function_of(lane_read(wrong))
    assert list(exceptions_in(replace(case, fixed=spoiled, fixed_and_combined=spoiled))) == [(outcome, None)]


def test_only_the_rejected_functions_are_dropped(llvm):
    good = [lane_read(f"{READ}(i32 %x, i32 {n})").replace("@f", f"@f{n}") for n in range(3)]
    bad = lane_read(f"{READ}(i32 %x)")
    assert accepted_part("".join([good[0], bad, *good[1:]]), llvm) == ("".join(good), 1)
