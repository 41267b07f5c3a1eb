"""Rules that put into words what the checkers saw in a run. `engine/runs.py` runs them."""

from collections.abc import Callable, Container, Iterable, Iterator
from typing import NamedTuple, TypeVar

from wavelens.analysis.facts import Facts
from wavelens.analysis.run_subjects import Subject
from wavelens.ir.function import Block
from wavelens.machine.checkers.faults import Sighting
from wavelens.machine.launch import Launch
from wavelens.rules.rule import Finding, Rule, Severity
from wavelens.syntax.run_lines import read_run_lines

_Fault = TypeVar("_Fault")


class Evidence(NamedTuple):
    facts: Facts
    sightings: list[Sighting]
    covered: Container[Block]
    """The blocks for which the runs have the last word."""
    command_for: Callable[[Launch], str | None]
    """The `wavelens run` that repeats a launch. None for the one that the user has just run."""

    def allows_stand_ins(self, sighting: Sighting) -> bool:
        """A lit test is compiled and never launched, so null and unwritten memory stand for any value."""
        is_on_request = self.command_for(sighting.launch) is None
        return not is_on_request and bool(
            read_run_lines(self.facts.function.scope.module.document.directives)
        )

    def certain(self, kind: type[_Fault]) -> Iterator[tuple[_Fault, Sighting]]:
        return (
            (each.fault, each) for each in self.sightings if each.is_certain and isinstance(each.fault, kind)
        )


RunBody = Callable[[Evidence], Iterable[Finding]]


class RunRule(Rule):
    def __init__(self, body: RunBody, severity: Severity, needs: Subject) -> None:
        super().__init__(body, severity, is_default=True)
        self.run = body
        self.subjects = needs


def run_check(severity: Severity, needs: Subject) -> Callable[[RunBody], RunRule]:
    """A kernel is run on guessed arguments for its sake only if it has one of the subjects in `needs`."""
    return lambda body: RunRule(body, severity, needs)
