"""The server's state, and the way that features register with it."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Iterable
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from wavelens import __version__
from wavelens.lsp.capabilities import Capabilities
from wavelens.lsp.disk import path_of
from wavelens.lsp.housekeeping import Housekeeper
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.positions import Positions
from wavelens.lsp.protocol import Protocol
from wavelens.text.span import Edit
from wavelens.toolchain.sources import Sources

_Handler = TypeVar("_Handler", bound=Callable[[OpenFile, Any], object])
_PositionHandler = TypeVar("_PositionHandler", bound=Callable[[OpenFile, int, int], object])
_REFRESHES = {
    "inlayHint": lsp.WORKSPACE_INLAY_HINT_REFRESH,
    "codeLens": lsp.WORKSPACE_CODE_LENS_REFRESH,
    "semanticTokens": lsp.WORKSPACE_SEMANTIC_TOKENS_REFRESH,
}
_log = logging.getLogger(__name__)


def refusal(reason: str) -> JsonRpcException:
    """For a sound request that cannot be met. Editors show the reason to the user."""
    return JsonRpcException(reason, code=lsp.LSPErrorCodes.RequestFailed)


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self) -> None:
        super().__init__("wavelens", __version__, protocol_cls=Protocol)
        self.files: dict[str, OpenFile] = {}
        self.for_other_documents: dict[str, Callable[[Any], object]] = {}
        """By method, the handlers for a document that is not IR."""
        self.housekeeper = Housekeeper(self.protocol)
        self.on_progress_cancel: dict[int | str, Callable[[], object]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def client(self) -> Capabilities:
        return self.protocol.capabilities

    @property
    def roots(self) -> list[Path]:
        """The folders of the workspace."""
        uris = [*(folder.uri for folder in self.workspace.folders.values()), self.workspace.root_uri or ""]
        return list(dict.fromkeys(filter(None, map(path_of, uris))))

    def on_file(self, method: str, options: object = None) -> Callable[[_Handler], _Handler]:
        """Registers `handler(file, params)`, sync or async, for a standard request about one document.

        For a document that is not open, the reply is null.
        """

        def register(handler: _Handler) -> _Handler:
            def handle(params: Any) -> object:
                if file := self.files.get(params.text_document.uri):
                    return handler(file, params)
                other = self.for_other_documents.get(method)
                return other(params) if other else None

            self.feature(method, options)(handle)
            return handler

        return register

    def on_position(self, method: str) -> Callable[[_PositionHandler], _PositionHandler]:
        """Registers `handler(file, line, column)` for one of the server's own requests."""

        def register(handler: _PositionHandler) -> _PositionHandler:
            def handle(params: Any) -> object:
                match params:
                    case {"textDocument": {"uri": str(uri)}}:
                        file = self.files.get(uri)
                        return handler(file, *cursor_in(file, params.get("position"))) if file else None
                raise JsonRpcInvalidParams("expected a `textDocument` with a `uri`")

            self.feature(method)(handle)
            return handler

        return register

    def command_argument(self, arguments: tuple[Any, ...]) -> tuple[OpenFile, dict[str, Any]]:
        """For a command that takes one object with a `uri`."""
        match arguments:
            case [{"uri": str(uri)} as argument] if uri in self.files:
                return self.files[uri], argument
        raise JsonRpcInvalidParams("expected one argument: an object with the `uri` of an open document")

    def workspace_edit(self, file: OpenFile, edits: Iterable[Edit]) -> lsp.WorkspaceEdit:
        """Names the version where the client allows it, so that a late edit cannot land on newer text."""
        if not self.client.has("workspace.workspaceEdit.documentChanges"):
            return lsp.WorkspaceEdit(changes={file.uri: file.text_edits(edits)})
        document = lsp.OptionalVersionedTextDocumentIdentifier(uri=file.uri, version=file.version)
        return lsp.WorkspaceEdit(document_changes=[lsp.TextDocumentEdit(document, file.text_edits(edits))])

    def sources_of(self, file: OpenFile) -> Sources:
        """It remembers what it reads, so it serves one request."""
        return Sources(file.path, self.roots, file.analyzer.settings.source_map)

    def refresh_views(self, *only: str) -> None:
        """Tells the editor that hints, lenses and colours may differ although no text has changed."""
        for capability, method in _REFRESHES.items():
            if capability in (only or _REFRESHES) and self.client.has(
                f"workspace.{capability}.refreshSupport"
            ):
                self.protocol.send_request(method)

    def warn(self, message: str) -> None:
        self.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Warning, f"wavelens: {message}"))

    def in_background(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def report_server_error(self, error: Exception, source: object) -> None:
        """To the log, where pygls would pop up a message each time."""
        _log.error("%s", error, exc_info=True)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and task.exception():
            _log.error("a background task failed", exc_info=task.exception())


def cursor_in(file: Positions, position: object) -> tuple[int, int]:
    """Reads a position given as plain JSON. With none, it is the start of the file."""
    match position:
        case None:
            return 0, 0
        case {"line": int(line), "character": int(character)} if 0 <= line < 2**31 and 0 <= character < 2**31:
            return file.cursor(lsp.Position(line, character))
    raise JsonRpcInvalidParams("`position` must have a `line` and a `character`")
