"""A launch as the user writes it: in flags, or in a comment above the function.

; wavelens: arg.0=a.npy arg.n=1024 grid=4,2 group=1 run-shape=16,16
"""

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from wavelens.amdgpu.target import Origin
from wavelens.amdgpu.workgroups import parse_workgroup_size
from wavelens.analysis.facts import Facts
from wavelens.machine.guess import guess_launch
from wavelens.machine.launch import MAX_BUFFER_BYTES, Buffer, Given, Launch, LaunchError, Triple
from wavelens.syntax.directives import MARKER, Entry, read_directive

ARGUMENT_KEY = "arg."
RUN_KEYS = ("grid", "group", "run-shape")

_UNITS = {"": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "kB": 10**3, "MB": 10**6, "GB": 10**9}
_BUFFER = re.compile(rf"buffer:([0-9][0-9_]{{0,19}})({'|'.join(_UNITS)})")
_WORDS = {"null": None, "true": 1, "false": 0}
_LONGEST_NUMBER = 400


Written: TypeAlias = "str | Path | Given | tuple[Written, ...]"
"""Text as the user wrote it, an array file, or what a `Launch` takes."""


@dataclass(frozen=True)
class Request:
    arguments: tuple[tuple[str, Written], ...] = ()
    """WHICH and VALUE."""
    grid: Triple | None = None
    group: Triple | None = None
    shape: Triple | None = None
    """The work-group's."""
    max_steps: int | None = None

    def overridden_by(self, other: "Request") -> "Request":
        return Request(
            self.arguments + other.arguments,
            other.grid or self.grid,
            other.group or (None if other.grid else self.group),
            other.shape or self.shape,
            other.max_steps or self.max_steps,
        )


def read_grid(text: str) -> Triple:
    grid = _read_triple(text, default=1)
    if 0 in grid:
        raise LaunchError("a grid has at least one work-group along each axis")
    return grid


def read_group(text: str) -> Triple:
    return _read_triple(text, default=0)


def _read_triple(text: str, default: int) -> Triple:
    if not re.fullmatch(r"\s*[0-9]{1,10}\s*(,\s*[0-9]{1,10}\s*){0,2}", text):
        raise LaunchError(f"expected X[,Y[,Z]], such as 8 or 4,2, not {text!r}")
    x, y, z = (*map(int, text.split(",")), default, default)[:3]
    return x, y, z


def read_value(text: str) -> Written:
    """A number, `null`, `buffer:BYTES` or an array file's name. A struct or vector has several."""
    try:
        members = tuple(_read_member(each.strip()) for each in text.split(","))
    except LaunchError:
        if not _names_an_array(text):
            raise
        return Path(text)
    return members if len(members) > 1 else members[0]


def _names_an_array(text: str) -> bool:
    return text.endswith(".npy") and "\0" not in text


def _read_member(text: str) -> Written:
    if _names_an_array(text):
        return Path(text)
    if text.startswith("buffer:"):
        found = _BUFFER.fullmatch(text)
        size = int(found[1].replace("_", "")) * _UNITS[found[2]] if found else None
        if size is None or size > MAX_BUFFER_BYTES:
            raise LaunchError(
                f"expected a size of up to 1 TiB, such as buffer:4096 or buffer:20GB, not {text!r}"
            )
        return Buffer(size)
    return _read_number(text)


def _read_number(text: str) -> int | float | None:
    if text in _WORDS:
        return _WORDS[text]
    try:
        if len(text) <= _LONGEST_NUMBER and re.fullmatch(r"[-+]?(0x[0-9a-fA-F_]+|[0-9_]+)", text):
            return int(text, 16 if "x" in text else 10)
        return float(text)
    except ValueError:
        raise LaunchError(f"expected a number, null, a .npy file or buffer:BYTES, not {text!r}") from None


def files_in(value: Written) -> list[Path]:
    if isinstance(value, tuple):
        return [path for member in value for path in files_in(member)]
    return [value] if isinstance(value, Path) else []


def is_run_key(key: str) -> bool:
    return key in RUN_KEYS or (key.startswith(ARGUMENT_KEY) and key != ARGUMENT_KEY)


