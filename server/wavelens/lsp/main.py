"""Assembles the server and runs it."""

import asyncio
import logging
from contextlib import suppress

from wavelens.engine.garbage import collector
from wavelens.lsp import code_actions, completion, hover, navigation, overview, structure, workspace
from wavelens.lsp.server import Server
from wavelens.lsp.transport import serve_stdio

_FEATURES = (
    workspace,
    code_actions,
    hover,
    overview,
    navigation,
    structure,
    completion,
)


def serve() -> int:
    # pygls logs a traceback for each routine refusal, such as a request outdated by an edit.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    server = Server()
    for feature in _FEATURES:
        feature.register(server)
    collector.take_over()  # Again, now that the protocol's many classes are loaded.
    with suppress(BrokenPipeError):
        asyncio.run(serve_stdio(server.protocol))
    return 0
