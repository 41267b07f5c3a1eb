"""Drives the installed server over stdio, as an editor would."""

import json
import queue
import re
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import psutil
from processes import WAVELENS

Json = dict[str, Any]

INSERTABLE = re.compile(r"\s+%\S+ = (?!phi|landingpad)")
"""Matches a line before which an instruction may go."""

_SCREEN_LINES = 60
# What VS Code and Neovim declare, as far as it changes the server's work.
_CAPABILITIES = {
    "textDocument": {
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "hover": {"contentFormat": ["markdown"]},
        "inlayHint": {"resolveSupport": {"properties": ["tooltip"]}},
        "publishDiagnostics": {"relatedInformation": True},
    }
}
_REPLY = re.compile(rb'{"jsonrpc":"2.0","id":(\d+),"result"')


class Client:
    def __init__(self, process: subprocess.Popen[bytes], path: Path, mcpu: str) -> None:
        assert process.stdin
        self._input, self._process = process.stdin, psutil.Process(process.pid)
        self._inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._read, args=[process.stdout], daemon=True).start()
        self._text = path.read_text(encoding="utf-8", errors="replace")
        self._last_id = self._version = 0
        self._replies: dict[int, Json | None] = {}
        self.published = 0
        self.lines = self._text.split("\n")
        self.middle = next(
            at for at in range(len(self.lines) // 2, len(self.lines)) if INSERTABLE.match(self.lines[at])
        )
        """The line at which edits are made."""
        self.document = {"uri": path.resolve().as_uri()}
        self.ask("initialize", {"capabilities": _CAPABILITIES, "initializationOptions": {"mcpu": mcpu}})

    @property
    def mebibytes(self) -> float:
        return float(self._process.memory_info().rss / 2**20)

    def about(self, **params: object) -> Json:
        return {"textDocument": self.document, **params}

    def screen_at(self, top: int, lines: int = _SCREEN_LINES) -> Json:
        return self.about(range={"start": position(top), "end": position(top + lines)})

    def open(self, other_text: str | None = None) -> None:
        self._version, self.published = 1, 0
        item = {**self.document, "languageId": "llvm", "version": 1, "text": other_text or self._text}
        self.tell("textDocument/didOpen", {"textDocument": item})

    def close(self) -> None:
        self.tell("textDocument/didClose", {"textDocument": self.document})

    def replace(self, start: Json, end: Json, text: str) -> None:
        self._version += 1
        document = {**self.document, "version": self._version}
        change = {"range": {"start": start, "end": end}, "text": text}
        self.tell("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})

    def edit(self, step: int) -> None:
        """Inserts an instruction mid-file, and then changes it nine times, in rounds that leave no trace."""
        text = "" if step % 10 == 9 else f"  %inserted{step} = add i32 {step}, 1\n"
        self.replace(position(self.middle), position(self.middle + bool(step % 10)), text)

    def wait_for_diagnostics(self) -> None:
        while self.published != self._version:
            self._receive()

    def tell(self, method: str, params: Json, **more: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self._input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._input.flush()

    def request(self, method: str, params: Json) -> int:
        self._last_id += 1
        self.tell(method, params, id=self._last_id)
        return self._last_id

    def wait_for(self, *requests: int) -> None:
        for request in requests:
            while request not in self._replies:
                self._receive()
            error = self._replies.pop(request)
            assert error is None, error

    def ask(self, method: str, params: Json) -> None:
        self.wait_for(self.request(method, params))

    def _read(self, output: IO[bytes]) -> None:
        """On a thread, so that a full pipe never holds the server up."""
        while header := output.readline():
            while output.readline().strip():
                pass
            self._inbox.put(output.read(int(header.split(b":")[1])))
        self._inbox.put(b"the server has exited")

    def _receive(self) -> None:
        body = self._inbox.get()
        # Decoding a result is the editor's time, not the server's.
        message = {"id": int(reply[1])} if (reply := _REPLY.match(body)) else json.loads(body)
        if "method" not in message:
            self._replies[message["id"]] = message.get("error")
        elif message["method"] == "textDocument/publishDiagnostics":
            self.published = message["params"].get("version", 0)


def position(line: int, character: int = 0) -> Json:
    return {"line": line, "character": character}


@contextmanager
def serving(path: Path, mcpu: str) -> Iterator[Client]:
    with subprocess.Popen([WAVELENS, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Client(process, path, mcpu)
        finally:
            process.kill()
