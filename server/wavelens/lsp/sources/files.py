"""Keeps the open source files in step with the editor, and compiles one on request."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from lsprotocol import types as lsp

from wavelens.engine.settings import Settings
from wavelens.lsp.compiler import Compiler
from wavelens.lsp.configuration import Configuration
from wavelens.lsp.disk import path_of
from wavelens.lsp.server import Server, refusal
from wavelens.lsp.sources.document import SourceDocument
from wavelens.toolchain.builds.clang import ClangOptions, compile_source
from wavelens.toolchain.builds.folders import own_folder
from wavelens.toolchain.builds.of_source import default_places
from wavelens.toolchain.sources import is_kernel_source


class SourceFiles:
    def __init__(self, server: Server, configuration: Configuration, compiler: Compiler) -> None:
        self.documents: dict[str, SourceDocument] = {}
        self._server = server
        self._configuration = configuration
        self._compiler = compiler
        self._clang = ClangOptions()

    def configure(self, given: object) -> None:
        """Only from the options of `initialize`. The settings that come later may be a workspace's."""
        for key, value in given.items() if isinstance(given, Mapping) else ():
            match key, value:
                case _, None | "":
                    pass
                case "path", str():
                    self._clang = self._clang._replace(path=value)
                case "flags", list() if all(isinstance(each, str) for each in value):
                    self._clang = self._clang._replace(flags=tuple(value))
                case _:
                    self._server.warn(
                        f"setting `clang.{key}`: {value!r} is not understood, so it is ignored."
                    )

    def open(self, item: lsp.TextDocumentItem) -> bool:
        """Says whether it is a source file."""
        self.close(item.uri)
        path = path_of(item.uri)
        if path is None or item.language_id == "llvm" or not is_kernel_source(str(path)):
            return False
        surroundings = partial(self._surroundings, item.uri, path)
        self.documents[item.uri] = SourceDocument(self._server, item.uri, path, item.text, surroundings)
        return True

    def change(self, uri: str, changes: Sequence[lsp.TextDocumentContentChangeEvent]) -> None:
        if document := self.documents.get(uri):
            for change in changes:
                if edit := document.edit_of(change):
                    document.buffer.apply(edit)
            document.outdate()

    def close(self, uri: str) -> None:
        if document := self.documents.pop(uri, None):
            document.close()

    def outdate(self) -> None:
        for document in self.documents.values():
            document.outdate()

    def named_folders(self) -> list[Path]:
        """Those of the setting `builds`. A relative one starts at each folder of the workspace."""
        named = [Path(os.path.expanduser(each)) for each in self._configuration.builds]
        roots = self._server.roots
        return [root / each for each in named for root in ([Path()] if each.is_absolute() else roots)]

    async def compile(self, document: SourceDocument, mcpu: str | None) -> None:
        """Compiles the saved file. Raises ToolchainError."""
        if not self._compiler.is_enabled:
            raise refusal("No compiler is ever run in an untrusted workspace. Trust it to compile.")
        if document.path.suffix.lower() == ".py":
            raise refusal("Python is never run. Run the file yourself, and its builds will show up.")
        shown = (await document.overview()).survey.builds
        settings = self._configuration.settings_for(document.uri)
        mcpu = mcpu or self._clang.mcpu or settings.mcpu or next((each.stored.mcpu for each in shown), None)
        roots = (each for each in self._server.roots if document.path.is_relative_to(each))
        folder = next(roots, document.path.parent)
        with closing(
            compile_source(document.path, mcpu, self._clang, self._compiler.options, folder)
        ) as steps:
            await document.run(steps)
        document.outdate()

    def _surroundings(self, uri: str, path: Path) -> tuple[Settings, list[Path]]:
        named = self.named_folders()
        places = [own_folder(path), *named] if named else default_places(path, self._server.roots)
        return self._configuration.settings_for(uri), places
