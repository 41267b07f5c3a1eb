"""pygls's protocol, changed so that it keeps no text of its own, and answers and can cancel every request.

pygls still handles the life cycle, notifications and the server's own requests. Only its public members are
used, so any release of pygls 3 will do.
"""

import asyncio
import inspect
import json
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams, JsonRpcMethodNotFound
from pygls.protocol import LanguageServerProtocol

from wavelens.lsp.bulk import Serialised
from wavelens.lsp.capabilities import Capabilities
from wavelens.lsp.inbox import NOT_JSON, Inbox, Json

if TYPE_CHECKING:
    from cattrs import Converter
    from pygls.lsp.server import LanguageServer

_RequestId = int | str
_T = TypeVar("_T")

_SYNC_METHODS = (lsp.TEXT_DOCUMENT_DID_OPEN, lsp.TEXT_DOCUMENT_DID_CHANGE, lsp.TEXT_DOCUMENT_DID_CLOSE)
# Editors ask for these by themselves after every change, so an answer about older text is of no use.
_ASKED_AGAIN_AFTER_A_CHANGE = frozenset(
    {
        lsp.TEXT_DOCUMENT_CODE_ACTION,
        lsp.TEXT_DOCUMENT_CODE_LENS,
        lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT,
        lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL,
        lsp.TEXT_DOCUMENT_FOLDING_RANGE,
        lsp.TEXT_DOCUMENT_INLAY_HINT,
        lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL,
        lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE,
    }
)
_CANCELLED = lsp.LSPErrorCodes.RequestCancelled, "the request was cancelled"
_log = logging.getLogger(__name__)


