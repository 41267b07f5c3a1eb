"""What each FileCheck command of the RUN lines asks for."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from wavelens.syntax.run_lines import Command, Flag, RunLine

DEFAULT_PREFIX = "CHECK"

_DEFAULT_COMMENT_PREFIXES = ("COM", "RUN")
_PREFIX = re.compile(r"[\w-]+", re.ASCII)
_DEFINITION = re.compile(r"D(?:#(?:%[^,]*,)?)?\s*(\$?\w+)\s*=")
_OFF = ("0", "false", "False", "FALSE")


class CheckRun(NamedTuple):
    run_line: int
    """Its number, from 1."""
    prefixes: tuple[str, ...]
    comment_prefixes: tuple[str, ...]
    variables: frozenset[str]
    """Those that `-D` defines."""
    scopes_variables: bool
    """With `--enable-var-scope`, each label forgets the variables whose names do not start with `$`."""
    needs_each_prefix: bool
    is_judged: bool
    """It takes its directives from the test itself, and is meant to pass."""
    is_understood: bool
    """False if a substitution of lit's may stand for more flags or prefixes."""
    reads_assembly: bool


def check_runs(run_lines: Iterable[RunLine]) -> tuple[CheckRun, ...]:
    return tuple(
        read_check_run(run_line, command)
        for run_line in run_lines
        for command in run_line.commands
        if command.tool == "FileCheck"
    )


def prefix_flags(command: Command) -> list[Flag]:
    return [flag for flag in command.flags if flag.name in ("check-prefix", "check-prefixes") and flag.value]


def read_check_run(run_line: RunLine, command: Command) -> CheckRun:
    named = [prefix for flag in prefix_flags(command) for prefix in (flag.value or "").split(",")]
    comments = [prefix for value in command.values("comment-prefixes") for prefix in value.split(",")]
    settings = (_DEFINITION.match(f"D{f.value}" if f.name == "D" else f"{f.name}=") for f in command.flags)
    files = [word.text for word in command.operands]
    is_understood = len(files) == 1 and all(map(_PREFIX.fullmatch, named))
    may_have_none = _is_on(command, "allow-unused-prefixes") or (
        command.has("implicit-check-not") and not named
    )
    return CheckRun(
        run_line.number,
        tuple(dict.fromkeys(filter(_PREFIX.fullmatch, named))) if named else (DEFAULT_PREFIX,),
        tuple(filter(_PREFIX.fullmatch, comments)) or _DEFAULT_COMMENT_PREFIXES,
        frozenset(found[1] for found in settings if found),
        scopes_variables=_is_on(command, "enable-var-scope"),
        needs_each_prefix=not may_have_none,
        is_judged=is_understood and files == ["%s"] and not command.expects_failure,
        is_understood=is_understood,
        reads_assembly=all(each is command or _prints_assembly(each) for each in run_line.commands),
    )


def _is_on(command: Command, name: str) -> bool:
    return any(flag.name == name and flag.value not in _OFF for flag in command.flags)


def _prints_assembly(command: Command) -> bool:
    prints_more = any(
        flag.name.startswith(("stop-", "print-", "debug", "filetype")) for flag in command.flags
    )
    return command.tool == "llc" and not (prints_more or command.expects_failure)
