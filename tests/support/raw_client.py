"""A client that writes the protocol's bytes itself, so that a test decides what arrives together."""

import json
import os
import subprocess
import tempfile
from contextlib import contextmanager

from tests.support.editor import SERVER, URI

DOCUMENT = {"textDocument": {"uri": URI}}
WHOLE = {"range": {"start": {"line": 0, "character": 0}, "end": {"line": 10**6, "character": 0}}}


def at(line, character, uri=URI):
    return {"textDocument": {"uri": uri}, "position": {"line": line, "character": character}}


def replacement(version, start, end, text, uri=URI):
    """A didChange. `start` and `end` are (line, character)."""
    range = {"start": at(*start)["position"], "end": at(*end)["position"]}
    params = {
        "textDocument": {"uri": uri, "version": version},
        "contentChanges": [{"range": range, "text": text}],
    }
    return {"method": "textDocument/didChange", "params": params}


def command(name, *arguments):
    return {"method": "workspace/executeCommand", "params": {"command": name, "arguments": arguments}}


def cancellation(request_id):
    return {"method": "$/cancelRequest", "params": {"id": request_id}}


class RawClient:
    def __init__(self, process, log):
        self.process = process
        self.notifications = []
        """With the server's own requests."""
        self._log = log

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read()

    def send(self, *messages):
        """In one write, so that the server finds them all waiting."""
        bodies = [
            each if isinstance(each, bytes) else json.dumps({"jsonrpc": "2.0", **each}).encode()
            for each in messages
        ]
        self.process.stdin.write(
            b"".join(b"Content-Length: %d\r\n\r\n%b" % (len(body), body) for body in bodies)
        )
        self.process.stdin.flush()

    def receive(self):
        length = int(self.process.stdout.readline().split(b":")[1])
        while self.process.stdout.readline().strip():
            pass
        message = json.loads(self.process.stdout.read(length))
        if "method" in message:
            self.notifications.append(message)
        return message

    def reply(self):
        while "method" in (message := self.receive()):
            pass
        return message

    def next(self, method):
        """Waits for a notification or a request from the server."""
        while (message := self.receive()).get("method") != method:
            pass
        return message

    def diagnostics(self):
        return self.next("textDocument/publishDiagnostics")["params"]["diagnostics"]

    def sent(self, method):
        return [each["params"] for each in self.notifications if each["method"] == method]

    def ask(self, message):
        self.send({"id": 0, **message} if isinstance(message, dict) else message)
        return self.reply()

    def result(self, method, params):
        return self.ask({"method": method, "params": params})["result"]

    def open(self, text, uri=URI):
        item = {"uri": uri, "languageId": "llvm", "version": 1, "text": text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": item}})

    def start(self, text, capabilities=None, uri=URI, **params):
        self.result("initialize", {"capabilities": capabilities or {}, **params})
        self.open(text, uri)


@contextmanager
def raw_client(server=SERVER, **environment):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = {**os.environ, "PYTHONUNBUFFERED": "1", **environment}
    with (
        tempfile.TemporaryFile("a+") as log,
        subprocess.Popen(server, **pipes, stderr=log, env=environment) as process,
    ):
        try:
            yield RawClient(process, log)
        finally:
            process.kill()
