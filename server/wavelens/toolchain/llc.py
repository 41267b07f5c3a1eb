"""Finds the user's llc, and runs it."""

import glob
import os
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from wavelens.engine.steps import Steps
from wavelens.toolchain.errors import ToolchainError
from wavelens.toolchain.llc_options import LlcOptions
from wavelens.toolchain.process import CANNOT_START, Finished, Running, started

HOW_TO_NAME_LLC = "with --llc or the user setting `wavelens.llc.path`"

_VERSIONED_NAME = re.compile(r"llc-([0-9]{1,3})")
_VERSION = re.compile(r"LLVM version ([0-9]{1,3}(?:\.[0-9]+)*)")
_OUT_OF_MEMORY = re.compile(r"LLVM ERROR: out of memory|std::bad_alloc|failed to map segment")


class Llc:
    """The user's llc, for one request. Its time runs from when it is found."""

    def __init__(self, options: LlcOptions) -> None:
        self.program, self._sibling = (_named(options.path), None) if options.path else _on_path()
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
            raise ToolchainError(
                f"{self.program} does not answer --version as llc does; name llc {HOW_TO_NAME_LLC}"
            )
        self.version = version[1]
        if self._sibling and _version_in_name(self._sibling) > self.major_version:
            # On Debian, `llc` is often years older than the `llc-22` beside it.
            self.program, self._sibling = self._sibling, None
            return (yield from self.identify())
        if "Registered Targets" in answer.output and not re.search(r"\bamd(gcn|gpu)\b", answer.output):
            raise ToolchainError(
                f"{self.program} was built without AMDGPU; name another llc {HOW_TO_NAME_LLC}"
            )

    def run(self, flags: Sequence[str], text: str) -> Steps[Finished]:
        with self.start(flags, text) as running:
            return (yield from self.wait(running))

    @contextmanager
    def start(self, flags: Sequence[str], text: str) -> Iterator[Running]:
        try:
            with started([self.program, *flags], text, self._options.memory_megabytes * 2**20) as running:
                yield running
        except OSError as error:
            raise ToolchainError(f"could not run {self.program}: {error.strerror or error}") from None

    def wait(self, running: Running) -> Steps[Finished]:
        try:
            finished = yield from running.wait(self._deadline)
        except TimeoutError:
            raise ToolchainError(
                f"llc was stopped after {self._options.timeout_seconds:g} s; allow it longer with "
                "--llc-timeout or the user setting `wavelens.llc.timeoutSeconds`"
            ) from None
        if finished.status and _OUT_OF_MEMORY.search(finished.errors):
            raise ToolchainError(
                f"llc needs more than {self._options.memory_megabytes:,} MB; allow it more with --llc-memory "
                "or the user setting `wavelens.llc.memoryMegabytes`"
            )
        if finished.status == CANNOT_START:
            raise ToolchainError(f"could not run {self.program}: {finished.errors.strip()[:300]}")
        return finished


def _named(given: str) -> str:
    given = os.path.expanduser(given)
    if os.path.dirname(given) and not os.path.isabs(given):
        raise ToolchainError(f"the path of llc must be absolute, not {given}")
    for candidate in [given] if os.path.isabs(given) else (os.path.join(each, given) for each in _folders()):
        if found := _executable(candidate):
            return found
    raise ToolchainError(f"there is no program {given}; name your llc {HOW_TO_NAME_LLC}")


def _on_path() -> tuple[str, str | None]:
    """From the first folder that has one: `llc`, and the newest `llc-N` beside it; or just the latter."""
    for folder in _folders():
        versioned = filter(_version_in_name, glob.glob(os.path.join(glob.escape(folder), "llc-*")))
        newest = max(filter(_executable, versioned), key=_version_in_name, default=None)
        if plain := _executable(os.path.join(folder, "llc")):
            return plain, newest
        if newest:
            return newest, None
    raise ToolchainError(f"found no llc on PATH; install LLVM or ROCm, or name your llc {HOW_TO_NAME_LLC}")


def _folders() -> list[str]:
    """A relative entry of PATH is left out, since it would let the current folder supply the program."""
    return [folder for folder in os.get_exec_path() if os.path.isabs(folder)]


def _executable(path: str) -> str | None:
    return shutil.which(path) or shutil.which(f"{path}.exe")


def _version_in_name(path: str) -> int:
    found = _VERSIONED_NAME.fullmatch(os.path.basename(path))
    return int(found[1]) if found else 0
