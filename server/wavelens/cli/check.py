"""`wavelens check`."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from wavelens.cli.batch import outcomes_of
from wavelens.cli.check_file import Job, Outcome
from wavelens.cli.compiled import requested_llc
from wavelens.cli.diff import diff_for_terminal
from wavelens.cli.errors import UsageError, complain
from wavelens.cli.files import STDIN, folder_of, ir_files_in
from wavelens.cli.machine_formats import as_github, as_json, as_sarif
from wavelens.cli.options import Configuration
from wavelens.cli.report import Report
from wavelens.cli.terminal import Style
from wavelens.cli.text_format import report_as_text, summary_as_text
from wavelens.ide.summary import counted
from wavelens.rules.rule import Severity
from wavelens.toolchain.sources import is_kernel_source

_MACHINE_FORMATS = {"json": as_json, "sarif": as_sarif, "github": as_github}


def run(options: Namespace) -> int:
    problems: list[str] = []
    sources = [each for each in options.paths if is_kernel_source(each) and not os.path.isdir(each)]
    others = [each for each in options.paths or ["."] if each not in sources]
    if not sources and (options.builds or options.clang or options.clang_flags):
        raise UsageError("--builds, --clang and --clang-flags are for a source file, such as kernel.py")
    jobs = list(_jobs(others, options, problems)) if others else []
    outcomes = outcomes_of(jobs, uses_cache=not options.no_cache)
    if sources:
        # Imported late, since a check of IR needs none of it.
        from wavelens.cli.check_source import outcomes_of_sources

        outcomes += outcomes_of_sources(sources, options, problems)
    problems += (outcome.problem for outcome in outcomes if outcome.problem)
    reports = [report for outcome in outcomes for report in outcome.reports]
    _print(options, outcomes, reports)
    remarks = (remark for outcome in outcomes for remark in outcome.remarks)
    for message in dict.fromkeys((*remarks, *problems)):
        complain(message)
    threshold = Severity[options.fail_on.upper()]
    return 2 if problems else int(any(report.severity >= threshold for report in reports))


def _jobs(named: list[str], options: Namespace, problems: list[str]) -> Iterator[Job]:
    configuration = Configuration(options)
    llc = requested_llc(options)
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
    if coverage := {outcome.path: outcome.coverage for outcome in outcomes if outcome.was_read}:
        print(summary_as_text(reports, coverage, fixes, options.fix), file=stream)
