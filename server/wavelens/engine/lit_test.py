"""What a file's RUN lines make of it as a test: which targets it is for, and whether llc ever reads it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wavelens.amdgpu.target import Claim, Origin, Target, resolve_target
from wavelens.syntax.run_lines import RunLine, read_run_lines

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


class _Reading(NamedTuple):
    """As much of a RUN line as bears on findings, apart from its target."""

    number: int
    is_compiled: bool
    files: frozenset[str]


class LitTest:
    """A file with no RUN line is one too, of which nothing here holds."""

    def __init__(self, directives: Sequence[str]) -> None:
        self.run_lines = read_run_lines(directives)
        self.has_checks = any(each.runs("FileCheck") for each in self.run_lines)
        is_expected_to_fail = any(map(_EXPECTED_TO_FAIL.search, directives))
        self._readings = [
            _Reading(each.number, not is_expected_to_fail and _compiles(each), _files_of(each))
            for each in self.run_lines
        ]

    def is_judged_like(self, other: "LitTest") -> bool:
        return (self.has_checks, self._readings) == (other.has_checks, other._readings)

    def targets(self, claims: Sequence[Claim], triple: str | None, part: str | None) -> list[TestedTarget]:
        """The AMDGPU targets that the RUN lines read a module for. `part` is its name under `split-file`."""
        general = [claim for claim in claims if claim.origin is not Origin.RUN_LINE]
        by_line: dict[int, list[Claim]] = {}
        for claim in claims:
            if claim.run_line:
                by_line.setdefault(claim.run_line, []).append(claim)
        found: dict[tuple[Target, str | None], TestedTarget] = {}
        for number, is_compiled, _ in self._readings_of(part):
            own = [[claim] for claim in by_line.get(number, ())] or ([[]] if is_compiled else [])
            for target in (resolve_target([*general, *each], triple) for each in own):
                key = target, target.triple
                if target.is_amdgpu and (key in found or len(found) < MOST_TARGETS):
                    tested = found.setdefault(key, TestedTarget(target, [], []))
                    tested.run_lines.append(number)
                    if is_compiled:
                        tested.compiling.append(number)
        return list(found.values())

    def _readings_of(self, part: str | None) -> list[_Reading]:
        def names_the_part(reading: _Reading) -> bool:
            return any(file == part or file.endswith(f"/{part}") for file in reading.files)

        return (list(filter(names_the_part, self._readings)) if part else []) or self._readings


def _compiles(run_line: RunLine) -> bool:
    for command in run_line.commands:
        if command.tool == "opt":
            return False  # A later llc reads what opt makes of the file.
        if command.tool in _COMPILERS:
            return not (command.expects_failure or command.has(*_FLAGS_THAT_SKIP_THE_BACKEND))
    return False


def _files_of(run_line: RunLine) -> frozenset[str]:
    operands = (word.text for command in run_line.commands for word in command.operands)
    redirected = (each.file for command in run_line.commands for each in command.redirections if each.file)
    return frozenset((*operands, *redirected))
