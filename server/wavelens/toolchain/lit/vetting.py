"""Turns a RUN line into arguments for opt, llc and FileCheck, or refuses it with the reason.

Nothing of the line reaches a program but flags that are known to be harmless. The test's text goes in on
standard input, so no path of the line's is ever used.
"""

import re
from typing import NamedTuple

from wavelens.syntax.run_lines import Command, Redirection, RunLine
from wavelens.toolchain.errors import ToolchainError
from wavelens.toolchain.harmless_flags import as_argument, is_harmless

TOOLS = ("opt", "llc", "FileCheck")

_THIS_FILE = "%s"
_NOWHERE = "/dev/null"
_BARE_PROGRAM = re.compile(rf"%?(?:{'|'.join(TOOLS)})(?:-[0-9]+)?")
_SUBSTITUTION = re.compile(r"%(?:[sStTp{/]|if\b)")
_READS_THIS_FILE = Redirection("<", _THIS_FILE)
_MERGES_ERRORS = Redirection("2>&1", None)
_DISCARDS_OUTPUT = (Redirection(">", _NOWHERE), Redirection("1>", _NOWHERE))
_DISCARDS_ERRORS = Redirection("2>", _NOWHERE)
_ALLOWED = (_READS_THIS_FILE, _MERGES_ERRORS, *_DISCARDS_OUTPUT, _DISCARDS_ERRORS)


class Stage(NamedTuple):
    """One program of a pipeline."""

    command: Command
    arguments: list[str]
    reads_the_test: bool
    """Or else it reads what the stage before it wrote."""
    passes_on_output: bool
    passes_on_errors: bool


def stages_of(run_line: RunLine) -> list[Stage]:
    """Raises ToolchainError."""
    try:
        if not run_line.commands:
            raise ToolchainError("it has no command")
        return [_stage(command) for command in run_line.commands]
    except ToolchainError as error:
        raise ToolchainError(f"the RUN line on line {run_line.span.line + 1} is not run: {error}") from None


def _stage(command: Command) -> Stage:
    tool = command.tool
    if command.follows not in (None, "|"):
        raise ToolchainError(f"`{command.follows}` needs a shell, and only pipes are followed")
    if not _BARE_PROGRAM.fullmatch(command.program.text):
        raise ToolchainError(
            f"it starts `{command.program.text}`, and only your opt, llc and FileCheck are run"
        )
    for operator, file in (each for each in command.redirections if each not in _ALLOWED):
        raise ToolchainError(f"`{operator} {file or ''}` uses another file than the test")
    operands = [word.text for word in command.operands if word.text != "-"]
    for operand in (each for each in operands if each != _THIS_FILE):
        raise ToolchainError(f"`{operand}` is another file than the test")
    if tool == "FileCheck" and not operands:
        raise ToolchainError("FileCheck is not given `%s`")
    outputs = command.values("o")
    for output in (each for each in outputs if each not in ("-", _NOWHERE)):
        raise ToolchainError(f"`-o {output}` writes a file")
    redirections = command.redirections
    return Stage(
        command,
        _arguments(command),
        reads_the_test=_READS_THIS_FILE in redirections or (tool != "FileCheck" and bool(operands)),
        passes_on_output=_NOWHERE not in outputs
        and not any(each in redirections for each in _DISCARDS_OUTPUT),
        passes_on_errors=_MERGES_ERRORS in redirections,
    )


def _arguments(command: Command) -> list[str]:
    flags = [flag for flag in command.flags if flag.name != "o"]
    for flag in flags:
        if not is_harmless(flag, command.tool):
            raise ToolchainError(f"`{as_argument(flag)}` is not known to name no file and load no code")
        if _SUBSTITUTION.search(as_argument(flag)):
            raise ToolchainError(f"`{as_argument(flag)}` needs one of lit's substitutions")
    arguments = list(map(as_argument, flags))
    if command.tool == "opt" and not command.has("S"):
        arguments.append("-S")  # Pipes carry text here, which the next program reads as well as bitcode.
    return arguments
