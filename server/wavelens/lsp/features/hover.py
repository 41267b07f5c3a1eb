"""Hover."""

from lsprotocol import types as lsp

from wavelens.ide.hover import hover_at
from wavelens.lsp.inbox import Json
from wavelens.lsp.markup import markup_for
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.server import Server


def register(server: Server) -> None:
    @server.on_file(lsp.TEXT_DOCUMENT_HOVER)
    def hover(file: OpenFile, params: lsp.HoverParams) -> Json | None:
        found = hover_at(file.analyzer, file.uri, *file.cursor(params.position))
        if found is None:
            return None
        return {"contents": markup_for(server.client, found.markdown), "range": file.plain_range(found.span)}
