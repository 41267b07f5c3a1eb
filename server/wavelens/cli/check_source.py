"""`wavelens check SOURCE`: each build is checked as any IR is, and its findings are moved to the source."""

from argparse import Namespace
from collections.abc import Sequence
from functools import reduce

from wavelens.cli.batch import outcomes_of
from wavelens.cli.builds import BuiltSource, built_source, shown
from wavelens.cli.check_file import Job, Outcome
from wavelens.cli.errors import UsageError
from wavelens.cli.options import Configuration
from wavelens.cli.report import Report, excerpt_of
from wavelens.engine.reporting import FileCoverage
from wavelens.engine.settings import Settings
from wavelens.ide.source.checking import settings_for
from wavelens.ide.source.findings import BuildFinding, SourceFinding, findings_on, is_broken
from wavelens.text.buffer import Buffer
from wavelens.toolchain.builds.search import BuildSearch
from wavelens.toolchain.builds.stored import Fault, StoredBuild


def outcomes_of_sources(paths: Sequence[str], options: Namespace, problems: list[str]) -> list[Outcome]:
    configuration, search = Configuration(options), BuildSearch()
    outcomes = []
    for path in dict.fromkeys(paths):
        settings, faults = configuration.settings_for(path)
        problems += faults
        try:
            if options.fix or options.diff:
                raise UsageError(f"{path}: not fixed, because only IR can be")
            source = built_source(path, options, settings, search)
            outcomes.append(check_source(source, settings, uses_cache=not options.no_cache))
        except UsageError as error:
            problems.append(str(error))
    return outcomes


def job_for(build: StoredBuild, settings: Settings) -> Job:
    return Job(str(build.path), settings_for(build, settings), fix=False, diff=False)


def check_source(source: BuiltSource, settings: Settings, uses_cache: bool = True) -> Outcome:
    outcomes = outcomes_of([job_for(each.stored, settings) for each in source.builds], uses_cache)
    checked, kept, skipped = [], [], list(source.skipped)
    for build, outcome in zip(source.builds, outcomes, strict=True):
        findings = list(map(_finding, outcome.reports))
        if is_broken(findings):
            skipped.append((build.stored.path, Fault.UNFINISHED))
        elif not outcome.problem:
            checked.append((build, findings))
            kept.append(outcome)
    source = source._replace(skipped=skipped)
    problem = next((each.problem for each in outcomes if each.problem), None)
    if not checked:
        return Outcome(source.path, problem=problem or source.why_unbuilt)
    buffer = Buffer("\n".join(source.text.lines))
    return Outcome(
        source.path,
        [_report(source.path, buffer, each) for each in findings_on(source.text, checked)],
        problem=problem,
        remarks=[*source.messages, *(remark for each in kept for remark in each.remarks)],
        was_read=True,
        coverage=reduce(FileCoverage.joined, (each.coverage for each in kept)),
    )


def _finding(report: Report) -> BuildFinding:
    notes = tuple(zip(report.note_frames, (each.message for each in report.notes), strict=True))
    return BuildFinding(
        report.rule, report.severity, report.message, report.function, report.span.line, report.frames, notes
    )


def _report(path: str, buffer: Buffer, finding: SourceFinding) -> Report:
    return Report(
        path,
        finding.span,
        finding.function,
        finding.rule,
        finding.severity,
        finding.message,
        fix_title=None,
        is_fix_safe=False,
        is_in_fix_all=False,
        notes=finding.notes,
        excerpt=excerpt_of(buffer, finding.span),
        pass_name=None,
        builds=tuple((shown(ir), line + 1) for ir, line in finding.builds),
    )
