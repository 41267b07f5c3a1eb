"""Finds the user's llc, and runs it."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from wavelens.engine.steps import Steps
from wavelens.toolchain.errors import Remedy, ToolchainError
from wavelens.toolchain.includes import require_no_inclusion
from wavelens.toolchain.llc_options import LlcOptions
from wavelens.toolchain.process import CANNOT_START, Finished, Running, started
from wavelens.toolchain.programs import find_program, programs_named, version_in_name

_VERSION = re.compile(r"LLVM version ([0-9]{1,3}(?:\.[0-9]+)*)")
_OUT_OF_MEMORY = re.compile(r"LLVM ERROR: out of memory|std::bad_alloc|failed to map segment")


class Llc:
    """The user's llc, for one request. Its time runs from when it is found."""

    def __init__(self, options: LlcOptions) -> None:
        self.program = find_program("llc", options.path, remedy=Remedy.NAME_LLC)
        self._newest = self.program if options.path else programs_named("llc")[-1]
        self.version = ""
        self._options = options
        self._deadline = time.monotonic() + options.timeout_seconds

    def __str__(self) -> str:
        return f"llc {self.version}"

    @property
    def major_version(self) -> int:
        return int(self.version.partition(".")[0])

    def identify(self) -> Steps[None]:
        """Reads its version, and makes sure that it can compile for AMDGPU."""
        answer = yield from self.run(["--version"], "")
        version = _VERSION.search(answer.output)
        if version is None:
            raise ToolchainError(f"{self.program} does not answer --version as llc does", Remedy.NAME_LLC)
        self.version = version[1]
        if self._newest != self.program and version_in_name(self._newest) > self.major_version:
            # On Debian, `llc` is often years older than the `llc-22` beside it.
            self.program = self._newest
            return (yield from self.identify())
        if "Registered Targets" in answer.output and not re.search(r"\bamd(gcn|gpu)\b", answer.output):
            raise ToolchainError(f"{self.program} was built without AMDGPU", Remedy.NAME_LLC)

    def run(self, flags: Sequence[str], text: str) -> Steps[Finished]:
        with self.start(flags, text) as running:
            return (yield from self.wait(running))

    @contextmanager
    def start(self, flags: Sequence[str], text: str) -> Iterator[Running]:
        require_no_inclusion(text)
        try:
            with started([self.program, *flags], text, self._options.memory_megabytes * 2**20) as running:
                yield running
        except OSError as error:
            raise ToolchainError(f"could not run {self.program}: {error.strerror or error}") from None

    def wait(self, running: Running) -> Steps[Finished]:
        try:
            finished = yield from running.wait(self._deadline)
        except TimeoutError:
            problem = f"llc was stopped after {self._options.timeout_seconds:g} s"
            raise ToolchainError(problem, Remedy.MORE_TIME) from None
        if finished.status and _OUT_OF_MEMORY.search(finished.errors):
            problem = f"llc needs more than {self._options.memory_megabytes:,} MB"
            raise ToolchainError(problem, Remedy.MORE_MEMORY)
        if finished.status == CANNOT_START:
            raise ToolchainError(f"could not run {self.program}: {finished.errors.strip()[:300]}")
        return finished
