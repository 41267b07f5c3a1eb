"""Which kernels the engine runs, and when it runs them again."""

from tests.support.engine import analyzer_of, findings
from tests.support.samples import EXAMPLES, line_of
from wavelens.engine import kernel_runs
from wavelens.engine.fixing import fix_all
from wavelens.engine.reporting import reported
from wavelens.engine.steps import finish
from wavelens.text.span import Edit, Span

RACE = (EXAMPLES / "race.ll").read_text(encoding="utf-8")
WITH_A_CALL = RACE.replace("  %mirror =", "  call void @pause()\n  %mirror =") + (
    "define internal void @pause() convergent {\n  ret void\n}\ndefine void @bystander() {\n  ret void\n}\n"
)
BARRIER = """\
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
"""


def insert(analyzer, text, below):
    line = line_of(analyzer.document.buffer.text, below)
    analyzer.apply(Edit(Span(line, 0, line, 0), text))


def rules_of(results):
    return [each.rule.name for each in results]


def coverage_of(analyzer):
    finish(analyzer.run_kernels())
    return list(map(str, finish(reported(analyzer)).coverage.runs))


def test_an_edit_to_a_callee_outdates_the_run_and_one_elsewhere_does_not():
    analyzer = analyzer_of(WITH_A_CALL)
    assert rules_of(analyzer.results()) == ["lds-race"]
    insert(analyzer, "  %unused = add i32 1, 2\n", below="@bystander")
    finish(analyzer.work())
    assert (analyzer.runs.backlog(), rules_of(analyzer.results_so_far())) == ([], ["lds-race"])
    insert(analyzer, BARRIER, below="void @pause() convergent")
    assert analyzer.results() == findings(analyzer.document.buffer.text) == []


def test_a_comment_silences_a_race():
    assert not findings(
        RACE.replace("%mirror.slot\n  %sum", "%mirror.slot ; wavelens: ignore=lds-race\n  %sum")
    )


def test_the_dumps_of_a_kernel_are_not_run_and_the_summary_says_so_once():
    analyzer = analyzer_of(f"*** IR Dump At Start ***\n{RACE}*** IR Dump After X on [module] ***\n{RACE}")
    assert coverage_of(analyzer) == ["not run (it is in a pass's dump)"]


def test_without_numpy_the_summary_says_why_nothing_ran(monkeypatch):
    monkeypatch.setattr(kernel_runs, "find_spec", lambda name: None)
    assert coverage_of(analyzer_of(RACE)) == ["not run (NumPy is not installed)"]


def test_only_an_unsafe_fix_all_runs_kernels_and_it_leaves_no_race():
    twice = RACE.replace("  ret void", "  store float %mean, ptr addrspace(3) %own.slot\n  ret void")
    analyzer = analyzer_of(twice)
    assert (fix_all(analyzer).text, len(analyzer.runs.backlog())) == (twice, 1)
    fixed = fix_all(analyzer, unsafe=True)
    assert (fixed.text.count("call void @llvm.amdgcn.s.barrier"), findings(fixed.text)) == (2, [])
