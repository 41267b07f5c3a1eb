"""FileCheck itself is the judge of the warnings on its directives."""

from collections import Counter
from pathlib import Path
from random import Random

import pytest

from scripts.check_slips import outcomes, warnings_on
from tests.support.engine import analyzer_of, findings
from tests.support.filecheck import passes
from wavelens.rules.page import page_of
from wavelens.rules.registry import all_rules
from wavelens.text.span import Edit, Span

RULES = [name for name, rule in all_rules().items() if rule.family == "filecheck"]
SILENT_SLIPS = ("misspelt-check", "check-without-colon", "unknown-check-prefix")
FIXTURES = sorted((Path(__file__).parent.parent / "fixtures/filecheck").glob("*.ll"))


@pytest.mark.parametrize("rule", RULES)
def test_each_page_says_what_filecheck_does(rule, tmp_path):
    page = page_of(all_rules()[rule])
    if rule in SILENT_SLIPS:
        wrong_output = "define i32 @zero() {\n  ret i32 1\n}\n"
        assert passes(page.before, tmp_path, wrong_output)
        assert not passes(page.after, tmp_path, wrong_output)
    else:
        assert not passes(page.before, tmp_path)
    assert not page.after or passes(page.after, tmp_path)


def test_the_case_gets_its_three_findings(cases):
    found = [
        (each.rule.name, each.span.line)
        for each in cases["lit/filecheck-mistakes-silent"].analyzer().results()
    ]
    assert found == [("unused-check-prefix", 3), ("stale-check-label", 6), ("undefined-check-variable", 8)]


def test_a_variable_is_undefined_exactly_where_filecheck_fails(tmp_path):
    random, verdicts = Random(3), Counter()
    for _ in range(60):
        flags = random.choice(["", "--enable-var-scope"]) + random.choice(["", " -DX=0"])
        lines = [f"; RUN: opt -S < %s | FileCheck %s --check-prefixes=A,B --allow-unused-prefixes {flags}"]
        for number in range(4):
            name, prefix = random.choice(["X", "X", "$G"]), random.choice("AAB")
            checks = [f"; {random.choice('ABC')}-LABEL: @f{number}("] * random.randrange(2)
            checks.append(
                random.choice([f"; {prefix}: ret i32 [[{name}:0]]"] * 2 + [f"; {prefix}: ret i32 [[{name}]]"])
            )
            body = [f"define i32 @f{number}() {{", "  ret i32 0", "}"]
            place = random.randrange(2)
            lines += [*body[:place], *checks, *body[place:]]
        text = "\n".join(lines) + "\n"
        is_warned = bool(findings(text, "undefined-check-variable"))
        assert is_warned != passes(text, tmp_path, output="\n".join(x for x in lines if x[0] != ";")), text
        verdicts[is_warned] += 1
    assert min(verdicts[True], verdicts[False]) > 10


@pytest.mark.parametrize(
    "run",
    [
        "opt -S < %s",
        "opt -S < %s | FileCheck %s --check-prefix=%{prefix}",
        "opt -S < %s | FileCheck %s %{flags}",
    ],
)
def test_nothing_is_said_where_the_prefixes_are_not_known(run):
    assert not findings(f"; RUN: {run}\n; GFX9-NEXT: [[X]]\ndefine void @f() {{\n  ret void\n}}\n", RULES)


def test_edits_give_what_a_fresh_run_gives():
    def summary(analyzer):
        return [(each.rule.name, each.span, each.message) for each in analyzer.results()]

    random = Random(5)
    texts = [path.read_text() for path in FIXTURES]
    pool = [line for text in texts for line in text.splitlines(keepends=True) if "^^^" not in line]
    for text in texts:
        analyzer = analyzer_of(text, RULES)
        for _ in range(25):
            analyzer.results()
            line = random.randrange(2, len(analyzer.document.buffer.lines) - 1)
            new = "".join(random.choices(pool, k=random.randrange(3)))
            analyzer.apply(Edit(Span(line, 0, line + random.randrange(2), 0), new))
            assert summary(analyzer) == summary(analyzer_of(analyzer.document.buffer.text, RULES))


def test_a_keystroke_in_a_directive_outdates_only_its_function():
    function = "define void @f{0}() {{\n; CHECK-LABEL: @f{0}(\n; CHECK: [[X:.*]] [[X]]\n  ret void\n}}\n"
    analyzer = analyzer_of("; RUN: opt -S < %s | FileCheck %s\n" + "".join(map(function.format, range(20))))
    assert not analyzer.results()
    before = analyzer.functions_analysed
    analyzer.apply(Edit(Span(3, 12, 3, 12), "Y"))
    assert [each.rule.name for each in analyzer.results()] == ["undefined-check-variable"]
    assert analyzer.functions_analysed == before + 1


def test_llvms_own_tests_get_no_warning_that_they_fail(corpus):
    for path in corpus.files("llvm-21")[::12]:
        text = corpus.read(path)
        if "XFAIL" not in text and len(text) < 20_000:
            assert {each.rule.name for each in warnings_on(text)} <= {*SILENT_SLIPS}, path


def test_planted_slips_of_each_kind_are_found(corpus):
    found = Counter(kind for kind, _, is_found in outcomes(corpus.root / "llvm-21", 0, 10) if is_found)
    assert len(found) == 6
    assert min(found.values()) >= 8
