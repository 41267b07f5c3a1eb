"""Barriers wherever they are, values that only LLVM takes for divergent, and edits across calls."""

import random
import re

import pytest

from tests.analysis.lanes.random_kernels import random_module
from tests.support.engine import analyzer_of, findings, fixed
from wavelens.analysis.lanes import Lanes
from wavelens.text.span import Edit, Span

BARRIER = "call void @llvm.amdgcn.s.barrier()"
HELPERS = f"""define internal void @sync() {{
  %spare = add i32 1, 2
  {BARRIER}
  ret void
}}
define internal void @outer() {{
  call void @outer()
  call void @sync()
  ret void
}}
define internal void @maybe(i1 %wanted) {{
  br i1 %wanted, label %wait, label %done
wait:
  call void @sync()
  br label %done
done:
  ret void
}}
"""


def some_lanes(statement):
    return f"""define amdgpu_kernel void @k() {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %few = icmp ult i32 %id, 7
  br i1 %few, label %then, label %done
then:
  {statement}
  br label %done
done:
  ret void
}}
{HELPERS}"""


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("call void @sync()", "the barrier in `@sync`,"),
        ("call void @outer()", "the barrier in `@sync`, which `@outer` leads to"),
        ("call void @maybe(i1 true)", "the barrier in `@sync`, which `@maybe` leads to"),
        ("call void @maybe(i1 false)", None),
        ("call void @_Z7barrierj(i32 1)", "this barrier"),
        ('call void asm sideeffect "s_barrier_signal -1\\0As_barrier_wait -1", ""()', "this barrier"),
        ('call void asm sideeffect "s_barrier_signal 3", ""()', None),
        ('call void asm sideeffect "s_nop 0 ; no s_barrier here", ""()', None),
    ],
)
def test_the_call_that_only_some_lanes_make_is_blamed_once(statement, words):
    found = findings(some_lanes(statement), "divergent-barrier", mcpu="gfx942")
    assert [each.span.line for each in found] == [5] * bool(words)
    assert all(words in each.message for each in found)


def test_a_callee_is_blamed_for_a_branch_on_what_its_caller_passes():
    text = some_lanes("").replace("  br i1 %few", "  call void @maybe(i1 %few)\n  br i1 %few")
    assert [each.function for each in findings(text, "divergent-barrier", mcpu="gfx942")] == ["maybe"]


def replace_line(analyzer, line, text):
    analyzer.apply(Edit(Span(line, 0, line + 1, 0), text + "\n"))


def test_an_edit_reaches_a_caller_only_if_it_changes_what_the_caller_was_told():
    analyzer = analyzer_of(some_lanes("call void @outer()"), "divergent-barrier", mcpu="gfx942")
    lines = analyzer.document.buffer.text.split("\n")
    analyzer.results()
    before = analyzer.functions_analysed
    replace_line(analyzer, lines.index("  %spare = add i32 1, 2"), "  %other = mul i32 3, 4")
    assert "divergent-barrier" in {each.rule.name for each in analyzer.results()}
    assert analyzer.functions_analysed == before + 1
    replace_line(analyzer, lines.index(f"  {BARRIER}"), "")
    assert "divergent-barrier" not in {each.rule.name for each in analyzer.results()}


def everything_known(analyzer):
    results = [(each.rule.name, each.span, each.message) for each in analyzer.results()]
    functions = (each for segment in analyzer.document.segments for each in analyzer.facts_in(segment))
    return results, [each.get(Lanes).agreement(value) for each in functions for value in each.function.locals]


@pytest.mark.parametrize("seed", range(4))
def test_incremental_equals_fresh_under_edits_to_callees_and_callers(seed):
    rng = random.Random(seed)
    text = re.sub(
        r"(?m)^br label",
        lambda found: f"{BARRIER}\n" * (rng.random() < 0.3) + found[0],
        random_module(seed, 64)[0],
    )
    analyzer = analyzer_of(text, mcpu="gfx942")
    operations = [
        "call i32 @llvm.amdgcn.workitem.id.x()",
        "add i32 3, 4",
        "call i32 @inner(i32 1, i32 2, ptr addrspace(1) %p)",
        "oops",
    ]
    for _ in range(5):
        everything_known(analyzer)
        lines = analyzer.document.buffer.text.split("\n")
        line = rng.choice(
            [at for at, each in enumerate(lines) if re.match(r"%\w+ = (add|sub|call|xor|and) ", each)]
        )
        replace_line(analyzer, line, f"{lines[line].split()[0]} = {rng.choice(operations)}")
        assert everything_known(analyzer) == everything_known(
            analyzer_of(analyzer.document.buffer.text, mcpu="gfx942")
        )


@pytest.mark.parametrize(
    "name", ["barrier-in-asm", "hazard-through-alloca", "hazard-through-ockl-id", "helper-barrier"]
)
def test_cases_with_a_divergent_barrier(cases, name):
    case = cases[f"unseen/{name}"]
    lines = case.marked_lines or [case.text.split("\n").index("  call void @sync()")]
    assert [each.span.line for each in case.analyzer("divergent-barrier").results()] == lines


@pytest.mark.parametrize("name", ["warn-one-lane-guard", "warn-bpermute-broadcast"])
def test_cases_without_a_warning(cases, name):
    assert not [
        each for each in cases[f"unseen/{name}"].analyzer().results() if str(each.rule.severity) != "info"
    ]


def test_the_case_of_an_all_reduce(cases):
    [result] = cases["unseen/allreduce-barrier"].analyzer(["divergent-barrier", "hidden-uniform"]).results()
    assert result.rule.name == "hidden-uniform"
    assert result.fix.title.startswith("Pass %n through readfirstlane")


def test_hip_gets_the_same_barrier_warnings_with_and_without_optimisation(corpus):
    for path in corpus.files("hip-costs"):
        blamed = [each.function for each in findings(corpus.read(path), "divergent-barrier")]
        assert blamed == ["barrier_cond", "barrier_early_return"], path


def test_triton_kernels_get_no_barrier_warning(corpus):
    for path in corpus.triton() + sorted(corpus.root.glob("triton-cache/*/*.llir")):
        cpu = re.findall(r"gfx\w+", str(path))[-1]
        assert not findings(corpus.read(path), "divergent-barrier", mcpu=cpu), path


def test_one_read_takes_a_triton_loop_off_exec(corpus, llvm):
    text = corpus.read(corpus.root / "triton-cache/dynloop.gfx942/dynloop.llir")
    after = fixed(text, "hidden-uniform", mcpu="gfx942")
    assert (
        after.count("call i32 @llvm.amdgcn.readfirstlane")
        == text.count("call i32 @llvm.amdgcn.readfirstlane") + 1
    )
    mentions = [llvm.llc(each, "gfx942").stdout.count("exec") for each in (text, after)]
    assert 0 < mentions[1] <= mentions[0] - 9
