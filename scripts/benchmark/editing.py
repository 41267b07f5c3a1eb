"""Drives the installed server over stdio, as an editor would."""

import json
import random
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil
from processes import WAVELENS

Json = dict[str, Any]

_SCREEN_LINES = 60
_TIMED_EDITS = 60
_INSERTABLE = re.compile(r"\s+%\S+ = (?!phi|landingpad)")


class Client:
    def __init__(self, process: subprocess.Popen[bytes], path: Path, mcpu: str) -> None:
        assert process.stdin
        assert process.stdout
        self._input, self._output, self._process = process.stdin, process.stdout, psutil.Process(process.pid)
        self._text = path.read_text(encoding="utf-8", errors="replace")
        self._last_id = self._version = 0
        self.published = 0
        self.lines = self._text.split("\n")
        self.document = {"uri": path.resolve().as_uri()}
        self.ask("initialize", {"capabilities": {}, "initializationOptions": {"mcpu": mcpu}})

    @property
    def mebibytes(self) -> float:
        return float(self._process.memory_info().rss / 2**20)

    def open(self) -> None:
        self._version = 1
        self.tell(
            "textDocument/didOpen",
            {"textDocument": {**self.document, "languageId": "llvm", "version": 1, "text": self._text}},
        )

    def edit(self, step: int) -> None:
        """Inserts an instruction mid-file, and then changes it nine times, in rounds that leave no trace."""
        middle = len(self.lines) // 2
        line = next(at for at in range(middle, len(self.lines)) if _INSERTABLE.match(self.lines[at]))
        text = "" if step % 10 == 9 else f"  %inserted{step} = add i32 {step}, 1\n"
        replaced = {
            "start": {"line": line, "character": 0},
            "end": {"line": line + bool(step % 10), "character": 0},
        }
        self._version += 1
        document = {**self.document, "version": self._version}
        self.tell(
            "textDocument/didChange",
            {"textDocument": document, "contentChanges": [{"range": replaced, "text": text}]},
        )

    def wait_for_diagnostics(self) -> None:
        while self.published != self._version:
            self._receive()

    def tell(self, method: str, params: Json, **more: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self._input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._input.flush()

    def ask(self, method: str, params: Json) -> None:
        self._last_id += 1
        self.tell(method, params, id=self._last_id)
        while (message := self._receive()).get("id") != self._last_id:
            pass
        assert "error" not in message, message

    def _receive(self) -> Json:
        length = int(self._output.readline().split(b":")[1])
        while self._output.readline().strip():
            pass
        message: Json = json.loads(self._output.read(length))
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published = message["params"].get("version", 0)
        return message


@contextmanager
def _serving(path: Path, mcpu: str) -> Iterator[Client]:
    with subprocess.Popen([WAVELENS, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Client(process, path, mcpu)


def _timed(action: Callable[..., None], *arguments: object) -> float:
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def _edit_and_wait(client: Client, step: int) -> None:
    client.edit(step)
    client.wait_for_diagnostics()


def edit_latencies(path: Path, mcpu: str) -> list[float]:
    with _serving(path, mcpu) as client:
        client.open()
        client.wait_for_diagnostics()
        return [_timed(_edit_and_wait, client, step) for step in range(_TIMED_EDITS)]


def latencies_while_busy(path: Path, mcpu: str) -> tuple[float, dict[str, list[float]]]:
    """The time to the first hover; then requests at random instructions, until the diagnostics arrive."""
    rng = random.Random(0)
    with _serving(path, mcpu) as client:
        lines = [at for at, line in enumerate(client.lines) if _INSERTABLE.match(line)]

        def hover() -> None:
            position = {"line": rng.choice(lines), "character": 3}
            client.ask("textDocument/hover", {"textDocument": client.document, "position": position})

        def hints() -> None:
            top = rng.choice(lines)
            screen = {
                "start": {"line": top, "character": 0},
                "end": {"line": top + _SCREEN_LINES, "character": 0},
            }
            client.ask("textDocument/inlayHint", {"textDocument": client.document, "range": screen})

        first = _timed(client.open) + _timed(hover)
        latencies: dict[str, list[float]] = {"Hover": [], "Hints for one screen": []}
        while not (client.published and latencies["Hover"]):
            for seconds, request in zip(latencies.values(), (hover, hints), strict=True):
                time.sleep(rng.uniform(0.005, 0.02))
                seconds.append(_timed(request))
        return first, latencies


def memory_over_edits(path: Path, mcpu: str, edits: int) -> tuple[float, float, float, float]:
    """Resident memory before opening, after a tenth of the edits, after all, and after closing."""
    with _serving(path, mcpu) as client:
        samples = [client.mebibytes]
        client.open()
        for step in range(edits):
            _edit_and_wait(client, step)
            if step + 1 in (edits // 10, edits):
                samples.append(client.mebibytes)
        client.tell("textDocument/didClose", {"textDocument": client.document})
        time.sleep(3)
        idle, early, late = samples
        return idle, early, late, client.mebibytes
