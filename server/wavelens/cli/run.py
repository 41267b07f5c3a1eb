"""`wavelens run`."""

import os
import shutil
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from wavelens.analysis.facts import Facts
from wavelens.cli.compiled import sources_of
from wavelens.cli.errors import UsageError, complain, describe
from wavelens.cli.machine_formats import as_json
from wavelens.cli.options import open_one
from wavelens.cli.report import reports_of
from wavelens.cli.run_flags import execute_with_bar, function_to_run, request_of
from wavelens.cli.terminal import Style, visible
from wavelens.cli.text_format import report_as_text
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.execution import Costing, Execution
from wavelens.ide.lines import document_span, instructions_on
from wavelens.ide.run import summary
from wavelens.ide.run.values import all_line_values, heading, tables
from wavelens.ide.summary import counted
from wavelens.ir.instructions import Instruction
from wavelens.machine.arguments import argument_called
from wavelens.machine.array_files import write_array
from wavelens.machine.endings import Ending
from wavelens.machine.launch import LaunchError
from wavelens.machine.requests import Request, files_in, spelled
from wavelens.rules.rule import Severity

_COULD_NOT_RUN = 2


def run(options: Namespace) -> int:
    analyzer = open_one(options.path, options)
    facts = function_to_run(analyzer, options)
    request = request_of(facts, options)
    shown = [_first_line_of(analyzer, number, options.path) for number in options.show or ()]
    if options.save is not None:
        _require_savable(Path(options.save), facts, request)

    def is_shown(instruction: Instruction) -> bool:
        return document_span(instruction).line in shown

    watch = is_shown if shown else None
    execution = execute_with_bar(analyzer, facts, request, options.path, watch, Costing.FINDINGS)
    saved = _save(Path(options.save), execution) if options.save is not None else []
    reports = reports_of(
        options.path, analyzer, execution.results, sources_of(options.path, analyzer.settings)
    )
    # Standard output holds nothing but the array of findings if that is asked for.
    stream = sys.stderr if options.format == "json" else sys.stdout
    style = Style(stream)
    for line in shown:
        for text in _shown(execution, line, options.path, style):
            print(text, file=stream)
    if options.format == "json":
        sys.stdout.write(as_json(reports))
    else:
        for report in reports:
            print(report_as_text(report, style))
    ending = summary.ending(execution)
    if execution.outcome.ending is Ending.STEP_LIMIT:
        ending.append("--max-steps allows more.")
    lines = [*summary.reservations(execution), *saved]
    if not execution.has_failed:
        lines = [*ending, *lines, _tally(execution)]
    for text in lines:
        print(visible(text), file=stream)
    if execution.has_failed:
        sys.stdout.flush()
        complain(f"{options.path}: {ending[0]}")
        for text in ending[1:]:
            print(f"  {visible(text)}", file=sys.stderr)
        return _COULD_NOT_RUN
    return int(any(report.severity >= Severity.WARNING for report in reports))


def _tally(execution: Execution) -> str:
    counts = Counter(each.rule.severity for each in execution.results)
    words = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "remark"}
    found = ", ".join(counted(counts[severity], word) for severity, word in words.items() if counts[severity])
    return f"{found or 'No findings'} in this run."


def _first_line_of(analyzer: Analyzer, number: int, path: str) -> int:
    """Where the instruction on that line starts. `number` counts from 1, and the result from 0."""
    facts = analyzer.facts_at(number - 1) if number <= len(analyzer.document.buffer.lines) else None
    found = instructions_on(facts.function, number - 1, number - 1) if facts else []
    if not found:
        raise UsageError(f"--show: line {number} of {path} has no instruction")
    return document_span(found[0]).line


def _shown(execution: Execution, line: int, path: str, style: Style) -> Iterator[str]:
    recorder, width = execution.recorder, shutil.get_terminal_size().columns
    code = execution.facts.function.scope.module.document.buffer.line(line).strip()
    yield f"{style.paint('strong', f'{visible(path)}:{line + 1}:')} {visible(code)}"
    group, has_run = spelled(recorder.group_id or (0, 0, 0), 0), False
    for found in all_line_values(execution, line):
        has_run = True
        yield style.paint("gutter", heading(found))
        yield from (f"  {visible(row)}" for row in tables(found, width - 2))
    if not has_run:
        yield f"No lane of work-group {group} ran this line."
    if not recorder.is_complete:
        yield "Later passes were too many to record."
    if execution.launch.group_count > 1:
        yield f"This is work-group {group}; --group shows another."
    yield ""


def _files_for(folder: Path, position: int, count: int) -> list[Path]:
    """The arrays of a struct that has several are numbered in turn."""
    suffixes = [f".{number}" for number in range(count)] if count != 1 else [""]
    return [folder / f"arg{position}{suffix}.npy" for suffix in suffixes]


def _require_savable(folder: Path, facts: Facts, request: Request) -> None:
    """Before the run, which may be long."""
    inputs = {os.path.realpath(path) for _, value in request.arguments for path in files_in(value)}
    if not inputs:
        raise UsageError("--save: no argument is a .npy file, so there is nothing to save")
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise UsageError(f"--save: {folder} is not a folder")
    for which, value in request.arguments:
        try:
            position = argument_called(which, facts).index
        except LaunchError as error:
            raise UsageError(str(error)) from None
        for output in _files_for(folder, position, len(files_in(value))):
            if os.path.realpath(output) in inputs:
                raise UsageError(f"--save: {output} is an input, and those never change; name another folder")


def _save(folder: Path, execution: Execution) -> list[str]:
    """Returns what to tell the user."""
    if not execution.outcome.is_finished:
        return ["Saved nothing, since the run did not finish."]
    outputs = [
        pair
        for position, arrays in execution.outcome.arrays.items()
        for pair in zip(_files_for(folder, position, len(arrays)), arrays, strict=True)
    ]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, array in outputs:
            write_array(path, array)
    except OSError as error:
        raise UsageError(describe(f"--save: {folder}", error)) from None
    return [f"Saved {counted(len(outputs), 'array')} in {folder}."]
