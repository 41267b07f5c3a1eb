"""A lit test is judged as a test."""

import pytest

from tests.support.engine import RUN_RULES, analyzer_of, findings
from tests.support.samples import WATERFALL
from wavelens.engine.reporting import reported
from wavelens.engine.steps import finish
from wavelens.ide.hints import hints_between
from wavelens.ide.hover import hover_at
from wavelens.syntax.run_lines import read_run_lines
from wavelens.text.span import Edit, Span
from wavelens.toolchain.flags import _llc_command

CLOCK = """\
define amdgpu_kernel void @stamp(ptr addrspace(1) %out) {
  %time = call i64 @llvm.amdgcn.s.memtime()
  store i64 %time, ptr addrspace(1) %out
  ret void
}
"""


def llc(gpu, prefix=""):
    return f"; RUN: {prefix}llc -mtriple=amdgcn-amd-amdhsa -mcpu={gpu} < %s | FileCheck %s\n; CHECK: stamp\n"


def warnings(text, **settings):
    return [each for each in findings(text, **settings) if each.rule.name == "unavailable-intrinsic"]


def test_a_later_run_line_is_checked_and_named(cases):
    case = cases["lit/second-run-line-gpu"]
    [found] = finish(reported(analyzer_of(case.text))).results
    assert (found.rule.name, [found.span.line]) == ("unavailable-intrinsic", case.marked_lines)
    assert found.message.endswith("(the 2nd RUN line)")
    assert ["gfx1200" in case.text.split("\n")[note.span.line] for note in found.notes] == [True]


def test_a_test_that_only_runs_opt_gets_no_warning_about_llc(cases):
    case = cases["lit/opt-only-test-llc-warning"]
    assert not case.analyzer().results()
    assert findings(case.text.replace("RUN: opt -S -passes=instcombine", "RUN: llc"), mcpu=case.mcpu)


@pytest.mark.parametrize(
    ("head", "named"),
    [
        (llc("gfx1200"), ""),
        (llc("gfx1200") + llc("gfx1100"), ""),
        (llc("gfx1200") + llc("gfx900"), "(the 1st RUN line)"),
        (llc("gfx900") + llc("gfx1100") + llc("gfx1200"), "(the 2nd and 3rd RUN lines)"),
        (llc("gfx1200", "not --crash ") + llc("gfx900") + llc("gfx1100"), "(the 3rd RUN line)"),
        ("; RUN: opt -S -mcpu=gfx1200 %s\n" + llc("gfx1100"), "(the 2nd RUN line)"),
    ],
)
def test_one_cause_is_one_finding_however_many_run_lines_it_breaks(head, named):
    [found] = warnings(head + CLOCK)
    assert found.message.endswith(named)
    assert ("RUN line" in found.message) == bool(named)


@pytest.mark.parametrize(
    "head",
    [
        llc("gfx900") + llc("gfx1200", "not "),
        llc("gfx1200", "not --crash "),
        llc("gfx1200") + "; XFAIL: *\n",
        llc("gfx900") + "; RUN: opt -mtriple=amdgcn -mcpu=gfx1200 -S %s\n",
        "; RUN: opt -O2 -mcpu=gfx1200 %s | llc -mcpu=gfx1200\n",
        "; RUN: llvm-as < %s | llvm-dis\n; wavelens: mcpu=gfx1200\n",
    ],
)
def test_nothing_is_said_of_an_llc_that_is_not_run_or_is_meant_to_fail(head):
    assert not warnings(head + CLOCK)


def test_a_chosen_gpu_sets_the_other_run_lines_aside():
    assert not warnings(llc("gfx900") + llc("gfx1200") + CLOCK, mcpu="gfx900")
    assert warnings(llc("gfx900") + CLOCK, mcpu="gfx1200")


def test_each_part_of_a_split_file_has_its_own_run_lines():
    head = "; RUN: not llc -mcpu=gfx1200 %t/bad.ll\n; RUN: llc -mcpu=gfx1200 < %t/good.ll\n"
    text = f"{head};--- bad.ll\n{CLOCK};--- good.ll\n{CLOCK}"
    [found] = warnings(text)
    assert found.span.line > text.split("\n").index(";--- good.ll")


def test_changing_a_run_lines_program_changes_the_findings():
    analyzer = analyzer_of(llc("gfx1200") + CLOCK, "unavailable-intrinsic")
    assert analyzer.results()
    analyzer.apply(Edit(Span(0, 7, 0, 10), "opt"))
    assert not analyzer.results()


def test_an_edit_to_a_run_lines_prefix_or_flags_is_seen():
    analyzer = analyzer_of(llc("gfx942") + CLOCK)
    assert not analyzer.results()
    for old, new in (("-mcpu", "-global-isel -mcpu"), ("FileCheck", "FileCheck -check-prefix=GCN")):
        analyzer.apply(analyzer.document.buffer.difference(analyzer.document.buffer.text.replace(old, new)))
        facts = analyzer.facts_at(2)
        assert _llc_command(facts.function.scope, facts.target).has("global-isel")
    assert "unused-check-prefix" in {each.rule.name for each in analyzer.results()}


def test_a_waterfall_loop_is_the_tests_subject_unless_it_is_asked_for():
    text = llc("gfx1100") + WATERFALL
    analyzer = analyzer_of(text)
    assert "waterfall-loop" not in {each.rule.name for each in analyzer.results()}
    subjects = [each for segment in analyzer.document.segments for each in analyzer.subjects_in(segment)]
    assert [each.rule.name for each in subjects] == ["waterfall-loop"]
    assert [each.rule.name for each in findings(text, "waterfall-loop")] == ["waterfall-loop"]


def test_hovers_and_hints_show_the_subject():
    analyzer = analyzer_of(llc("gfx1100") + WATERFALL)
    [subject] = [each for segment in analyzer.document.segments for each in analyzer.subjects_in(segment)]
    line, column = subject.span[:2]
    [hint] = [
        each for some in hints_between(analyzer, "a", line, line) for each in some if "fall" in each.label
    ]
    assert (hint.label, hint.column) == ("waterfall loop", subject.span.end_column)
    assert "one pass for each distinct value" in hint.tooltip
    assert hint.tooltip in hover_at(analyzer, "a", line, column).markdown


def test_run_lines_are_read_as_a_shell_would():
    lines = [
        "x",
        "; RUN: not --crash opt-22 -passes='print<uniformity>' -o - \\",
        "",
        '; RUN: 2>&1 <%s | FileCheck "a b"',
    ]
    [run_line] = read_run_lines(lines)
    opt, check = run_line.commands
    assert (opt.tool, opt.expects_crash, opt.values("passes", "o")) == (
        "opt",
        True,
        ["print<uniformity>", "-"],
    )
    assert opt.redirections == (("2>&1", None), ("<", "%s"))
    assert (check.follows, check.operands[0].text, run_line.span[::2]) == ("|", "a b", (1, 3))


def test_no_test_of_llvm_that_only_runs_opt_gets_a_warning_about_llc(corpus):
    checked = 0
    for path in sorted((corpus.root / "llvm-21/Transforms").rglob("*.ll")):
        analyzer = analyzer_of(path.read_text(errors="replace"), mcpu="gfx1100", ignore=RUN_RULES)
        if not any(each.runs("llc") for each in analyzer.lit_test.run_lines):
            checked += 1
            warned = [each.message for each in analyzer.results() if str(each.rule.severity) == "warning"]
            assert not [message for message in warned if "llc" in message], path
    assert checked > 10
