"""Assembles the server and runs it."""

import asyncio
import logging
from contextlib import suppress

from wavelens.lsp import housekeeping
from wavelens.lsp.features import (
    code_actions,
    comparing,
    completion,
    dumps,
    hints,
    hover,
    lane_map,
    lenses,
    lit,
    machine_code,
    navigation,
    running,
    structure,
    synchronisation,
    views,
)
from wavelens.lsp.server import Server
from wavelens.lsp.sources import requests, tables
from wavelens.lsp.sources.files import SourceFiles
from wavelens.lsp.transport import serve_stdio
from wavelens.lsp.workspace import Workspace

_FEATURES = (
    hover,
    hints,
    lane_map,
    navigation,
    structure,
    completion,
    comparing,
    dumps,
)


def serve() -> int:
    # pygls logs a traceback for each malformed message, which gets a plain answer or a warning here.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    server = Server()
    workspace = Workspace(server)
    sources = SourceFiles(server, workspace.configuration, workspace.compiler)
    synchronisation.register(server, workspace, sources)
    requests.register(server, sources)
    tables.register(server, sources)
    code_actions.register(server, workspace.compiler)
    machine_code.register(server, workspace.compiler)
    running.register(server, workspace.publisher)
    lit.register(server, workspace)
    lenses.register(server, workspace.configuration)
    views.register(server, workspace.configuration)
    for feature in _FEATURES:
        feature.register(server)
    housekeeping.start()
    with suppress(BrokenPipeError):
        asyncio.run(serve_stdio(server.protocol))
    return 0
