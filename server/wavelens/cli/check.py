"""`wavelens check`."""

import os
import sys
from argparse import Namespace
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from wavelens.cli.check_file import Job, Outcome, check_file
from wavelens.cli.compiled import may_be_in_cache, requested_llc
from wavelens.cli.diff import diff_for_terminal
from wavelens.cli.errors import UsageError, complain
from wavelens.cli.files import STDIN, folder_of, ir_files_in
from wavelens.cli.machine_formats import as_github, as_json, as_sarif
from wavelens.cli.options import Configuration
from wavelens.cli.progress_bar import ProgressBar
from wavelens.cli.report import Report
from wavelens.cli.saving import save
from wavelens.cli.shares import shares_of
from wavelens.cli.terminal import Style
from wavelens.cli.text_format import report_as_text, summary_as_text
from wavelens.ide.summary import counted
from wavelens.rules.rule import Severity

_MACHINE_FORMATS = {"json": as_json, "sarif": as_sarif, "github": as_github}


def run(options: Namespace) -> int:
    problems: list[str] = []
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    files = list(_jobs(options, problems))
    jobs = [part for job in files for part in _parts(job, cores // len(files))]
    outcomes = [Outcome()] * len(jobs)
    with closing(ProgressBar(len(jobs))) as bar, closing(_outcomes(jobs, cores, bar)) as finished:
        for done, (index, outcome) in enumerate(finished, 1):
            _save(jobs[index].path, outcome)
            outcomes[index] = outcome
            bar.show(done)
    problems += (outcome.problem for outcome in outcomes if outcome.problem)
    reports = [report for outcome in outcomes for report in outcome.reports]
    _print(options, outcomes, reports)
    remarks = (remark for outcome in outcomes for remark in outcome.remarks)
    for message in dict.fromkeys((*remarks, *problems)):
        complain(message)
    threshold = Severity[options.fail_on.upper()]
    return 2 if problems else int(any(report.severity >= threshold for report in reports))


def _jobs(options: Namespace, problems: list[str]) -> Iterator[Job]:
    configuration = Configuration(options)
    llc = requested_llc(options)
    named = options.paths or ["."]
    roots = {_real_path(each) for each in named}
    seen = set()
    for path in (path for given in named for path in ir_files_in(given, problems)):
        # Two names for one file must not race to fix it.
        if (real := _real_path(path)) not in seen:
            seen.add(real)
            settings, faults = configuration.settings_for(path)
            problems += faults
            is_outside = roots.isdisjoint((real, *real.parents))
            # A faulty wavelens.toml has had its message, which need not be repeated for each file.
            fix = options.fix and (not faults or path == STDIN)
            yield Job(path, settings, fix, options.diff and not faults, llc, is_behind_a_link=is_outside)


def _real_path(path: str) -> Path:
    return Path(os.path.realpath(path) if folder_of(path) else path)


def _parts(job: Job, cores: int) -> list[Job]:
    """Fixes and machine code are of a whole file, so only a plain check can be shared out."""
    if job.fix or job.diff or job.llc or may_be_in_cache(job.path) or _is_stream(job.path):
        return [job]
    return [job._replace(share=share) for share in shares_of(job.path, cores)]


def _outcomes(jobs: list[Job], cores: int, bar: ProgressBar) -> Generator[tuple[int, Outcome], None, None]:
    if min(cores, len(jobs)) > 1 and not any(_is_stream(job.path) for job in jobs):
        # Imported late: checking one file would spend a good part of its time on it.
        from wavelens.cli.workers import outcomes_in_parallel

        yield from outcomes_in_parallel(jobs, cores)
        return
    for done, job in enumerate(jobs):
        yield done, check_file(job, partial(lambda base, part: bar.show(base + part), done))


def _is_stream(path: str) -> bool:
    """A worker may not have standard input, or the pipe behind a shell's `<(...)`."""
    return path == STDIN or (os.path.exists(path) and not os.path.isfile(path))


def _save(path: str, outcome: Outcome) -> None:
    rewrite, outcome.rewrite = outcome.rewrite, None
    if rewrite:
        try:
            save(path, rewrite.data, rewrite.old_fingerprint)
            outcome.reports, outcome.fixes = rewrite.reports, rewrite.fixes
        except UsageError as error:
            outcome.problem = str(error)


def _print(options: Namespace, outcomes: list[Outcome], reports: list[Report]) -> None:
    fixes = sum(outcome.fixes for outcome in outcomes)
    output = "".join(outcome.output for outcome in outcomes)
    if options.diff:
        style = Style(sys.stdout)
        sys.stdout.write(
            diff_for_terminal(output, style) if style.has_colour or sys.stdout.isatty() else output
        )
        print(f"Would apply {counted(fixes, 'fix', 'fixes')}.", file=sys.stderr)
        return
    sys.stdout.write(output)
    stream = sys.stderr if options.fix and STDIN in options.paths else sys.stdout
    if options.format in _MACHINE_FORMATS:
        stream.write(_MACHINE_FORMATS[options.format](reports))
        return
    style = Style(stream)
    for report in reports:
        print(report_as_text(report, style), file=stream)
    files = sum(outcome.was_read for outcome in outcomes)
    if files:
        skipped_lines = sum(outcome.skipped_lines for outcome in outcomes)
        print(summary_as_text(reports, files, fixes, options.fix, skipped_lines), file=stream)
