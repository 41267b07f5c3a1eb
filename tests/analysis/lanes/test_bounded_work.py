"""Work is shared fairly and grows with the input, and what is left out is said. It is counted, not timed."""

import pytest

from tests.support.engine import analyzer_of
from wavelens.analysis.lanes import Evaluator
from wavelens.analysis.lanes.flow.callees import COSTLY_CALLS
from wavelens.engine.steps import finish


@pytest.fixture
def analysed(monkeypatch):
    """Gives the analyzer of a text, without running its kernels, and how many terms were worked out."""
    counted, compute = [], Evaluator._compute
    monkeypatch.setattr(Evaluator, "_compute", lambda self, node: counted.append(1) or compute(self, node))

    def analyse(text):
        counted.clear()
        analyzer = analyzer_of(text, mcpu="gfx942")
        finish(analyzer.work())
        return analyzer, len(counted)

    return analyse


def gaps_of(analyzer):
    return [gap for segment in analyzer.document.segments for _, gap in analyzer.gaps_in(segment)]


def lines_with(rule, analyzer):
    return [each.span.line for each in analyzer.results_so_far() if each.rule.name == rule]


@pytest.mark.parametrize(
    "name", ["barrier-after-80-loops", "helper-called-often", "many-helpers", "rotating-phis"]
)
def test_work_is_in_proportion_to_the_size(cases, analysed, name):
    text = cases[f"slow/{name}"].text
    _, work = analysed(text)
    assert 0 < work < 40 * text.count("\n")


def test_harmless_loops_do_not_starve_the_barrier_after_them(cases, analysed):
    text = cases["slow/barrier-after-80-loops"].text
    analyzer, _ = analysed(text)
    [line] = lines_with("divergent-barrier", analyzer)
    assert "s.barrier" in text.split("\n")[line]
    assert not gaps_of(analyzer)


def test_the_last_helper_is_judged_like_the_first(cases, analysed):
    analyzer, _ = analysed(cases["slow/many-helpers"].text)
    assert len(lines_with("waterfall-loop", analyzer)) == 300
    # Helper N is passed `id + N + 1`, which is below 7 in some lanes only for the first six.
    assert len(lines_with("divergent-barrier", analyzer)) == 6
    assert not gaps_of(analyzer)


def test_calls_that_are_not_followed_are_said_to_be(cases, analysed):
    analyzer, _ = analysed(cases["slow/helper-called-often"].text)
    assert gaps_of(analyzer) == [COSTLY_CALLS]
