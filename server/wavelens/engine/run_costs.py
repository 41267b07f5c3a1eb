"""The findings on accesses, judged by the addresses that a run saw."""

from collections.abc import Iterable

from wavelens.analysis.facts import Facts
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.results import Result
from wavelens.engine.runner import Runner
from wavelens.engine.steps import Steps
from wavelens.engine.suppression import is_ignored


def cost_results(analyzer: Analyzer, costs: Iterable[Facts]) -> Steps[list[Result]]:
    """`costs` are the results of a `CostCounter`."""
    runner = Runner(rule for rule in analyzer.rules if rule.family == "access")
    results: list[Result] = []
    for facts in costs:
        function = facts.function
        found = yield from runner.check_function(facts)
        results += (Result(rule, finding, function.scope.segment, function.name) for rule, finding in found)
    buffer = analyzer.document.buffer
    return [each for each in results if not is_ignored(buffer, each.rule.name, each.span)]
