"""Keeps the findings that take a run. They are slow, so they have a backlog of their own."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

from wavelens.analysis.facts import Facts
from wavelens.engine.author_words import use_source_names
from wavelens.engine.coverage import Coverage
from wavelens.engine.results import Result
from wavelens.engine.runs import RunReport, check_by_running, is_worth_running, run_rules, share_of_steps
from wavelens.engine.steps import Steps
from wavelens.ir.document import Document
from wavelens.rules.rule import Rule
from wavelens.syntax.segment import Segment


class _Done(NamedTuple):
    results: list[Result]
    coverage: dict[str, Coverage]


def missing_packages() -> list[str]:
    """An editor's bundled server comes without the compiled packages that a run needs."""
    return [name for name in ("numpy", "ml_dtypes") if find_spec(name) is None]


def load_the_machine() -> None:
    """The first run would do this too, but without a pause."""
    if not missing_packages():
        import_module("wavelens.machine.exploring.survey")


class KernelRuns:
    def __init__(self, document: Document, rules: Iterable[Rule], path: str) -> None:
        self._document = document
        self._rules = run_rules(rules)
        self._path = path
        self._wanted: dict[Segment, set[str]] = {}
        self._done: dict[Segment, _Done] = {}
        self._steps = 0
        self._has_counted_kernels = False

    def consider(self, segment: Segment, functions: Sequence[Facts]) -> None:
        """Call when the segment has been analysed."""
        if names := {each.function.name for each in functions if is_worth_running(each, self._rules)}:
            self._wanted[segment] = names

    def forget(self, segment: Segment) -> None:
        self._has_counted_kernels = False
        self._wanted.pop(segment, None)
        self._done.pop(segment, None)

    def backlog(self) -> list[Segment]:
        """The kernels of a file share a number of steps, so many more or fewer of them outdate every run."""
        if self._wanted and not self._has_counted_kernels:
            self._has_counted_kernels = True
            steps = share_of_steps(sum("amdgpu_kernel" in each.lines[0] for each in self._document.segments))
            if steps != self._steps:
                self._steps = steps
                self._done.clear()
        return [segment for segment in self._wanted if segment not in self._done]

    def run(self, segment: Segment, functions: Sequence[Facts]) -> Steps[None]:
        done = _Done([], {})
        for facts in (each for each in functions if each.function.name in self._wanted[segment]):
            name = facts.function.name
            found, coverage = yield from self._check(facts)
            for rule, finding in found:
                use_source_names(rule, finding, facts)
                done.results.append(Result(rule, finding, segment, name or None))
            if coverage:
                done.coverage[name] = coverage
        self._done[segment] = done

    def segments_with_results(self) -> list[Segment]:
        return [segment for segment, done in self._done.items() if done.results]

    def results_in(self, segment: Segment) -> list[Result]:
        return self._done[segment].results if segment in self._done else []

    def coverage_in(self, segment: Segment) -> dict[str, Coverage]:
        """By the kernel's name. Empty until the runs are done, and for kernels with nothing to check."""
        return self._done[segment].coverage if segment in self._done else {}

    def _check(self, facts: Facts) -> Steps[RunReport]:
        if facts.function.scope.module.banner:
            # A kernel is dumped hundreds of times, and a run that is cut short would blame the wrong pass.
            return _not_run(facts, "it is in a pass's dump")
        if missing_packages():
            return _not_run(facts, "NumPy is not installed")
        return (yield from check_by_running(facts, self._rules, self._steps, self._path))


def _not_run(facts: Facts, reason: str) -> RunReport:
    return RunReport([], Coverage(0, 0, len(facts.function.blocks), reason))
