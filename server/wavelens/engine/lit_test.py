"""What a file's RUN lines make of it as a test: which targets it is for, and whether llc ever reads it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wavelens.amdgpu.target import Claim, Origin, Target, resolve_target
from wavelens.syntax.run_lines import Command, RunLine, read_run_lines

MOST_TARGETS = 32

_COMPILERS = ("llc", "clang", "clang++", "clang_cc1", "hipcc", "llvm-lto", "llvm-lto2", "ld.lld")
_FLAGS_THAT_SKIP_THE_BACKEND = ("emit-llvm", "start-after", "start-before", "run-pass")
_EXPECTED_TO_FAIL = re.compile(r"XFAIL:\s*\*")


class TestedTarget(NamedTuple):
    target: Target
    run_lines: list[int]
    """The numbers of those that name it."""
    compiling: list[int]
    """Of those, the ones that give the module to llc and expect it to compile."""


class LitTest:
    """A file with no RUN line is one too, of which nothing here holds."""

    def __init__(self, directives: Sequence[str]) -> None:
        self.run_lines = read_run_lines(directives)
        self.has_checks = any(each.runs("FileCheck") for each in self.run_lines)
        self.text = [line for line in directives if "RUN:" in line or "XFAIL:" in line]
        """All that it was read from."""
        self._is_expected_to_fail = any(map(_EXPECTED_TO_FAIL.search, self.text))

    def targets(self, claims: Sequence[Claim], triple: str | None, part: str | None) -> list[TestedTarget]:
        """The AMDGPU targets that the RUN lines read a module for. `part` is its name under `split-file`."""
        general = [claim for claim in claims if claim.origin is not Origin.RUN_LINE]
        by_line: dict[int, list[Claim]] = {}
        for claim in claims:
            if claim.run_line:
                by_line.setdefault(claim.run_line.number, []).append(claim)
        found: dict[tuple[Target, str | None], TestedTarget] = {}
        for run_line in self._reading(part):
            is_compiled = not self._is_expected_to_fail and _compiles(run_line)
            own = [[claim] for claim in by_line.get(run_line.number, ())] or ([[]] if is_compiled else [])
            for target in (resolve_target([*general, *each], triple) for each in own):
                key = target, target.triple
                if target.is_amdgpu and (key in found or len(found) < MOST_TARGETS):
                    tested = found.setdefault(key, TestedTarget(target, [], []))
                    tested.run_lines.append(run_line.number)
                    if is_compiled:
                        tested.compiling.append(run_line.number)
        return list(found.values())

    def _reading(self, part: str | None) -> list[RunLine]:
        naming = [each for each in self.run_lines if part and any(_names(c, part) for c in each.commands)]
        return naming or self.run_lines


def _compiles(run_line: RunLine) -> bool:
    for command in run_line.commands:
        if command.tool == "opt":
            return False  # A later llc reads what opt makes of the file.
        if command.tool in _COMPILERS:
            return not (command.expects_failure or command.has(*_FLAGS_THAT_SKIP_THE_BACKEND))
    return False


def _names(command: Command, file_name: str) -> bool:
    files = [*(word.text for word in command.operands), *(each.file or "" for each in command.redirections)]
    return any(file == file_name or file.endswith(f"/{file_name}") for file in files)
