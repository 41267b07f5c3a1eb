"""pygls's protocol, changed so that it keeps no text of its own and answers every request."""

import json
import logging
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.protocol import LanguageServerProtocol

from wavelens.lsp.bulk import Serialised

_SYNC_METHODS = (lsp.TEXT_DOCUMENT_DID_OPEN, lsp.TEXT_DOCUMENT_DID_CHANGE, lsp.TEXT_DOCUMENT_DID_CLOSE)
_T = TypeVar("_T")
_log = logging.getLogger(__name__)


class Protocol(LanguageServerProtocol):
    def receive(self, body: bytes) -> bool:
        """Handles one message, and says whether it was a request."""
        try:
            data = json.loads(body)
        except (ValueError, RecursionError):
            self._refuse(None, lsp.ErrorCodes.ParseError, "the message is not valid JSON")
            return False
        if not isinstance(data, dict):
            self._refuse(None, lsp.ErrorCodes.InvalidRequest, "the message is not an object")
            return False
        is_request = "id" in data and "result" not in data and "error" not in data
        if is_request and (refusal := self._refusal(data)):
            self._refuse(data["id"] if isinstance(data["id"], int | str) else None, *refusal)
            return False
        try:
            if data.get("method") in (lsp.SHUTDOWN, lsp.EXIT):
                data.pop("params", None)
            elif "method" in data and data["method"] not in lsp.METHOD_TO_TYPES:
                data.setdefault("params", None)
            self.handle_message(self.structure_message(data))
        except Exception:
            _log.warning("could not read a %r message", data.get("method"))
            if is_request:
                self._refuse(
                    data["id"], lsp.ErrorCodes.InvalidParams, f"invalid parameters for {data['method']}"
                )
        return is_request

    def structure(self, plain: object, kind: type[_T]) -> _T:
        return self._converter.structure(plain, kind)

    def notify_plain(self, method: str, params: dict[str, Any]) -> None:
        """For large notifications: plain JSON serialises ten times faster than lsprotocol's classes."""
        self._send_data({"jsonrpc": self.VERSION, "method": method, "params": params})

    def _refusal(self, request: dict[str, Any]) -> tuple[int, str] | None:
        is_sound = isinstance(request.get("method"), str) and isinstance(request["id"], int | str)
        if not is_sound or request.get("jsonrpc") != self.VERSION:
            return lsp.ErrorCodes.InvalidRequest, "not a JSON-RPC 2.0 request"
        if self._shutdown:
            return lsp.ErrorCodes.InvalidRequest, "the server is shutting down"
        if self._workspace is None and request["method"] != lsp.INITIALIZE:
            return lsp.ErrorCodes.ServerNotInitialized, "the server has not been initialised"
        return None

    def _refuse(self, request_id: int | str | None, code: int, message: str) -> None:
        self._send_data(
            {"jsonrpc": self.VERSION, "id": request_id, "error": {"code": code, "message": message}}
        )

    def _register_builtin_features(self) -> None:
        """pygls's own buffer splits lines where LSP does not, and copies the whole text at each keystroke."""
        super()._register_builtin_features()  # type: ignore[no-untyped-call]
        for method in _SYNC_METHODS:
            del self.fm.builtin_features[method]

    def _send_response(
        self, msg_id: int | str, result: Any = None, error: lsp.ResponseError | None = None
    ) -> None:
        if error is not None:
            self._refuse(msg_id, error.code, error.message)
            return
        # Serialised here, because pygls would drop the reply if that failed.
        try:
            is_json = isinstance(result, Serialised)
            pieces = (
                result.pieces if is_json else [json.dumps(result, default=self._serialize_message).encode()]
            )
        except Exception:
            _log.exception("could not serialise a reply")
            self._refuse(msg_id, lsp.ErrorCodes.InternalError, "the result could not be serialised")
            return
        body = b"".join([b'{"jsonrpc":"2.0","id":%b,"result":' % json.dumps(msg_id).encode(), *pieces, b"}"])
        assert self.writer
        self.writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
