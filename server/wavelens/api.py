"""Runs a kernel from Python. `run`, `Run`, `Finding` and `RunError` are public: see docs/running.md."""

import operator
import os
from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from wavelens.amdgpu.workgroups import parse_workgroup_size
from wavelens.analysis.facts import Facts
from wavelens.cli.compiled import sources_of
from wavelens.cli.errors import UsageError
from wavelens.cli.files import STDIN
from wavelens.cli.functions import chosen_functions
from wavelens.cli.options import Configuration, open_one
from wavelens.cli.report import reports_of, shown_path
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.execution import Costing, execute, sole_kernel
from wavelens.engine.steps import finish
from wavelens.ide.run import summary
from wavelens.machine.arguments import argument_called, hidden_arguments
from wavelens.machine.launch import LaunchError
from wavelens.machine.requests import Request, Written, read_grid, read_group

__all__ = ["Finding", "Run", "RunError", "run"]

_Axes = int | Sequence[int]


class RunError(Exception):
    """The kernel could not start, or did not get to its end. The message says why."""


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: str
    """`error`, `warning` or `info`."""
    message: str
    line: int
    """In the IR, from 1."""
    source: str | None
    """Such as `kernel.py:12`."""


@dataclass(frozen=True)
class Run:
    arrays: dict[int | str, Any]
    """What each array holds now, by the position or name that it was given by. A tuple for a struct's."""
    findings: list[Finding]
    summary: str
    """What ran, what was guessed, and which results are approximate."""


def run(
    ir: str | os.PathLike[str],
    grid: _Axes,
    arguments: Sequence[object] | Mapping[Any, object],
    *,
    function: str | None = None,
    group: _Axes | None = None,
    workgroup_size: _Axes | None = None,
    mcpu: str | None = None,
    wave_size: int | None = None,
    max_steps: int | None = None,
) -> Run:
    """Runs a kernel on the CPU, and looks for faults. The arrays that are passed in never change.

    `ir` is a path, or text of several lines. `arguments` has all of the kernel's in order, or else maps
    positions or names to some of them, and the rest are guessed. Each is an array, a number, None for a null
    pointer, a tuple for a struct, or text as `--arg` takes it. The keywords are the flags of `wavelens run`.
    """
    is_text = isinstance(ir, str) and "\n" in ir
    path = STDIN if is_text else os.fspath(ir)
    options = Namespace(path="the IR" if is_text else path, function=function, mcpu=mcpu, wave_size=wave_size)
    try:
        if is_text:
            analyzer = Analyzer(os.fspath(ir), Configuration(options).settings_for(STDIN)[0])
        else:
            analyzer = open_one(path, options)
        facts = sole_kernel(chosen_functions(analyzer, options), "`function`")
        given = dict(arguments) if isinstance(arguments, Mapping) else _by_position(arguments, facts)
        request = Request(
            tuple((str(which), _given(which, value)) for which, value in given.items()),
            read_grid(_joined(grid)),
            None if group is None else read_group(_joined(group)),
            None if workgroup_size is None else _shape(workgroup_size),
            max_steps,
        )
        steps = execute(analyzer, facts, request, path="FILE" if is_text else path, costing=Costing.NONE)
        execution = finish(steps)
    except (UsageError, LaunchError) as error:
        raise RunError(str(error)) from None
    if not execution.outcome.is_finished:
        raise RunError("\n".join(summary.sentences(execution)))
    findings = []
    for each in reports_of(path, analyzer, execution.results, sources_of(path, analyzer.settings)):
        source = f"{shown_path(each.source)}:{each.source.line}" if each.source else None
        findings.append(Finding(each.rule, str(each.severity), each.message, each.span.line + 1, source))
    arrays = {}
    for which in given:
        if own := execution.outcome.arrays.get(argument_called(str(which), facts).index):
            arrays[which] = own[0] if len(own) == 1 else tuple(own)
    return Run(arrays, findings, "\n".join(summary.sentences(execution)))


def _by_position(arguments: Sequence[object], facts: Facts) -> dict[Any, object]:
    total = len(facts.function.arguments)
    wanted = total - len(hidden_arguments(facts))
    if not wanted <= len(arguments) <= total:
        advice = "; Triton drops constexprs, and integers that it saw equal to 1" if wanted < total else ""
        raise LaunchError(f"@{facts.function.name} takes {wanted} arguments, not {len(arguments)}{advice}")
    return dict(enumerate(arguments))


def _given(which: object, value: object) -> Written:
    if value is None or isinstance(value, str | int | float | np.ndarray):
        return value
    if isinstance(value, os.PathLike):
        return Path(value)
    if isinstance(value, np.generic):
        return _given(which, value.item())
    if isinstance(value, tuple):
        return tuple(_given(which, member) for member in value)
    if hasattr(value, "__array__"):
        return np.asarray(value)
    raise LaunchError(f"argument {which}: expected an array, a number or None, not a {type(value).__name__}")


def _joined(axes: _Axes) -> str:
    return ",".join(str(operator.index(each)) for each in (axes if isinstance(axes, Sequence) else [axes]))


def _shape(axes: _Axes) -> tuple[int, int, int]:
    try:
        return parse_workgroup_size(_joined(axes))
    except ValueError as error:
        raise LaunchError(f"workgroup_size: {error}") from None
