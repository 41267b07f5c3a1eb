"""`wavelens check`."""

import os
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing
from functools import partial

from wavelens.cli.check_file import Job, Outcome, check_file
from wavelens.cli.diff import diff_for_terminal
from wavelens.cli.errors import complain
from wavelens.cli.files import STDIN, ir_files_in
from wavelens.cli.machine_formats import as_github, as_json, as_sarif
from wavelens.cli.options import Configuration
from wavelens.cli.progress_bar import ProgressBar
from wavelens.cli.report import Report
from wavelens.cli.terminal import Style
from wavelens.cli.text_format import report_as_text, summary_as_text
from wavelens.engine.garbage import collector
from wavelens.ide.summary import counted
from wavelens.rules.rule import Severity

_MACHINE_FORMATS = {"json": as_json, "sarif": as_sarif, "github": as_github}


def run(options: Namespace) -> int:
    problems: list[str] = []
    jobs = list(_jobs(options, problems))
    with closing(ProgressBar(len(jobs))) as bar:
        outcomes = list(_outcomes(jobs, bar))
    problems += (outcome.problem for outcome in outcomes if outcome.problem)
    reports = [report for outcome in outcomes for report in outcome.reports]
    _print(options, outcomes, reports)
    for problem in dict.fromkeys(problems):
        complain(problem)
    threshold = Severity[options.fail_on.upper()]
    return 2 if problems else int(any(report.severity >= threshold for report in reports))


def _jobs(options: Namespace, problems: list[str]) -> Iterator[Job]:
    configuration = Configuration(options)
    seen = set()
    for given in options.paths or ["."]:
        for path in ir_files_in(given, problems):
            # Two names for one file must not race to fix it.
            if (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                settings, faults = configuration.settings_for(path)
                problems += faults
                # Settings that could not be read may have ruled some fixes out.
                yield Job(path, settings, options.fix and (not faults or path == STDIN), options.diff)


def _outcomes(jobs: list[Job], bar: ProgressBar) -> Iterator[Outcome]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, len(jobs))
    if workers < 2 or any(job.path == STDIN for job in jobs):
        for done, job in enumerate(jobs):
            yield check_file(job, partial(lambda base, part: bar.show(base + part), done))
            if done + 1 < len(jobs):
                collector.tidy_between_files()
        return
    # Imported late: checking one file would spend a good part of its time on it.
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(workers, initializer=_start_worker) as pool:
        try:
            for done, outcome in enumerate(pool.map(_check_in_worker, jobs), 1):
                bar.show(done)
                yield outcome
        finally:
            pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent sees to interrupts.
    collector.take_over()


def _check_in_worker(job: Job) -> Outcome:
    collector.tidy_between_files()
    return check_file(job)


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
    if files or not outcomes:
        print(summary_as_text(reports, files, fixes, options.fix), file=stream)
