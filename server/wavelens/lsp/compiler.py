"""Runs the user's llc on an open file, in the background, with progress that the user can cancel."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from wavelens.engine.results import Result
from wavelens.engine.steps import Steps
from wavelens.lsp.diagnostics import Publisher
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.progress import Progress
from wavelens.lsp.server import Server, refusal
from wavelens.toolchain.build import Build
from wavelens.toolchain.comparison import Comparison, compare_fix
from wavelens.toolchain.compiling import compile_document
from wavelens.toolchain.errors import Remedy, ToolchainError
from wavelens.toolchain.llc_options import LlcOptions

_T = TypeVar("_T")
_ADVICE = {
    Remedy.CHOOSE_GPU: "Choose a GPU for this file.",
    Remedy.NAME_LLC: "Name your llc in the setting {}.",
    Remedy.NAME_UPDATE_SCRIPTS: "Name it in the setting {}.",
    Remedy.MORE_TIME: "The setting {} can allow it longer.",
    Remedy.MORE_MEMORY: "The setting {} can allow it more.",
}


class Compiler:
    def __init__(self, server: Server, publisher: Publisher) -> None:
        self.is_enabled = True
        self._server = server
        self._publisher = publisher
        self.options = LlcOptions()
        self.update_scripts: str | None = None
        """The folder of the user's own `update_*_test_checks.py`."""
        self._compiles_on_save = False
        self._running: dict[str, asyncio.Task[Any]] = {}
        self._failures: WeakKeyDictionary[OpenFile, tuple[int, str]] = WeakKeyDictionary()
        self._last_warning: str | None = None

    def configure(self, given: object) -> None:
        """Only from the options of `initialize`. The settings that come later may be a workspace's."""
        for key, value in given.items() if isinstance(given, Mapping) else ():
            is_positive = isinstance(value, int | float) and not isinstance(value, bool) and 0 < value < 1e9
            match key, value:
                case _, None | "":
                    pass
                case "enabled", bool():
                    self.is_enabled = value
                case "compileOnSave", bool():
                    self._compiles_on_save = value
                case "path", str():
                    self.options = self.options._replace(path=value)
                case "updateScripts", str():
                    self.update_scripts = value
                case "timeoutSeconds", _ if is_positive:
                    self.options = self.options._replace(timeout_seconds=value)
                case "memoryMegabytes", _ if is_positive:
                    self.options = self.options._replace(memory_megabytes=int(value))
                case _:
                    self._server.warn(f"setting `llc.{key}`: {value!r} is not understood, so it is ignored.")

    async def compile(self, file: OpenFile) -> Build:
        """The result is kept, and given again, until the text or the target changes."""
        compiled = file.compiled
        if not compiled.is_current_from_llc:
            self._failures.pop(file, None)
            try:
                build = await self.run(
                    file, "Compiling", lambda stage: compile_document(file.analyzer, self.options, stage)
                )
            except JsonRpcException as error:
                if error.code == lsp.LSPErrorCodes.RequestFailed:
                    self._failures[file] = file.generation, error.message
                    self._publisher.announce_code(file)
                raise
            compiled.adopt(build)
            self._publisher.show_new_code(file)
        assert compiled.build
        return compiled.build

    async def compare(self, file: OpenFile, result: Result) -> Comparison:
        return await self.run(file, "Compiling", lambda _: compare_fix(file.analyzer, result, self.options))

    def failure_of(self, file: OpenFile) -> str | None:
        """Why the last attempt to compile came to nothing, unless the text or settings changed since."""
        generation, failure = self._failures.get(file, (None, None))
        return failure if generation == file.generation else None

    def cancel(self, file: OpenFile) -> bool:
        """Says whether llc was at work on the file."""
        running = self._running.get(file.uri)
        return running is not None and running.cancel()

    def on_save(self, file: OpenFile) -> None:
        if self.is_enabled and self._compiles_on_save:
            self._server.in_background(self._compile_quietly(file, file.generation))

    async def _compile_quietly(self, file: OpenFile, generation: int) -> None:
        try:
            file.require(generation)
            await self.compile(file)
            self._last_warning = None
        except JsonRpcException as error:
            # The same complaint at every save would be a nuisance.
            if generation == file.generation and error.message != self._last_warning:
                self._last_warning = error.message
                self._server.warn(error.message)

    async def run(
        self, file: OpenFile, title: str, start: Callable[[Callable[[str], None]], Steps[_T]]
    ) -> _T:
        """Runs the steps that `start` makes, in place of any that are under way for the file.

        `title` names the work, as in "Compiling". `start` is given a function that names each stage.
        """
        if not self.is_enabled:
            raise refusal("llc is never run in an untrusted workspace. Trust it to compile or to run a test.")
        self.cancel(file)
        task = asyncio.current_task()
        assert task
        self._running[file.uri] = task
        try:
            # Closing the generator is what ends llc, whichever way this block is left.
            with (
                Progress(self._server, title, on_cancel=task.cancel) as progress,
                closing(start(progress.describe)) as steps,
            ):
                return await file.run(steps, progress.tick)
        except ToolchainError as error:
            raise refusal_for(error) from None
        except JsonRpcException:
            message = f"{title} was stopped, because the text or its settings changed"
            raise JsonRpcException(message, code=lsp.LSPErrorCodes.ContentModified) from None
        finally:
            if self._running.get(file.uri) is task:
                del self._running[file.uri]


def refusal_for(error: ToolchainError) -> JsonRpcException:
    """In the words of an editor. Its `data` names the remedy, for a client that has a button for it."""
    if error.remedy is None:
        return refusal(error.problem)
    advice = _ADVICE.get(error.remedy, "The setting {} can mend that.")
    refused = refusal(f"{error.problem}. {advice.format(f'wavelens.{error.remedy.value}')}")
    refused.data = {"remedy": error.remedy.value}
    return refused
