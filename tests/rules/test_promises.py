"""Holds every rule to the same promises, on its page's example and on its fixtures.

A fixture is `fixtures/FAMILY/RULE.ll`, or `RULE.ANYTHING.ll` for a further one. Under each line where the
rule must fire stands a comment, `; ^^^ rule-name` or `; ^^^ rule-name: part of the message or fix title`,
whose first caret is in the finding's first column. The rule must fire nowhere else. A fixture that
LLVM 22 cannot read, on purpose, says `; not valid in LLVM 22`.
"""

import re
from pathlib import Path

import pytest

from tests.support import disguises
from tests.support.engine import RUN_RULES, findings, fixed, fixed_one_by_one
from tests.support.ir import syntax_errors
from wavelens.rules.page import page_of
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import Severity

FIXTURES = sorted((Path(__file__).parent / "fixtures").rglob("*.ll"))
# The rules on compiled code need llc, and tests/toolchain runs their pages.
# Only a launch of the user's shows a wrapped index, and tests/execution runs that page.
RULES = [rule for rule in all_rules().values() if rule.family != "compiled" and rule.name != "wrapped-index"]
MARK = re.compile(r"\s*;\s*(\^+) ([\w-]+)(?:: (.*))?")
BYSTANDER = "\ndefine\ti32   @bystander( i32 %x ) {  ; é\n\t%1 =  add   i32 %x ,0\n ret i32 %x }\n"


def rule_of(fixture):
    return fixture.name.split(".")[0]


def is_for_llvm_22(text):
    return "; not valid in LLVM 22" not in text and not re.search(r"llvm-version=(?!22)", text)


def mends_code(rule):
    """The fixes of FileCheck's directives change comments, and tests/rules/filecheck runs them."""
    return page_of(rule).after and rule.family != "filecheck"


def fixable_samples():
    for rule in RULES:
        if mends_code(rule):
            yield pytest.param(rule.name, page_of(rule).before, id=f"{rule.name}-page")
    for fixture in FIXTURES:
        rule = all_rules().get(rule_of(fixture))
        if rule and mends_code(rule):
            yield pytest.param(rule.name, fixture.read_text(encoding="utf-8"), id=fixture.stem)


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_page_is_complete_and_its_example_runs(rule):
    page = page_of(rule)
    assert all((page.summary, page.explanation, page.gpus, page.exceptions, page.before))
    found = findings(page.before, rule.name)
    assert {result.rule.name for result in found} == {rule.name}
    assert fixed(page.before, rule.name) == (page.after or page.before)


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_rule_has_a_fixture(rule):
    assert any(rule_of(fixture) == rule.name for fixture in FIXTURES)


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_rule_fires_exactly_where_marked(fixture):
    text = fixture.read_text(encoding="utf-8")
    expected, code_line = [], 0
    for number, line in enumerate(text.split("\n")):
        if mark := MARK.fullmatch(line):
            # The `;` itself fills column 0, so a caret right after it stands for that column.
            expected.append((code_line, 0 if mark.start(1) == 1 else mark.start(1), mark[2], mark[3] or ""))
        else:
            code_line = number
    found = findings(text, rule_of(fixture))
    assert [(*result.span[:2], result.rule.name) for result in found] == [each[:3] for each in expected]
    for result, (*_, words) in zip(found, expected, strict=True):
        assert words in f"{result.message} / {result.fix.title if result.fix else 'no fix'}"


@pytest.mark.parametrize("family", sorted({fixture.parent.name for fixture in FIXTURES}))
def test_a_rule_that_is_skipped_would_have_found_nothing(family, monkeypatch):
    texts = [each.read_text(encoding="utf-8") for each in FIXTURES if each.parent.name == family]

    def everything():
        found = (findings(text, "all", ignore=RUN_RULES) for text in texts)
        return [[(each.rule.name, each.span, each.message) for each in results] for results in found]

    with_skipping = everything()
    monkeypatch.setattr("wavelens.engine.runner.traits_of", lambda _: None)
    monkeypatch.setattr("wavelens.engine.runner.traits_of_segment", lambda *_: None)
    assert everything() == with_skipping


@pytest.mark.parametrize(("rule", "text"), list(fixable_samples()))
class TestFixes:
    def test_settle(self, rule, text):
        after = fixed(text, rule)
        assert not syntax_errors(after)
        assert not [result for result in findings(after, rule) if result.fix]

    def test_keep_the_text_around_them(self, rule, text):
        commented = disguises.with_comments(text) + BYSTANDER
        after = fixed(commented, rule)
        assert re.findall(r";.*", after) == re.findall(r";.*", commented)
        assert after.endswith(BYSTANDER)

    def test_keep_crlf(self, rule, text):
        text = disguises.with_declarations(text)
        assert fixed(text.replace("\n", "\r\n"), rule) == fixed(text, rule).replace("\n", "\r\n")

    def test_are_valid_each_alone(self, rule, text, llvm):
        results = fixed_one_by_one(text, rule)
        assert not any(map(syntax_errors, results))
        if is_for_llvm_22(text):
            for after in results:
                assert llvm.complaint(after) is None, after

    @pytest.mark.parametrize(
        "disguise",
        [
            "with_declarations",
            "numbered",
            "implicitly_numbered",
            "with_debug_info",
            "with_debug_calls",
            "tokens",
        ],
    )
    def test_are_valid_in_disguise(self, rule, text, disguise, llvm):
        if (rule, disguise) == ("undeclared-intrinsic", "with_declarations"):
            pytest.skip("a declaration makes it another rule's finding")
        tokens = disguise == "tokens"
        before = (
            disguises.with_convergence_tokens(text, llvm) if tokens else getattr(disguises, disguise)(text)
        )
        found = findings(before, rule)
        assert [result.rule.name for result in found] == [result.rule.name for result in findings(text, rule)]
        after = fixed(before, rule)
        assert (after != before) == any(result.fix for result in found)
        assert not syntax_errors(after)
        if is_for_llvm_22(text):
            assert all_rules()[rule].severity is Severity.ERROR or llvm.complaint(before) is None, before
            # Broken debug info is only a warning to LLVM, so any output counts.
            assert llvm.verified(after).stderr == "", after
        if disguise == "with_declarations":
            assert disguises.with_declarations(after) == after
