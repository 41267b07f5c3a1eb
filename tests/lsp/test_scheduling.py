"""What the server does with messages that wait for it together."""

import pytest

from tests.support.editor import URI
from tests.support.raw_client import DOCUMENT, WHOLE, at, cancellation, command, replacement
from tests.support.samples import TENSOR_COPY

CANCELLED, CONTENT_MODIFIED = -32800, -32801
LONG = (
    "define amdgpu_kernel void @f(i32 %count) {\n"
    + "".join(f"  %v{n} = add i32 %count, {n}\n" for n in range(3000))
    + "  %last = add i32 %\n  ret void\n}\n"
)
# The server works on this in one go, which gives the messages behind it time to arrive.
BUSY = {"id": "busy", "method": "textDocument/hover", "params": at(1, 4)}


def replies(client, count):
    return {each["id"]: each for each in (client.reply() for _ in range(count))}


def test_cancelled_and_outdated_requests_are_dropped_and_only_the_last_version_is_analysed(client):
    client.start(LONG)
    client.diagnostics()
    messages = [replacement(2, (1, 0), (1, 0), " "), BUSY]
    for key in range(3, 13):
        messages += [
            {"id": f"hover{key}", "method": "textDocument/hover", "params": at(1, 4)},
            {"id": f"hints{key}", "method": "textDocument/inlayHint", "params": {**DOCUMENT, **WHOLE}},
            cancellation(f"hover{key}"),
            replacement(key, (1, 0), (1, 0), " "),
        ]
    client.send(*messages)
    found = replies(client, 21)
    assert {found[f"hover{key}"]["error"]["code"] for key in range(3, 13)} == {CANCELLED}
    assert {found[f"hints{key}"]["error"]["code"] for key in range(3, 13)} == {CONTENT_MODIFIED}
    client.diagnostics()
    assert [each["version"] for each in client.sent("textDocument/publishDiagnostics")] == [1, 12]


def test_the_next_key_does_not_outdate_a_completion(client):
    client.start(LONG)
    completion = {"method": "textDocument/completion", "params": at(3001, 19)}
    client.send(BUSY, {"id": 1, **completion}, replacement(2, (3001, 19), (3001, 19), "v"))
    assert replies(client, 2)[1]["result"]["items"]


@pytest.mark.parametrize("has_started", [False, True])
def test_a_cancelled_fix_all_applies_nothing(client, has_started):
    function = TENSOR_COPY.split("\n\n")[1]
    client.start("".join(function.replace("@copy_tile", f"@f{n}") + "\n" for n in range(500)))
    fix_all = command("wavelens.applyAllFixes", URI)
    if has_started:
        client.send({"id": 1, **fix_all})
        client.result("wavelens/settings", DOCUMENT)
        client.send(cancellation(1))
    else:
        client.send({"id": 1, **fix_all}, cancellation(1))
    assert client.reply()["error"]["code"] == CANCELLED
    # The same work, begun later, ends later than the cancelled one would have.
    context = {"diagnostics": [], "only": ["source.fixAll"]}
    assert client.result("textDocument/codeAction", {**DOCUMENT, **WHOLE, "context": context})
    assert client.sent("workspace/applyEdit") == []
