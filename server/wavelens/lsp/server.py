"""The server's state, and the way that features register with it."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Coroutine
from operator import attrgetter
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from wavelens import __version__
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.protocol import Protocol

_Handler = TypeVar("_Handler", bound=Callable[[OpenFile, Any], object])
_ROUTINE_REFUSALS = (
    lsp.ErrorCodes.InvalidParams,
    lsp.ErrorCodes.MethodNotFound,
    lsp.LSPErrorCodes.ContentModified,
    lsp.LSPErrorCodes.RequestFailed,
)
_log = logging.getLogger(__name__)


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self) -> None:
        super().__init__("wavelens", __version__, protocol_cls=Protocol)
        self.files: dict[str, OpenFile] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    def on_file(self, method: str, options: object = None) -> Callable[[_Handler], _Handler]:
        """Registers `handler(file, params)`, sync or async, for a request about one open document.

        For a document that is not open, the reply is null.
        """

        def register(handler: _Handler) -> _Handler:
            async def handle(params: Any) -> object:
                document = getattr(params, "text_document", None) or getattr(params, "textDocument", None)
                uri = getattr(document, "uri", None)
                if not isinstance(uri, str):
                    raise JsonRpcInvalidParams("expected a `textDocument` with a `uri`")
                file = self.files.get(uri)
                result = handler(file, params) if file else None
                return await result if inspect.isawaitable(result) else result

            self.feature(method, options)(handle)
            return handler

        return register

    def client_supports(self, path: str) -> Any:
        """The capability at a path such as `workspace.inlay_hint.refresh_support`; None if it is absent."""
        # attrgetter interns the names. Fresh strings would linger in Python's attribute cache, and pin
        # the memory of a closed file around them.
        try:
            return attrgetter(path)(self.client_capabilities)
        except AttributeError:
            return None

    def workspace_edit(self, file: OpenFile, edits: list[lsp.TextEdit]) -> lsp.WorkspaceEdit:
        """Names the version where the client allows it, so that a late edit cannot land on newer text."""
        if not self.client_supports("workspace.workspace_edit.document_changes"):
            return lsp.WorkspaceEdit(changes={file.uri: edits})
        document = lsp.OptionalVersionedTextDocumentIdentifier(uri=file.uri, version=file.version)
        return lsp.WorkspaceEdit(document_changes=[lsp.TextDocumentEdit(document, edits)])

    def warn(self, message: str) -> None:
        self.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Warning, f"wavelens: {message}"))

    def in_background(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def report_server_error(self, error: Exception, source: object) -> None:
        """To the log, where pygls would pop up a message each time."""
        if getattr(error, "code", None) not in _ROUTINE_REFUSALS:
            _log.error("%s", error, exc_info=True)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and task.exception():
            _log.error("a background task failed", exc_info=task.exception())
