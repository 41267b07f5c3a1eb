"""Runs one function with the launch that a user asked for, and keeps what the run showed.

NumPy is imported only once something runs, which is why the machine's imports stand inside `execute`.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import Convention, launch_of
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.reporting import with_distant_notes
from wavelens.engine.results import Result
from wavelens.engine.run_costs import cost_results
from wavelens.engine.runner import Found, Runner
from wavelens.engine.runs import check_launch
from wavelens.engine.steps import Steps
from wavelens.engine.suppression import is_ignored
from wavelens.ir.instructions import Instruction
from wavelens.machine.arguments import open_launch
from wavelens.machine.endings import Ending
from wavelens.machine.launch import Launch, LaunchError
from wavelens.machine.listener import Listener
from wavelens.machine.outcome import Outcome
from wavelens.machine.requests import Request
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import Severity

if TYPE_CHECKING:
    from wavelens.machine.doubts import Doubt
    from wavelens.machine.recording import Recorder

_T = TypeVar("_T")
_MOST_NAMES_LISTED = 12
_ENDINGS_OF_A_BAD_GUESS = (Ending.STEP_LIMIT, Ending.BROKEN_ASSUMPTION)


class Costing(Enum):
    """Which accesses have their bank conflicts and cache lines counted."""

    NONE = auto()
    FINDINGS = auto()
    """Only those that could get a finding."""
    ALL = auto()


@dataclass
class Execution:
    """It holds IR, so it must not outlive an edit."""

    facts: Facts
    launch: Launch
    outcome: Outcome
    recorder: "Recorder"
    results: list[Result]
    """The checkers' findings, in source order. Costs are among them only if no argument was guessed."""
    doubts: "list[Doubt]"
    """Undefined values that came to matter. None are looked for if an argument was guessed."""
    costs: list[Facts]
    """For each function that touched memory, facts in which its accesses cost what they did in this run."""

    @property
    def has_failed(self) -> bool:
        """Whether it stopped early, and not merely because of a guess."""
        outcome = self.outcome
        may_be_bad_guess = outcome.ending in _ENDINGS_OF_A_BAD_GUESS or outcome.waits_on_guess
        return not (outcome.is_finished or (may_be_bad_guess and self.launch.guessed))


def sole_kernel(functions: Iterable[Facts], option: str) -> Facts:
    """The only kernel, or the only function of a file without kernels. In a dump, its last version.

    Raises LaunchError, with the advice to use `option`.
    """
    by_name = {facts.function.name: facts for facts in functions}
    kernels = [each for each in by_name.values() if launch_of(each).convention is Convention.KERNEL]
    candidates = kernels or list(by_name.values())
    if len(candidates) == 1:
        return candidates[0]
    if not candidates:
        raise LaunchError("no function is defined")
    names = ", ".join(f"@{each.function.name}" for each in candidates[:_MOST_NAMES_LISTED])
    more = ", ..." if len(candidates) > _MOST_NAMES_LISTED else ""
    kind = "kernels" if kernels else "functions"
    raise LaunchError(f"there are {len(candidates):,} {kind}; choose one with {option}: {names}{more}")


def execute(
    analyzer: Analyzer,
    facts: Facts,
    request: Request,
    folder: Path | None = None,
    within: Sequence[Path] | None = None,
    watch: Callable[[Instruction], bool] | None = None,
    on_progress: Callable[[int, int], None] | None = None,
    path: str = "FILE",
    costing: Costing = Costing.ALL,
) -> Steps[Execution]:
    """Raises LaunchError. `folder` and `within` are for array files, as in `open_launch`.

    The values of the instructions that `watch` picks are recorded. `on_progress` is told at every pause how
    many work-groups are done, and of how many. `path` is what the findings call the file.
    """
    from wavelens.machine.checkers.costs import CostCounter
    from wavelens.machine.doubts import Doubts
    from wavelens.machine.recording import Recorder

    yield from _require_valid(facts)
    launch = open_launch(facts, request, folder, within)
    recorder, doubts = Recorder(watch), Doubts()
    listeners: list[Listener] = [recorder] if launch.guessed else [recorder, doubts]
    counter = None
    if costing is Costing.ALL or (costing is Costing.FINDINGS and not launch.guessed):
        counter = CostCounter(facts, for_findings_only=costing is Costing.FINDINGS)
        listeners.append(counter)

    def tell_progress() -> None:
        if on_progress:
            on_progress(recorder.groups_ended, launch.group_count)

    steps = check_launch(facts, analyzer.rules, launch, listeners, path)
    found, outcome = yield from _with_each_pause(steps, tell_progress)
    results = _results(analyzer, facts, found)
    costs = counter.results() if counter else []
    if not launch.guessed:
        results += yield from cost_results(analyzer, costs)
    results.sort(key=lambda each: (each.span, each.rule.name))
    return Execution(facts, launch, outcome, recorder, results, doubts.found, costs)


def _with_each_pause(steps: Steps[_T], act: Callable[[], None]) -> Steps[_T]:
    while True:
        try:
            next(steps)
        except StopIteration as finished:
            result: _T = finished.value
            return result
        act()
        yield


def _require_valid(facts: Facts) -> Steps[None]:
    function = facts.function
    if not facts.target.is_amdgpu:
        raise LaunchError(f"@{function.name} is not for an AMD GPU, so it cannot run")
    start = function.scope.segment.start
    outline = function.scope.module.document.outline(function.scope.segment)
    errors = [(each.span, each.message) for each in outline.errors if each.span.meets(function.span)]
    if not errors:
        rules = (each for each in all_rules().values() if each.family == "validity")
        runner = Runner(each for each in rules if each.severity is Severity.ERROR)
        errors = [(each.span, each.message) for _, each in (yield from runner.check_function(facts))]
    if errors:
        span, message = min(errors)
        raise LaunchError(f"@{function.name} is not valid IR. Line {start + span.line + 1}: {message}")


def _results(analyzer: Analyzer, facts: Facts, found: Iterable[Found]) -> list[Result]:
    function, buffer = facts.function, analyzer.document.buffer
    results = [Result(*each, function.scope.segment, function.name) for each in found]
    kept = [each for each in results if not is_ignored(buffer, each.rule.name, each.span)]
    return with_distant_notes(analyzer, kept)