class Protocol(LanguageServerProtocol):
    def __init__(self, server: "LanguageServer", converter: "Converter") -> None:
        super().__init__(server, converter)
        # pygls's own buffer splits lines where LSP does not, and copies the whole text at each keystroke.
        for method in _SYNC_METHODS:
            del self.fm.builtin_features[method]
        self.inbox = Inbox()
        self.capabilities = Capabilities()
        self._types = converter
        self._running: dict[_RequestId, asyncio.Future[Any]] = {}
        self._is_initialised = self._is_shutting_down = False

    def receive(self, message: object) -> bool:
        """Handles one message, and says whether it was a request."""
        if message is NOT_JSON:
            self._refuse(None, lsp.ErrorCodes.ParseError, "the message is not valid JSON")
        elif not isinstance(message, dict):
            self._refuse(None, lsp.ErrorCodes.InvalidRequest, "the message is not an object")
        elif "id" in message and "result" not in message and "error" not in message:
            self._receive_request(message)
            return True
        else:
            try:
                self._receive_other(message)
            except Exception:
                _log.warning("could not read a %r message", message.get("method"))
        return False

    def is_answering(self) -> bool:
        return bool(self._running)

    def structure(self, plain: object, kind: type[_T]) -> _T:
        return self._types.structure(plain, kind)

    def notify_plain(self, method: str, params: Json) -> None:
        """For large notifications: plain JSON serialises ten times faster than lsprotocol's classes."""
        self._write(json.dumps({"jsonrpc": self.VERSION, "method": method, "params": params}).encode())

    def _receive_other(self, message: Json) -> None:
        method = message.get("method")
        if method == lsp.CANCEL_REQUEST:
            if running := self._running.get(message["params"]["id"]):
                running.cancel()
        elif method == lsp.EXIT:
            self.handle_message(self.structure_message({"jsonrpc": self.VERSION, "method": method}))
        elif method is None or (self._is_initialised and method in lsp.METHOD_TO_TYPES):
            self.handle_message(self.structure_message(message))

    def _receive_request(self, request: Json) -> None:
        request_id = request["id"]
        if refusal := self._refusal(request):
            self._refuse(request_id if isinstance(request_id, _RequestId) else None, *refusal)
            return
        try:
            if request["method"] == lsp.INITIALIZE:
                self._initialise(request)
            elif request["method"] == lsp.SHUTDOWN:
                self._shut_down(request)
            elif inspect.isawaitable(outcome := self._handler_for(request)()):
                running = self._running[request_id] = asyncio.ensure_future(outcome)
                running.add_done_callback(partial(self._finished, request_id))
            else:
                self._reply(request_id, outcome)
        except Exception as error:
            self._fail(request_id, error)

    def _refusal(self, request: Json) -> tuple[int, str] | None:
        is_sound = isinstance(request.get("method"), str) and isinstance(request["id"], _RequestId)
        if not is_sound or request.get("jsonrpc") != self.VERSION:
            return lsp.ErrorCodes.InvalidRequest, "not a JSON-RPC 2.0 request"
        if self._is_shutting_down:
            return lsp.ErrorCodes.InvalidRequest, "the server is shutting down"
        if not self._is_initialised and request["method"] != lsp.INITIALIZE:
            return lsp.ErrorCodes.ServerNotInitialized, "the server has not been initialised"
        if self.inbox.is_cancelled(request):
            return _CANCELLED
        if request["method"] in _ASKED_AGAIN_AFTER_A_CHANGE and self.inbox.is_outdated(request):
            return lsp.LSPErrorCodes.ContentModified, "the document changed"
        return None

    def _initialise(self, request: Json) -> None:
        params = request.get("params")
        if not isinstance(params, dict):
            raise JsonRpcInvalidParams("invalid parameters for initialize")
        self.capabilities = Capabilities(params.get("capabilities"))
        params |= {"capabilities": self.capabilities.for_pygls(), "trace": None}
        self.handle_message(self._structured(request))
        self._is_initialised = True

    def _shut_down(self, request: Json) -> None:
        for running in self._running.values():
            running.cancel()
        request.pop("params", None)
        self.handle_message(self._structured(request))
        self._is_shutting_down = True

    def _handler_for(self, request: Json) -> Callable[[], object]:
        """With its arguments. The server's own requests get their parameters as plain JSON."""
        method = request["method"]
        if method == lsp.WORKSPACE_EXECUTE_COMMAND:
            params = self._structured(request).params
            if params.command not in self.fm.commands:
                raise JsonRpcInvalidParams(f"there is no command {params.command!r}")
            return partial(self.fm.commands[params.command], *(params.arguments or ()))
        if method not in self.fm.features:
            raise JsonRpcMethodNotFound.of(method)
        params = self._structured(request).params if method in lsp.METHOD_TO_TYPES else request.get("params")
        return partial(self.fm.features[method], params)

    def _structured(self, request: Json) -> Any:
        try:
            return self.structure_message(request)
        except JsonRpcException:
            raise JsonRpcInvalidParams(f"invalid parameters for {request['method']}") from None

    def _finished(self, request_id: _RequestId, running: asyncio.Future[Any]) -> None:
        self._running.pop(request_id, None)
        if running.cancelled():
            self._refuse(request_id, *_CANCELLED)
            return
        try:
            self._reply(request_id, running.result())
        except Exception as error:
            self._fail(request_id, error)

    def _fail(self, request_id: _RequestId, error: Exception) -> None:
        """A handler refuses a request by raising JsonRpcException. Anything else is a fault."""
        if isinstance(error, JsonRpcException):
            self._refuse(request_id, error.code, error.message, error.data)
        else:
            _log.error("a request failed, which is a bug in wavelens", exc_info=error)
            self._refuse(request_id, lsp.ErrorCodes.InternalError, f"{type(error).__name__}: {error}")

    def _refuse(self, request_id: _RequestId | None, code: int, message: str, data: object = None) -> None:
        error = {"code": code, "message": message} | ({} if data is None else {"data": data})
        self._write(json.dumps({"jsonrpc": self.VERSION, "id": request_id, "error": error}).encode())

    def _reply(self, request_id: _RequestId, result: object) -> None:
        if not isinstance(result, Serialised):
            result = Serialised([json.dumps(result, default=self._plain).encode()])
        self._write(
            b'{"jsonrpc":"2.0","id":%b,"result":' % json.dumps(request_id).encode(), *result.pieces, b"}"
        )

    def _plain(self, value: object) -> object:
        plain = self._types.unstructure(value)
        if plain is value:
            raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")
        return plain

    def _write(self, *pieces: bytes) -> None:
        assert self.writer
        # A client that has gone has closed its other stream too, which ends the server.
        with suppress(BrokenPipeError):
            self.writer.write(b"".join([b"Content-Length: %d\r\n\r\n" % sum(map(len, pieces)), *pieces]))
