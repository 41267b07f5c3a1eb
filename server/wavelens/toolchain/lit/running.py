"""Runs one RUN line's programs one after another, with no shell, in an empty folder."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from wavelens.engine.steps import Steps
from wavelens.syntax.run_lines import RunLine
from wavelens.toolchain.errors import ToolchainError
from wavelens.toolchain.includes import reads_other_files
from wavelens.toolchain.lit.mismatches import CHECK_FILE, Mismatch, mismatches_in
from wavelens.toolchain.lit.vetting import Stage, stages_of
from wavelens.toolchain.llc import Llc
from wavelens.toolchain.llc_options import LlcOptions
from wavelens.toolchain.process import CANNOT_START, Finished, encoded, started
from wavelens.toolchain.programs import find_program

_LAST_STATUS_WITHOUT_A_SIGNAL = 128
_LONGEST_COMPLAINT = 300


class Bench:
    """The user's LLVM programs, with a copy of the test in a folder of its own."""

    def __init__(self, folder: Path, options: LlcOptions) -> None:
        self.folder = folder
        self.copy = folder / CHECK_FILE
        self._options = options
        self._deadline = time.monotonic() + options.timeout_seconds

    def program(self, tool: str) -> Steps[str]:
        """opt and FileCheck are taken from the same LLVM as llc."""
        llc = Llc(self._options)
        yield from llc.identify()
        return llc.program if tool == "llc" else find_program(tool, beside=llc.program)

    def run(self, command: Sequence[str], text: str) -> Steps[Finished]:
        try:
            with started(command, text, self._options.memory_megabytes * 2**20, str(self.folder)) as running:
                finished = yield from running.wait(self._deadline)
        except TimeoutError:
            raise ToolchainError(f"the test was stopped after {self._options.timeout_seconds:g} s") from None
        except OSError as error:
            raise ToolchainError(f"could not run {command[0]}: {error.strerror or error}") from None
        if finished.status == CANNOT_START:
            raise ToolchainError(f"could not run {command[0]}: {first_complaint(finished)}")
        return finished


@contextmanager
def bench_for(text: str, options: LlcOptions) -> Iterator[Bench]:
    if reads_other_files(text):
        raise ToolchainError("the test is not run, because its assembly may include another file")
    with tempfile.TemporaryDirectory(prefix="wavelens-") as folder:
        bench = Bench(Path(folder), options)
        bench.copy.write_bytes(encoded(text))
        yield bench


def run_test(text: str, run_line: RunLine, options: LlcOptions) -> Steps[list[Mismatch]]:
    """Why the RUN line fails; empty if it passes. Raises ToolchainError if it cannot be run."""
    stages = stages_of(run_line)
    with bench_for(text, options) as bench:
        piped = ""
        for stage in stages:
            tool, given = stage.command.tool, text if stage.reads_the_test else piped
            files = [CHECK_FILE] if tool == "FileCheck" else ["-o", "-"]
            finished = yield from bench.run(
                [(yield from bench.program(tool)), *stage.arguments, *files], given
            )
            if failures := _failures(stage, finished, given):
                return failures
            piped = finished.errors if stage.passes_on_errors else ""
            if stage.passes_on_output:
                piped += finished.output
    return []


def first_complaint(finished: Finished) -> str:
    lines = [line.strip() for line in finished.errors.split("\n") if line.strip()]
    errors = [line for line in lines if "error" in line.lower()]
    return next(iter(errors or lines), f"status {finished.status}")[:_LONGEST_COMPLAINT]


def _failures(stage: Stage, finished: Finished, given: str) -> list[Mismatch]:
    command = stage.command
    has_crashed = finished.status > _LAST_STATUS_WITHOUT_A_SIGNAL
    if command.expects_failure:
        if finished.status and has_crashed == command.expects_crash:
            return []
        expected = "crash" if command.expects_crash else "fail without crashing"
        return [Mismatch(None, f"{command.tool} was expected to {expected}, and did not")]
    if not finished.status:
        return []
    mismatches = list(mismatches_in(finished.errors, given)) if command.tool == "FileCheck" else []
    return mismatches or [Mismatch(None, f"{command.tool} failed: {first_complaint(finished)}")]
