"""The server lets go of a closed file."""

import asyncio
import gc
import weakref

from tests.support.editor import URI
from tests.support.samples import TENSOR_COPY
from wavelens.lsp import housekeeping
from wavelens.lsp import workspace as workspace_module
from wavelens.lsp.server import Server


async def test_watching_the_disk_keeps_no_closed_file_alive(monkeypatch):
    monkeypatch.setattr(workspace_module, "_SECONDS_BETWEEN_LOOKS_AT_THE_DISK", 0)
    monkeypatch.setattr(housekeeping, "_RELEASE_DELAY_SECONDS", 0)
    server = Server()
    monkeypatch.setattr(server.protocol, "notify_plain", lambda *_: None)
    workspace = workspace_module.Workspace(server)
    watching = asyncio.create_task(workspace.watch_disk())
    workspace.open(URI, 1, TENSOR_COPY)
    analyzer = weakref.ref(server.files[URI].analyzer)
    await server.files[URI].analysis
    workspace.close(URI)
    for _ in range(10):
        await asyncio.sleep(0)
    gc.collect()
    watching.cancel()
    assert analyzer() is None
