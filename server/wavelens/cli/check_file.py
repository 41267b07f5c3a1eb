"""Checks one file, and perhaps works out its fixed text. This part of `check` runs in other processes."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from wavelens.cli import housekeeping
from wavelens.cli.compiled import build_for_check
from wavelens.cli.diff import unified_diff
from wavelens.cli.errors import UsageError
from wavelens.cli.files import STDIN, Source, read_source
from wavelens.cli.not_ir import HOW_TO_GET_IR
from wavelens.cli.report import Report, unquoted_reports
from wavelens.cli.saving import fingerprint
from wavelens.cli.shares import WHOLE, Share
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.fix_obstacles import obstacle_to_fixing_all
from wavelens.engine.fixing import fix_all, fixable
from wavelens.engine.reporting import FileCoverage, reported
from wavelens.engine.settings import Settings
from wavelens.engine.steps import finish
from wavelens.ir.document import Document
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import Severity
from wavelens.syntax.parser import Parser
from wavelens.syntax.sections import Section
from wavelens.toolchain.errors import ToolchainError
from wavelens.toolchain.llc_options import LlcOptions

_parser = Parser()


class Job(NamedTuple):
    path: str
    settings: Settings
    fix: bool
    diff: bool
    llc: LlcOptions | None = None
    """None unless the file is to be compiled."""
    share: Share = WHOLE
    is_behind_a_link: bool = False
    """Whether a folder's search reached it through a link that leads out of all that the user named."""


class Rewrite(NamedTuple):
    """A fixed file that is yet to be saved, and what holds once it is."""

    data: bytes
    old_fingerprint: bytes
    reports: list[Report]
    fixes: int


@dataclass
class Outcome:
    path: str = ""
    reports: list[Report] = field(default_factory=list)
    fixes: int = 0
    output: str = ""
    """The diff, or the fixed text of standard input."""
    rewrite: Rewrite | None = None
    problem: str | None = None
    remarks: list[str] = field(default_factory=list)
    """Messages that do not change the exit status."""
    was_read: bool = False
    coverage: FileCoverage = field(default_factory=FileCoverage)

    @property
    def is_repeatable(self) -> bool:
        """A problem may be of the moment, such as a worker that ran out of memory."""
        return self.problem is None

    def absorb(self, later: "Outcome") -> None:
        """Adds the outcome of a later share of the same file."""
        self.reports += later.reports
        self.problem = self.problem or later.problem
        self.coverage = self.coverage.joined(later.coverage)


def check_file(job: Job, on_progress: Callable[[float], None] | None = None) -> Outcome:
    housekeeping.before_a_file()
    outcome = Outcome(job.path)
    try:
        source = read_source(job.path)
        analyzer = Analyzer(source.text, job.settings, _parser, job.path)
        if job.share.is_first:
            _require_ir(job.path, analyzer.document)
            outcome.was_read = True
        if job.share != WHOLE:
            analyzer.confine_to(job.share.of(analyzer.document.segments))
        for _ in analyzer.work():
            if on_progress:
                on_progress(1 - analyzer.backlog / len(analyzer.document.segments))
        outcome.reports = _reports(job, analyzer, outcome)
        if job.fix or job.diff:
            _fix(job, source, analyzer, outcome)
    except UsageError as error:
        outcome.problem = str(error)
    return outcome


def _require_ir(path: str, document: Document) -> None:
    """Skipped text gives no finding, so a file that has nothing else would pass unread."""
    is_skipped = (each.opens in (Section.LOG, Section.FOREIGN) for each in document.segments)
    if any(is_skipped) and not any(each.keys or each.opens is Section.DIFF for each in document.segments):
        raise UsageError(f"{path}: holds no LLVM IR; {HOW_TO_GET_IR}")


def _fix(job: Job, source: Source, analyzer: Analyzer, outcome: Outcome) -> None:
    is_filter = job.fix and job.path == STDIN
    if is_filter:
        outcome.output = source.bom + source.text
    results = fixable(analyzer.results(), job.settings.unsafe_fixes)
    if not results:
        return
    if obstacle := obstacle_to_fixing_all(analyzer, results):
        message = f"{job.path}: not fixed, because {obstacle.reason}"
        if obstacle.is_fault:
            raise UsageError(message)
        outcome.remarks.append(f"{message}; --fix-tests fixes it all the same")
        return
    if job.is_behind_a_link:
        raise UsageError(f"{job.path}: not fixed, because it links out of the folder; name it to fix it")
    text, counts = fix_all(analyzer, job.settings.unsafe_fixes)
    if text == source.text:
        return
    after = Analyzer(text, job.settings, _parser, job.path)
    if (errors := _errors(after)) and (new := errors - _errors(analyzer)):
        raise UsageError(
            f"{job.path}: not fixed, because the result would have a new {next(iter(new))} error"
        )
    if job.diff:
        outcome.output = unified_diff(job.path, source.bom + source.text, source.bom + text)
        outcome.fixes = counts.total()
        return
    reports = _reports(job, after, outcome, is_edited=True)
    if is_filter:
        outcome.output, outcome.reports, outcome.fixes = source.bom + text, reports, counts.total()
    else:
        data = source._replace(text=text).data
        outcome.rewrite = Rewrite(data, fingerprint(source.data), reports, counts.total())


def _reports(job: Job, analyzer: Analyzer, outcome: Outcome, is_edited: bool = False) -> list[Report]:
    finish(analyzer.run_kernels())
    found = finish(reported(analyzer))
    results, outcome.coverage = found.results, found.coverage
    try:
        if build := build_for_check(analyzer, job.path, job.llc, is_edited):
            results = sorted(results + build.results(analyzer), key=lambda result: result.span)
    except ToolchainError as error:
        if job.llc:
            outcome.problem = f"{job.path}: not compiled: {error}"
        else:
            outcome.remarks.append(str(error))
    return unquoted_reports(job.path, analyzer, results)


def _errors(analyzer: Analyzer) -> Counter[str]:
    """By rule, whether or not the user selected it."""
    rules = [rule for rule in all_rules().values() if rule.severity is Severity.ERROR]
    if not all(map(analyzer.settings.enables, rules)):
        settings = replace(analyzer.settings, select=tuple(rule.name for rule in rules), ignore=())
        analyzer = Analyzer(analyzer.document.buffer.text, settings, _parser)
    finish(analyzer.work())
    return Counter(
        each.rule.name for each in analyzer.results_so_far() if each.rule.severity is Severity.ERROR
    )
