"""The comparison judges every safe fix in the rules' fixtures and pages."""

import pytest

from tests.comparing.corpus_fixes import comparisons_after_fixes
from tests.rules.test_promises import fixable_samples
from tests.support.engine import analyzer_of
from wavelens.engine.comparing import compare_fix
from wavelens.engine.steps import finish
from wavelens.ide.comparison import report
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import Severity

RUNS = 5
TEXTS = {}
for rule, text in (each.values for each in fixable_samples()):
    # An error's fix mends IR that has no meaning yet.
    if all_rules()[rule].severity is not Severity.ERROR:
        TEXTS.setdefault(rule, []).append(text)

# What these rules' samples hold cannot run: assembly, hardware registers, and another GPU's intrinsics.
NEVER_RUN = {"divergent-asm-operand", "divergent-scalar-operand", "foreign-intrinsic"}


@pytest.mark.parametrize("rule", TEXTS)
def test_no_safe_fix_changes_a_result(rule):
    comparisons = []
    for text in TEXTS[rule]:
        analyzer = analyzer_of(text, rule)
        for result in analyzer.results():
            if result.fix and result.fix.is_safe and result.function:
                comparisons += finish(compare_fix(analyzer, result, RUNS))
    assert report([each for each in comparisons if each.counterexample]) == ""
    if comparisons and rule not in NEVER_RUN:
        assert any(each.could_run for each in comparisons), report(comparisons)


def test_safe_fixes_change_no_result_of_a_real_kernel(corpus):
    """`tests.comparing.measure_fixes` does the whole corpus."""
    paths = corpus.files("clang-22")[::2]
    comparisons = [each for path in paths for each in comparisons_after_fixes(path, runs=3)]
    assert len(comparisons) >= 5
    assert report([each for each in comparisons if each.counterexample or not each.could_run]) == ""
