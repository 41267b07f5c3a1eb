"""Checks, and perhaps fixes, one file. This is the part of `check` that runs in other processes."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from wavelens.cli.diff import unified_diff
from wavelens.cli.errors import UsageError
from wavelens.cli.files import STDIN, Source, read_source, write_source
from wavelens.cli.report import Report, report_of
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.fixing import fix_all
from wavelens.engine.settings import Settings
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import Severity
from wavelens.syntax.parser import Parser

_parser = Parser()


class Job(NamedTuple):
    path: str
    settings: Settings
    fix: bool
    diff: bool


@dataclass
class Outcome:
    reports: list[Report] = field(default_factory=list)
    fixes: int = 0
    output: str = ""
    """The diff, or the fixed text of standard input."""
    problem: str | None = None
    was_read: bool = False


def check_file(job: Job, on_progress: Callable[[float], None] | None = None) -> Outcome:
    outcome = Outcome()
    try:
        source = read_source(job.path)
        outcome.was_read = True
        analyzer = Analyzer(source.text, job.settings, _parser)
        for _ in analyzer.work():
            if on_progress:
                on_progress(1 - analyzer.backlog / len(analyzer.document.segments))
        outcome.reports = _reports(job.path, analyzer)
        if job.fix or job.diff:
            _fix(job, source, analyzer, outcome)
    except UsageError as error:
        outcome.problem = str(error)
    return outcome


def _fix(job: Job, source: Source, analyzer: Analyzer, outcome: Outcome) -> None:
    is_filter = job.fix and job.path == STDIN
    if is_filter:
        outcome.output = source.bom + source.text
    text, counts = fix_all(analyzer, job.settings.unsafe_fixes)
    if text == source.text:
        return
    after = Analyzer(text, job.settings, _parser)
    if (errors := _errors(after)) and (new := errors - _errors(analyzer)):
        raise UsageError(
            f"{job.path}: not fixed, because the result would have a new {next(iter(new))} error"
        )
    if job.diff:
        outcome.output = unified_diff(job.path, source.bom + source.text, source.bom + text)
    elif is_filter:
        outcome.output = source.bom + text
    else:
        write_source(source._replace(text=text))
    outcome.fixes = counts.total()
    if job.fix:
        outcome.reports = _reports(job.path, after)


def _reports(path: str, analyzer: Analyzer) -> list[Report]:
    return [report_of(path, analyzer.document.buffer, result) for result in analyzer.results()]


def _errors(analyzer: Analyzer) -> Counter[str]:
    """By rule, whether or not the user selected it."""
    rules = [rule for rule in all_rules().values() if rule.severity is Severity.ERROR]
    if not all(map(analyzer.settings.enables, rules)):
        settings = replace(analyzer.settings, select=tuple(rule.name for rule in rules), ignore=())
        analyzer = Analyzer(analyzer.document.buffer.text, settings, _parser)
    return Counter(each.rule.name for each in analyzer.results() if each.rule.severity is Severity.ERROR)
