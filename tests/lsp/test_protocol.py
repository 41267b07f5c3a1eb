"""The server against the letter of LSP 3.17, with clients that are older or newer than it."""

import re
import sys
from pathlib import Path, PureWindowsPath

import pytest
from pygls.lsp.server import LanguageServer

import wavelens.lsp
from tests.support.editor import URI, modern_capabilities
from tests.support.raw_client import DOCUMENT, WHOLE, at, command, raw_client, replacement
from wavelens.lsp import disk
from wavelens.lsp.features.structure import MOST_LINES_COLOURED_AT_ONCE

TEXT = """\
%pair = type { i32, i32 }
define amdgpu_kernel void @f(ptr %out, i32 %n) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %"a*b*" = add i32 %tid, 1
  %same = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %n)
  store i32 %same, ptr %out
  ret void
}
"""
ACTIONS = {**DOCUMENT, **WHOLE, "context": {"diagnostics": []}}


def test_values_from_a_later_protocol_are_ignored(client):
    capabilities = modern_capabilities()
    capabilities["general"]["positionEncodings"] = ["utf-7", "utf-8"]
    capabilities["workspace"]["workspaceEdit"] |= {"resourceOperations": ["link"], "failureHandling": "pray"}
    capabilities["textDocument"]["documentSymbol"]["symbolKind"] = {"valueSet": [1, 99]}
    capabilities["textDocument"]["hover"]["contentFormat"] = ["asciidoc", "markdown"]
    started = client.result("initialize", {"capabilities": capabilities, "trace": "compact"})
    assert started["capabilities"]["positionEncoding"] == "utf-8"
    client.open(TEXT)
    assert client.result("textDocument/hover", at(4, 4))["contents"]["kind"] == "markdown"
    assert [each["kind"] for each in client.result("textDocument/documentSymbol", DOCUMENT)] == [5, 12]


def test_a_client_that_declares_nothing_gets_the_oldest_forms(client):
    client.start(TEXT)
    hover = client.result("textDocument/hover", at(4, 4))["contents"]
    assert hover["kind"] == "plaintext"
    assert '%"a*b*"' in hover["value"]
    assert "line 4" in hover["value"]
    assert not re.search(r"`|\*\*|\]\(|\\", hover["value"])
    [hint] = client.result("textDocument/inlayHint", {**DOCUMENT, **WHOLE})
    assert hint["tooltip"]["kind"] == "plaintext"

    symbols = client.result("textDocument/documentSymbol", DOCUMENT)
    assert [(each["name"], each.get("containerName")) for each in symbols] == [
        ("%pair", None),
        ("@f", None),
        ("%entry", "@f"),
    ]
    assert all(each["location"]["uri"] == URI and each["kind"] <= 18 for each in symbols)
    items = client.result("textDocument/completion", at(6, 12))["items"]
    assert max(each["kind"] for each in items) <= 18
    signature, *_ = client.result("textDocument/signatureHelp", at(5, 52))["signatures"]
    assert signature["parameters"][0]["label"] in signature["label"]


def test_a_client_without_action_literals_gets_commands_that_apply_the_edit(client):
    client.start(TEXT)
    first, *_, fix_all = actions = client.result("textDocument/codeAction", ACTIONS)
    assert all(set(each) == {"title", "command", "arguments"} for each in actions)
    for action in (first, fix_all):
        client.send({"id": 1, **command(action["command"], *action["arguments"])})
        request = client.next("workspace/applyEdit")
        assert 5 in {each["range"]["start"]["line"] for each in request["params"]["edit"]["changes"][URI]}
        assert client.ask({"id": request["id"], "result": {"applied": True}})["result"] is True
    client.send(replacement(2, (0, 0), (0, 0), "\n"))
    assert "has changed" in client.ask(command(first["command"], *first["arguments"]))["error"]["message"]


def test_refusing_full_tokens_logs_nothing(client):
    capabilities = {"textDocument": {"semanticTokens": {"requests": {"range": True}}}}
    client.start("\n" * MOST_LINES_COLOURED_AT_ONCE, capabilities)
    request = {"method": "textDocument/semanticTokens/full", "params": DOCUMENT}
    assert client.ask(request)["error"]["code"] == -32802
    client.ask({"method": "shutdown"})
    assert client.log == ""


def test_a_file_that_grows_too_large_is_set_aside_until_it_shrinks():
    launch = (
        "import wavelens.text.limits as l; l.MAX_FILE_BYTES = 999; import wavelens.lsp.main as m; m.serve()"
    )
    with raw_client([sys.executable, "-c", launch]) as client:
        client.start(TEXT)
        [finding] = client.diagnostics()
        client.send(replacement(2, (0, 0), (0, 0), ";" * 999 + "\n"), replacement(3, (0, 0), (0, 0), ";"))
        assert client.diagnostics() == []
        assert client.result("textDocument/hover", at(5, 4)) is None
        [warning] = client.sent("window/showMessage")
        assert "which is the limit" in warning["message"]
        client.send(replacement(4, (0, 0), (1, 0), ""))
        assert client.diagnostics() == [finding]


@pytest.mark.parametrize("uri", ["file:///c%3A/My%20Kernels/a.ll", "file:///C:/My%20Kernels/a.ll"])
def test_a_uri_with_a_drive_letter_names_its_file_and_comes_back_as_it_was_sent(client, monkeypatch, uri):
    monkeypatch.setattr("pygls.uris.IS_WIN", True)
    monkeypatch.setattr(disk, "Path", PureWindowsPath)
    assert disk.path_of(uri) == PureWindowsPath(r"C:\My Kernels\a.ll")
    client.start(TEXT, modern_capabilities(), uri)
    assert f"({uri}#L4)" in client.result("textDocument/hover", at(4, 4, uri))["contents"]["value"]
    assert client.result("textDocument/definition", at(4, 22, uri))["uri"] == uri


def test_no_private_member_of_pygls_is_used():
    server = LanguageServer("name", "1")
    private = {name for name in (*dir(server), *dir(server.protocol)) if re.match("_[a-z]", name)}
    assert "_send_data" in private
    for name in ("protocol.py", "server.py"):
        source = Path(wavelens.lsp.__file__).with_name(name).read_text()
        assert private.isdisjoint(re.findall(r"\b_\w+", source))
