"""Runs the launch that `--arg`, `--grid` and `--group` describe, on top of the function's own comment."""

from argparse import Namespace
from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from wavelens.amdgpu.workgroups import parse_workgroup_size
from wavelens.analysis.facts import Facts
from wavelens.cli.errors import UsageError
from wavelens.cli.files import current_folder, folder_of
from wavelens.cli.functions import chosen_functions
from wavelens.cli.progress_bar import ProgressBar
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.execution import Costing, Execution, execute, sole_kernel
from wavelens.engine.steps import finish
from wavelens.ir.instructions import Instruction
from wavelens.machine.arguments import with_files_located
from wavelens.machine.launch import LaunchError
from wavelens.machine.requests import Request, read_grid, read_group, request_in_comments

_T = TypeVar("_T")


def has_launch(options: Namespace) -> bool:
    return bool(options.arg or options.grid or options.group)


def execute_from_flags(analyzer: Analyzer, options: Namespace) -> Execution:
    facts = function_to_run(analyzer, options)
    return execute_with_bar(analyzer, facts, request_of(facts, options), options.path)


def function_to_run(analyzer: Analyzer, options: Namespace) -> Facts:
    try:
        return sole_kernel(chosen_functions(analyzer, options), "--function")
    except LaunchError as error:
        raise UsageError(f"{options.path}: {error}") from None


def request_of(facts: Facts, options: Namespace) -> Request:
    """Its array files are located: a flag's from the current folder, and a comment's from the file's."""
    arguments: dict[str, str] = {}
    for text in options.arg or ():
        which, _, value = text.partition("=")
        if not (which and value):
            raise UsageError(f"--arg: expected WHICH=VALUE, such as 0=a.npy or n=1024, not {text!r}")
        if which in arguments:
            raise UsageError(f"--arg: argument {which} is given twice")
        arguments[which] = value
    flags = Request(
        tuple(arguments.items()),
        _read("--grid", options.grid, read_grid),
        _read("--group", options.group, read_group),
        _read("--workgroup-size", options.workgroup_size, parse_workgroup_size),
        options.max_steps,
    )
    folder = folder_of(options.path)
    workspace = [each for each in (folder, current_folder()) if each]
    try:
        stored = with_files_located(request_in_comments(facts), folder, workspace)
    except LaunchError as error:
        raise UsageError(f"{options.path}: in the comment above @{facts.function.name}: {error}") from None
    try:
        return stored.overridden_by(with_files_located(flags, None, None))
    except LaunchError as error:
        raise UsageError(str(error)) from None


def execute_with_bar(
    analyzer: Analyzer,
    facts: Facts,
    request: Request,
    path: str,
    watch: Callable[[Instruction], bool] | None = None,
    costing: Costing = Costing.ALL,
) -> Execution:
    with closing(ProgressBar(1, "Running")) as bar:

        def on_progress(done: int, total: int) -> None:
            bar.total = total
            bar.show(done)

        try:
            return finish(
                execute(
                    analyzer,
                    facts,
                    request,
                    watch=watch,
                    on_progress=on_progress,
                    path=path,
                    costing=costing,
                )
            )
        except LaunchError as error:
            raise UsageError(str(error)) from None


def _read(flag: str, text: str | None, read: Callable[[str], _T]) -> _T | None:
    try:
        return None if text is None else read(text)
    except ValueError as error:
        raise UsageError(f"{flag}: {error}") from None
