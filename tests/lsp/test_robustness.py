"""Talks to the server byte by byte, as no well-behaved client would."""

from tests.support.editor import TIMEOUT, URI
from tests.support.raw_client import DOCUMENT, WHOLE
from tests.support.samples import TENSOR_COPY

LARGE = "".join(TENSOR_COPY.split("\n\n")[1].replace("@copy_tile", f"@f{n}") + "\n" for n in range(1500))


def test_every_request_gets_a_reply(client):
    assert client.ask({"id": 1, "method": "textDocument/hover", "params": {}})["error"]["code"] == -32002
    client.start(TENSOR_COPY)
    client.diagnostics()
    for message, code in [
        (b"{not json", -32700),
        (b"\xff\xfe\xff", -32700),
        (b"[1, 2]", -32600),
        (b'{"id": 2, "method": "shutdown"}', -32600),
        ({"id": 2}, -32600),
        ({"id": 2, "method": "no/such/method"}, -32601),
        ({"id": 2, "method": "textDocument/hover"}, -32602),
        ({"id": 2, "method": "textDocument/hover", "params": {**DOCUMENT, "position": {"line": -1}}}, -32602),
        ({"id": 2, "method": "wavelens/graph", "params": {}}, -32602),
        ({"id": 2, "method": "wavelens/graph", "params": {**DOCUMENT, "position": 3}}, -32602),
        (
            {"id": 2, "method": "workspace/executeCommand", "params": {"command": "wavelens.setTarget"}},
            -32602,
        ),
    ]:
        assert client.ask(message)["error"]["code"] == code, message
    client.send({"method": "textDocument/didChange", "params": {"nonsense": 1}})
    far = {**DOCUMENT, "position": {"line": 10**6, "character": 10**6}}
    assert client.ask({"id": 3, "method": "textDocument/hover", "params": far})["result"] is None
    assert {each["method"] for each in client.notifications} == {"textDocument/publishDiagnostics"}
    assert client.ask({"id": 4, "method": "shutdown"})["result"] is None
    assert client.ask({"id": 5, "method": "textDocument/hover", "params": far})["error"]["code"] == -32600
    client.send({"method": "exit"})
    assert client.process.wait(TIMEOUT) == 0


def test_long_work_honours_cancellation_and_gives_way_to_an_edit(client):
    client.start(LARGE)
    fix_all = {"method": "textDocument/codeAction", "params": {**DOCUMENT, **WHOLE}}
    fix_all["params"]["context"] = {"diagnostics": [], "only": ["source.fixAll"]}
    client.send({"id": 1, **fix_all}, {"method": "$/cancelRequest", "params": {"id": 1}})
    assert client.reply()["error"]["code"] == -32800
    change = {"textDocument": {"uri": URI, "version": 2}, "contentChanges": [{"text": TENSOR_COPY}]}
    client.send({"id": 2, **fix_all}, {"method": "textDocument/didChange", "params": change})
    assert client.reply()["error"]["code"] == -32801


def test_the_server_exits_when_its_client_goes(client):
    client.start(LARGE)
    client.process.stdin.close()
    client.process.stdout.close()
    assert client.process.wait(TIMEOUT) == 0
