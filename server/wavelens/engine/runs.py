"""Checks a function by running it, and says how much of it the runs covered.

NumPy and the machine are imported only once something runs.
"""

import logging
from collections.abc import Callable, Container, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from wavelens.analysis.call_graph import direct_callees
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import is_kernel
from wavelens.analysis.run_subjects import Subject, bodies_reached_from, subjects_in
from wavelens.engine.coverage import Coverage, describe_runs
from wavelens.engine.runner import Found, report_failure
from wavelens.engine.steps import Steps
from wavelens.ir.function import Block
from wavelens.machine.checkers.faults import Races, Sighting
from wavelens.machine.launch import Launch, LaunchError
from wavelens.rules.execution.support.run_rule import Evidence, RunRule
from wavelens.rules.rule import Rule

if TYPE_CHECKING:
    from wavelens.machine.exploring.survey import Survey
    from wavelens.machine.listener import Listener
    from wavelens.machine.outcome import Outcome

__all__ = [
    "Coverage",
    "LaunchReport",
    "RunReport",
    "RunRule",
    "check_by_running",
    "check_launch",
    "describe_runs",
    "is_worth_running",
    "run_rules",
    "share_of_steps",
]

_STEPS_FOR_A_KERNEL = 40_000
_STEPS_FOR_A_FILE = 640_000
_FEWEST_STEPS = 4_000
_log = logging.getLogger(__name__)


class RunReport(NamedTuple):
    found: list[Found]
    coverage: Coverage | None
    """None for a function that is no kernel, and so was not run."""


class LaunchReport(NamedTuple):
    found: list[Found]
    outcome: "Outcome"


def is_worth_running(facts: Facts, rules: Iterable[Rule]) -> bool:
    """Whether `check_by_running` could find anything with these rules."""
    function = facts.function
    if not (facts.target.is_amdgpu and function.blocks):
        return False
    if not (is_kernel(function) or any("barrier" in name for name in function.callees)):
        return False
    wanted = Subject.NONE
    for rule in run_rules(rules):
        wanted |= rule.subjects
    return (
        bool(wanted and wanted & subjects_in(facts))
        if is_kernel(function)
        else Subject.BARE_BARRIER in wanted
    )


def share_of_steps(kernel_count: int) -> int:
    """How many instructions each kernel of a file may run. It changes only when the count doubles."""
    shares = 1 << max(kernel_count - 1, 0).bit_length()
    return max(_FEWEST_STEPS, min(_STEPS_FOR_A_KERNEL, _STEPS_FOR_A_FILE // shares))


def check_by_running(facts: Facts, rules: Iterable[Rule], steps: int, path: str = "FILE") -> Steps[RunReport]:
    """On guessed launches. `path` is for the command in each message."""
    if not is_kernel(facts.function):
        return RunReport(_worded(rules, facts, [], (), lambda _: None), None)
    from wavelens.machine.exploring.survey import Survey
    from wavelens.machine.requests import command_for

    try:
        survey = Survey(facts, steps)
        yield from survey.carry_out()
    except Exception as error:
        if not isinstance(error, LaunchError):
            _log.exception("running @%s failed, which is a bug in wavelens", facts.function.name)
        reason = str(error) if isinstance(error, LaunchError) else "a bug in wavelens"
        coverage = Coverage(0, 0, len(facts.function.blocks), reason)
        return RunReport(_worded(rules, facts, [], (), lambda _: None), coverage)
    _depend_on_callees(facts, survey)
    found = _worded(
        rules, facts, survey.sightings, survey.covered, lambda each: command_for(path, facts, each)
    )
    return RunReport(found, _coverage_of(survey, facts))


def check_launch(
    facts: Facts,
    rules: Iterable[Rule],
    launch: Launch,
    listeners: "Sequence[Listener]" = (),
    path: str = "FILE",
) -> Steps[LaunchReport]:
    """On the user's launch. The listeners hear it once, whatever is run again. Raises LaunchError."""
    from wavelens.machine.exploring.survey import Survey
    from wavelens.machine.requests import command_for

    def command(shown_by: Launch) -> str | None:
        is_same = (shown_by.only_group, shown_by.shape) == (launch.only_group, launch.shape)
        return None if is_same else command_for(path, facts, shown_by)

    survey = Survey(facts, _STEPS_FOR_A_KERNEL, is_users_launch=True)
    outcome = yield from survey.examine(launch, listeners)
    return LaunchReport(_worded(rules, facts, survey.sightings, facts.function.blocks, command), outcome)


def run_rules(rules: Iterable[Rule]) -> list[RunRule]:
    return [rule for rule in rules if isinstance(rule, RunRule)]


def _worded(
    rules: Iterable[Rule],
    facts: Facts,
    sightings: list[Sighting],
    covered: Container[Block],
    command_for: Callable[[Launch], str | None],
) -> list[Found]:
    evidence, found = Evidence(facts, sightings, covered, command_for), list[Found]()
    for rule in run_rules(rules):
        try:
            found += ((rule, finding) for finding in rule.run(evidence))
        except Exception:
            report_failure(rule)
    return sorted(found, key=lambda each: each[1].span)


def _depend_on_callees(facts: Facts, survey: "Survey") -> None:
    """The machine links callees by itself, so the engine has yet to hear that an edit to one matters."""
    if direct_callees(facts):
        facts.ask(bodies_reached_from, facts.function.name)
    for function in survey.program.functions:
        facts.function.scope.consulted |= function.scope.consulted


def _coverage_of(survey: "Survey", facts: Facts) -> Coverage:
    blocks = facts.function.blocks
    blocks_run = sum(1 for block in blocks if block in survey.observer.first_steps)
    has_race = any(isinstance(each.fault, Races) for each in survey.sightings)
    return Coverage(
        survey.launches, blocks_run, len(blocks), survey.stopped.reason if survey.stopped else "", has_race
    )
