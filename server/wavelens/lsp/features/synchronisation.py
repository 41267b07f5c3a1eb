"""The messages by which the editor keeps the server up to date: text, settings and the chosen target."""

from collections.abc import Mapping
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams

from wavelens.engine.config_file import FILE_NAME
from wavelens.engine.settings import SettingError, read_cpu, read_wave_size
from wavelens.lsp.server import Server
from wavelens.lsp.sources.files import SourceFiles
from wavelens.lsp.workspace import Workspace

SET_TARGET = "wavelens.setTarget"


def register(server: Server, workspace: Workspace, sources: SourceFiles) -> None:
    @server.feature(lsp.INITIALIZE)
    def initialize(params: lsp.InitializeParams) -> None:
        options = params.initialization_options
        section = options.get("wavelens", options) if isinstance(options, Mapping) else None
        workspace.configuration.set_editor_settings(section)
        workspace.compiler.configure(section.get("llc") if isinstance(section, Mapping) else None)
        sources.configure(section.get("clang") if isinstance(section, Mapping) else None)
        server.in_background(workspace.watch_disk())

    @server.feature(lsp.INITIALIZED)
    def initialized(_: lsp.InitializedParams) -> None:
        if server.client.has("workspace.didChangeWatchedFiles.dynamicRegistration"):
            options = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher(f"**/{FILE_NAME}")])
            watch = lsp.Registration(FILE_NAME, lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            server.client_register_capability(lsp.RegistrationParams([watch]))

    @server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: lsp.DidOpenTextDocumentParams) -> None:
        document = params.text_document
        if not sources.open(document):
            workspace.open(document.uri, document.version, document.text)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: lsp.DidChangeTextDocumentParams) -> None:
        workspace.change(params.text_document.uri, params.text_document.version, params.content_changes)
        sources.change(params.text_document.uri, params.content_changes)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: lsp.DidCloseTextDocumentParams) -> None:
        workspace.close(params.text_document.uri)
        sources.close(params.text_document.uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_SAVE, lsp.SaveOptions(include_text=False))
    def did_save(params: lsp.DidSaveTextDocumentParams) -> None:
        workspace.reconfigure()
        sources.outdate()
        if file := server.files.get(params.text_document.uri):
            workspace.compiler.on_save(file)

    @server.feature(lsp.WINDOW_WORK_DONE_PROGRESS_CANCEL)
    def cancel_progress(params: lsp.WorkDoneProgressCancelParams) -> None:
        if cancel := server.on_progress_cancel.get(params.token):
            cancel()

    @server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def did_change_watched_files(_: lsp.DidChangeWatchedFilesParams) -> None:
        workspace.reconfigure()

    @server.feature(lsp.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def did_change_configuration(params: lsp.DidChangeConfigurationParams) -> None:
        def adopt(section: object) -> None:
            workspace.configuration.set_editor_settings(section)
            workspace.reconfigure()

        if isinstance(params.settings, Mapping) and "wavelens" in params.settings:
            adopt(params.settings["wavelens"])
        elif server.client.has("workspace.configuration"):
            request = lsp.ConfigurationParams([lsp.ConfigurationItem(section="wavelens")])
            server.workspace_configuration(
                request, lambda found: adopt(found[0]) if found and found[0] else None
            )

    @server.command(SET_TARGET)
    def set_target(*arguments: Any) -> None:
        file, choice = server.command_argument(arguments)
        cpu, wave_size = choice.get("mcpu"), choice.get("waveSize")
        try:
            chosen = (
                None if cpu is None else read_cpu(cpu),
                None if wave_size is None else read_wave_size(wave_size),
            )
        except SettingError as error:
            raise JsonRpcInvalidParams(str(error)) from None
        file.chosen_mcpu, file.chosen_wave_size = chosen
        workspace.reconfigure()
