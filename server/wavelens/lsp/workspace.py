"""Keeps the open files in step with the editor: their text, their settings and their chosen target."""

import asyncio
from collections.abc import Mapping
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams

from wavelens.engine.analyzer import Analyzer
from wavelens.engine.config_file import FILE_NAME
from wavelens.engine.garbage import collector
from wavelens.engine.settings import SettingError, read_cpu, read_wave_size
from wavelens.lsp.configuration import Configuration
from wavelens.lsp.diagnostics import Publisher
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.server import Server
from wavelens.text.limits import MAX_FILE_BYTES, TOO_LARGE
from wavelens.text.span import Edit

SET_TARGET = "wavelens.setTarget"

_RELEASE_DELAY_SECONDS = 0.2
_REFRESHES = {
    "inlay_hint": lsp.WORKSPACE_INLAY_HINT_REFRESH,
    "code_lens": lsp.WORKSPACE_CODE_LENS_REFRESH,
    "semantic_tokens": lsp.WORKSPACE_SEMANTIC_TOKENS_REFRESH,
}


def register(server: Server) -> None:
    configuration = Configuration(server)
    publisher = Publisher(server)

    def reconfigure() -> None:
        changed = False
        for file in server.files.values():
            settings = configuration.settings_for(file.uri)
            if settings != file.analyzer.settings:
                file.analyzer.configure(settings)
                publisher.restart(file)
                changed = True
        for capability, method in _REFRESHES.items():
            if changed and server.client_supports(f"workspace.{capability}.refresh_support"):
                server.protocol.send_request(method)

    def close(uri: str) -> None:
        if file := server.files.pop(uri, None):
            publisher.clear(file)
            server.in_background(_release(len(file.analyzer.document.buffer.lines), server))

    @server.feature(lsp.INITIALIZE)
    def initialize(params: lsp.InitializeParams) -> None:
        configuration.set_editor_settings(_section(params.initialization_options))

    @server.feature(lsp.INITIALIZED)
    def initialized(_: lsp.InitializedParams) -> None:
        if server.client_supports("workspace.did_change_watched_files.dynamic_registration"):
            options = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher(f"**/{FILE_NAME}")])
            watch = lsp.Registration(FILE_NAME, lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            server.client_register_capability(lsp.RegistrationParams([watch]))

    @server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: lsp.DidOpenTextDocumentParams) -> None:
        document = params.text_document
        close(document.uri)
        if len(document.text) > MAX_FILE_BYTES:
            server.warn(f"{document.uri} is {TOO_LARGE}.")
            return
        analyzer = Analyzer(document.text, configuration.settings_for(document.uri))
        encoding = server.server_capabilities.position_encoding or lsp.PositionEncodingKind.Utf16
        file = OpenFile(document.uri, document.version, analyzer, lsp.PositionEncodingKind(encoding).value)
        server.files[file.uri] = file
        publisher.restart(file)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: lsp.DidChangeTextDocumentParams) -> None:
        if file := server.files.get(params.text_document.uri):
            for change in params.content_changes:
                if isinstance(change, lsp.TextDocumentContentChangePartial):
                    file.analyzer.apply(Edit(file.span(change.range), change.text))
                elif edit := file.analyzer.document.buffer.difference(change.text):
                    file.analyzer.apply(edit)
            file.version = params.text_document.version
            publisher.restart(file)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: lsp.DidCloseTextDocumentParams) -> None:
        close(params.text_document.uri)

    # Saving is the fallback for editors that watch no files.
    @server.feature(lsp.TEXT_DOCUMENT_DID_SAVE, lsp.SaveOptions(include_text=False))
    @server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def reread_config(_: lsp.DidSaveTextDocumentParams | lsp.DidChangeWatchedFilesParams) -> None:
        reconfigure()

    @server.feature(lsp.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def did_change_configuration(params: lsp.DidChangeConfigurationParams) -> None:
        def adopt(section: object) -> None:
            configuration.set_editor_settings(section)
            reconfigure()

        if isinstance(params.settings, Mapping) and "wavelens" in params.settings:
            adopt(params.settings["wavelens"])
        elif server.client_supports("workspace.configuration"):
            request = lsp.ConfigurationParams([lsp.ConfigurationItem(section="wavelens")])
            server.workspace_configuration(
                request, lambda found: adopt(found[0]) if found and found[0] else None
            )

    @server.command(SET_TARGET)
    def set_target(*arguments: Any) -> None:
        choice = arguments[0] if len(arguments) == 1 and isinstance(arguments[0], Mapping) else {}
        file = server.files.get(str(choice.get("uri")))
        if file is None:
            raise JsonRpcInvalidParams("expected one argument: an object with the `uri` of an open document")
        cpu, wave_size = choice.get("mcpu"), choice.get("waveSize")
        try:
            chosen = (
                None if cpu is None else read_cpu(cpu),
                None if wave_size is None else read_wave_size(wave_size),
            )
        except SettingError as error:
            raise JsonRpcInvalidParams(str(error)) from None
        file.chosen_mcpu, file.chosen_wave_size = chosen
        reconfigure()


def _section(options: object) -> object:
    return options.get("wavelens", options) if isinstance(options, Mapping) else None


async def _release(lines: int, server: Server) -> None:
    # The cancelled analysis and any outdated requests must first let go of the file.
    await asyncio.sleep(_RELEASE_DELAY_SECONDS)
    collector.release(lines, sum(len(file.analyzer.document.buffer.lines) for file in server.files.values()))