def with_entry(request: Request, entry: Entry) -> Request:
    """For an entry whose key `is_run_key`. Raises LaunchError if its value does not fit."""
    try:
        if entry.key == "grid":
            return replace(request, grid=read_grid(entry.value))
        if entry.key == "group":
            return replace(request, group=read_group(entry.value))
        if entry.key == "run-shape":
            return replace(request, shape=parse_workgroup_size(entry.value))
        read_value(entry.value)
    except ValueError as error:
        raise LaunchError(f"`{entry.key}`: {error}") from None
    return replace(
        request, arguments=(*request.arguments, (entry.key.removeprefix(ARGUMENT_KEY), entry.value))
    )


def run_comment_lines(facts: Facts) -> list[int]:
    """The lines of the document that have a run's entries, among the comments right above the function."""
    function = facts.function
    buffer, found = function.scope.module.document.buffer, []
    for number in reversed(range(function.scope.segment.start + function.span.line)):
        line = buffer.line(number)
        if not line.lstrip().startswith(";"):
            break
        if (directive := read_directive(line)) and any(is_run_key(each.key) for each in directive.entries):
            found.append(number)
    return found[::-1]


def request_in_comments(facts: Facts) -> Request:
    """Raises LaunchError for a bad entry. Comments lie outside the function, so do not keep the answer."""
    buffer, request = facts.function.scope.module.document.buffer, Request()
    for number in run_comment_lines(facts):
        directive = read_directive(buffer.line(number))
        for entry in directive.entries if directive else ():
            if is_run_key(entry.key):
                request = with_entry(request, entry)
    return request


def comment_for(request: Request) -> str:
    """One line, without its end. The arguments' values must be text."""
    entries = [f"{ARGUMENT_KEY}{which}={value}" for which, value in request.arguments]
    for key, triple in zip(RUN_KEYS, (request.grid, request.group, request.shape), strict=True):
        if triple:
            entries.append(f"{key}={spelled(triple, 0 if key == 'group' else 1)}")
    for entry in entries:
        if re.search(r"[\s;]", entry) or entry.count("=") > 1:
            raise LaunchError(f"a comment cannot hold {entry!r}, since it has a space, `;` or second `=`")
    return f"; {MARKER} {' '.join(entries)}"


def command_for(path: str, facts: Facts, launch: Launch) -> str:
    """The `wavelens run` that repeats a launch, as far as its numbers and sizes can be written as flags."""
    plain, function = guess_launch(facts), facts.function
    words = ["wavelens", "run", path, "--function", function.name.strip('"')]
    target = facts.target
    if target.cpu_name and target.cpu_origin is Origin.CHOICE:
        words += "--mcpu", target.cpu_name
    if target.wave_size_origin is Origin.CHOICE:
        words += "--wave-size", str(target.wave_size)
    for argument, value, usual in zip(function.arguments, launch.arguments, plain.arguments, strict=True):
        text = _value_text(value)
        if text and argument.users and (text != _value_text(usual) or argument.index not in launch.guessed):
            words += "--arg", f"{argument.index}={text}"
        elif text is None and argument.index not in launch.guessed and hasattr(value, "nbytes"):
            words += "--arg", f"{argument.index}=arg{argument.index}.npy"
    if launch.shape != plain.shape or target.workgroup_size_origin is Origin.CHOICE:
        words += "--workgroup-size", spelled(launch.shape, 1)
    if launch.grid != plain.grid:
        words += "--grid", spelled(launch.grid, 1)
    if launch.only_group:
        words += "--group", spelled(launch.only_group, 0)
    return shlex.join(words)


def _value_text(value: Given) -> str | None:
    if isinstance(value, tuple):
        texts = [text for each in value if (text := _value_text(each))]
        return ",".join(texts) if len(texts) == len(value) else None
    if isinstance(value, Buffer):
        return None if value.size is None else f"buffer:{value.size}"
    if isinstance(value, int | float):
        return repr(value)
    return "null" if value is None else None


def spelled(triple: Iterable[int], default: int) -> str:
    numbers = list(triple)
    while len(numbers) > 1 and numbers[-1] == default:
        numbers.pop()
    return ",".join(map(str, numbers))
