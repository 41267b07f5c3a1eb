"""Answers that the server keeps from one edit to the next equal those for a freshly opened file."""

import json
import random

from tests.support.editor import URI, modern_capabilities
from tests.support.raw_client import DOCUMENT, WHOLE, replacement

FUNCTION = """\
; Two lines
; of comment
define amdgpu_kernel void @"\\22line\\22:{n}%d é"(i32 %n) {{
line:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %tid, {n}
  br i1 %low, label %line, label %end
end:
  ret void
}}
"""
NEW_LINES = [
    "\n",
    "; a remark\n",
    "  %x = call i32 @llvm.amdgcn.workitem.id.y()\n",
    "extra:\n",
    "@g = global i8 0\n",
]
METHODS = ["inlayHint", "codeLens", "foldingRange", "documentSymbol", "semanticTokens/full"]


def resolving_capabilities():
    capabilities = modern_capabilities()
    capabilities["textDocument"]["inlayHint"] = {"resolveSupport": {"properties": ["tooltip"]}}
    return capabilities


def answers(client, uri):
    found = [
        client.result(f"textDocument/{each}", {"textDocument": {"uri": uri}, **WHOLE}) for each in METHODS
    ]
    assert all(found)
    return json.dumps(found).replace(uri, "URI")


def test_through_edits_that_move_and_change_functions(client):
    rng = random.Random(0)
    lines = "".join(FUNCTION.format(n=n) for n in range(5)).splitlines(keepends=True)
    client.start("".join(lines), resolving_capabilities())
    for version in range(2, 20):
        line, removed, text = rng.randrange(len(lines)), rng.randrange(2), rng.choice(NEW_LINES)
        lines[line : line + removed] = [text]
        client.send(replacement(version, (line, 0), (line + removed, 0), text))
        client.open("".join(lines), "untitled:fresh")
        assert answers(client, URI) == answers(client, "untitled:fresh")


def test_a_tooltip_comes_on_request_with_the_lines_as_they_are_now(client):
    client.start(FUNCTION.format(n=0) + FUNCTION.format(n=1), resolving_capabilities())
    client.result("textDocument/inlayHint", {**DOCUMENT, **WHOLE})
    client.send(replacement(2, (0, 0), (0, 0), "\n"))
    *_, branch = client.result("textDocument/inlayHint", {**DOCUMENT, **WHOLE})
    assert (branch["label"], branch["position"]["line"], branch.get("tooltip")) == (
        "divergent branch",
        17,
        None,
    )
    assert f"{URI}#L16" in client.result("inlayHint/resolve", branch)["tooltip"]["value"]
