"""The slips of hand-editing get an error exactly where llvm-as refuses them."""

from pathlib import Path

import pytest

from scripts.slips import outcomes
from tests.support.engine import analyzer_of, findings, fixed
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import Severity
from wavelens.text.span import Edit, Span

ERRORS = [name for name, rule in all_rules().items() if rule.severity is Severity.ERROR]
LINES = Path(__file__).with_name("slips.txt").read_text().splitlines()
HEADER = "define void @f(ptr addrspace(1) %p, i32 %i, float %x, i1 %b, <2 x i32> %v) {"


def module_of(line):
    text = f"{HEADER}\n{line}\n  ret void\n}}" if line.startswith("  ") else line
    return 'target triple = "amdgcn-amd-amdhsa"\n' + text.replace(" // ", "\n") + "\n"


@pytest.mark.parametrize("line", [line for line in LINES if line and line[0] != "#"])
def test_one_error_exactly_where_llvm_refuses(line, llvm):
    text = module_of(line)
    verdict = llvm.run("llvm-as", "-disable-output", text=text)
    messages = [each.message for each in findings(text, ERRORS)]
    assert len(messages) == (1 if verdict.returncode else 0), verdict.stderr or messages


@pytest.mark.xfail(strict=True, reason="the kind of node that a debug field points to is not checked")
def test_a_debug_field_that_points_to_the_wrong_kind_of_node():
    file = '!0 = !DIFile(filename: "k.hip", directory: "/src")'
    assert findings(module_of(f"{file} // !1 = !DILocation(line: 1, scope: !0) // !named = !{{!1}}"), ERRORS)


def test_an_output_of_a_void_call_which_only_llc_refuses(llvm):
    text = module_of('  call void asm sideeffect "v_mov_b32 $0, 0", "=v"()')
    assert llvm.llc(text, "gfx942").returncode
    assert [each.rule.name for each in findings(text, ERRORS)] == ["asm-constraint-mismatch"]


@pytest.mark.parametrize(
    "line",
    [
        "define void @f(i32 lanewise %i) { // ret void // }",
        "  %r = add saturating i32 %i, 1",
        "  %r = call float @llvm.erfinv.f32(float %x)",
        "  %r = fadd float %x, 1.000000e-01",
        '!0 = !DIFile(filename: "k.hip", directory: "/src", revision: 3)',
    ],
)
def test_what_a_newer_llvm_may_know_is_an_error_only_with_the_version(line):
    assert not findings(module_of(line), ERRORS)
    assert not findings(module_of(line), ERRORS, llvm_version=24)
    assert len(findings(module_of(line), ERRORS, llvm_version=22)) == 1


def test_a_decimal_is_rounded_by_a_newer_llvm():
    text = module_of("  %r = fadd float %x, 0.1")
    assert not findings(text, ERRORS, llvm_version=23)
    assert not findings(text.replace("amdgcn-", "amdgpu9.42-"), ERRORS)
    assert len(findings(text, ERRORS, llvm_version=22)) == 1


def test_statements_of_one_shape_are_each_judged():
    loads = [
        f"  %r{n} = load i32, ptr addrspace(1) %p, align {align}" for n, align in enumerate((4, 3, 4, 6))
    ]
    assert [each.span.line for each in findings(module_of(" // ".join(loads)), ERRORS)] == [3, 5]


@pytest.mark.parametrize(
    ("definition", "use", "old", "new"),
    [
        (
            "%pair = type {i32, i32}",
            "getelementptr %pair, ptr addrspace(1) %p, i32 0, i32 1",
            "i32, i32",
            "i32",
        ),
        ("!0 = !{i32 0, i32 4}", "load i32, ptr addrspace(1) %p, !range !0", "i32 4", "i32 0"),
    ],
)
def test_an_edit_to_a_definition_reaches_its_uses(definition, use, old, new):
    analyzer = analyzer_of(f"{definition}\n{module_of(f'  %r = {use}')}", ERRORS)
    assert not analyzer.results()
    start = definition.index(old)
    analyzer.apply(Edit(Span(0, start, 0, start + len(old)), new))
    assert [each.rule.name for each in analyzer.results()] == ["invalid-operand"]


def test_fixes_inside_and_outside_a_function_go_in_together(llvm):
    text = module_of("  %r = fadd nsw float 0.1, 0.3 // %s = call float @llvm.fabss(float %r) #0")
    assert llvm.complaint(fixed(f"{text}attributes #0 = {{ nounwnd }}\n", ERRORS)) is None


def test_each_invalid_case_gets_its_finding(cases):
    for case in cases.folder("invalid"):
        found = [each for each in case.analyzer().results() if each.rule.severity > Severity.INFO]
        assert [each.span.line for each in found] == case.marked_lines, case.name
        assert all((each.rule.severity is Severity.ERROR) == ("an error" in case.text) for each in found)


def test_seeded_slips_in_the_corpus(corpus, llvm):
    counts = outcomes(corpus.root, seed=0, count=80, lists_misses=True)
    assert counts["false"] == 0
    assert counts["caught"] >= 0.95 * (counts["caught"] + counts["missed"]) > 40


def test_each_wrong_call_of_a_long_function_is_reported():
    calls = ["call i32 @llvm.ctlz.i32(i32 %i, i1 true)", "call i32 @llvm.ctlz.i32(i32 %i, i1 %b)"] * 150
    found = findings(module_of("  " + " // ".join(calls)), ERRORS)
    assert [each.rule.name for each in found] == ["non-constant-immediate"] * 150


def test_a_tag_whose_number_is_defined_twice_gets_only_that_error():
    text = '!0 = !{!"root"}\n!1 = !{!"int", !0, i64 0}\n!0 = !{!1, !1, i64 0}\n'
    assert [each.rule.name for each in findings(text)] == ["redefined-symbol"]
