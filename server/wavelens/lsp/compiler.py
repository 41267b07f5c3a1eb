"""Runs the user's llc on an open file, in the background, with progress that the user can cancel."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any, TypeVar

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
from wavelens.toolchain.errors import ToolchainError
from wavelens.toolchain.llc_options import LlcOptions

_T = TypeVar("_T")


class Compiler:
    def __init__(self, server: Server, publisher: Publisher) -> None:
        self.is_enabled = True
        self._server = server
        self._publisher = publisher
        self._options = LlcOptions()
        self._compiles_on_save = False
        self._running: dict[str, asyncio.Task[Any]] = {}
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
                    self._options = self._options._replace(path=value)
                case "timeoutSeconds", _ if is_positive:
                    self._options = self._options._replace(timeout_seconds=value)
                case "memoryMegabytes", _ if is_positive:
                    self._options = self._options._replace(memory_megabytes=int(value))
                case _:
                    self._server.warn(f"setting `llc.{key}`: {value!r} is not understood, so it is ignored.")

    async def compile(self, file: OpenFile) -> Build:
        """The result is kept, and given again, until the text or the target changes."""
        compiled = file.compiled
        if not compiled.is_current_from_llc:
            build = await self._run(file, lambda stage: compile_document(file.analyzer, self._options, stage))
            compiled.adopt(build)
            self._publisher.show_new_code(file)
        assert compiled.build
        return compiled.build

    async def compare(self, file: OpenFile, result: Result) -> Comparison:
        return await self._run(file, lambda _: compare_fix(file.analyzer, result, self._options))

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

    async def _run(self, file: OpenFile, start: Callable[[Callable[[str], None]], Steps[_T]]) -> _T:
        if not self.is_enabled:
            raise refusal("llc is never run in an untrusted workspace. Trust it to compile.")
        self.cancel(file)
        task = asyncio.current_task()
        assert task
        self._running[file.uri] = task
        try:
            # Closing the generator is what ends llc, whichever way this block is left.
            with (
                Progress(self._server, "Compiling", on_cancel=task.cancel) as progress,
                closing(start(progress.describe)) as steps,
            ):
                return await file.run(steps, progress.tick)
        except ToolchainError as error:
            raise refusal(str(error)) from None
        except JsonRpcException:
            message = "llc was stopped, because the text or its settings changed"
            raise JsonRpcException(message, code=lsp.LSPErrorCodes.ContentModified) from None
        finally:
            if self._running.get(file.uri) is task:
                del self._running[file.uri]
