"""Hover: what is under the cursor, and then where its line came from and what it became."""

from lsprotocol import types as lsp

from wavelens.ide.compiled.hover import isa_hover, source_hover
from wavelens.ide.hover import hover_at
from wavelens.lsp.features.lane_map import lane_map_link
from wavelens.lsp.inbox import Json
from wavelens.lsp.markup import markup_for
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.server import Server
from wavelens.text.span import Span


def register(server: Server) -> None:
    @server.on_file(lsp.TEXT_DOCUMENT_HOVER)
    def hover(file: OpenFile, params: lsp.HoverParams) -> Json | None:
        line, column = file.cursor(params.position)
        found = hover_at(file.analyzer, file.uri, line, column)
        text = file.buffer.line(line)
        statement = Span(line, len(text) - len(text.lstrip()), line, len(text.rstrip()))
        span = found.span if found else statement
        parts = [found.markdown if found else None]
        # A hover on an operand is about that value, which another line made.
        is_on_operand = span.column > statement.column and text.startswith("%", span.column)
        if statement.column <= column <= statement.end_column and not is_on_operand:
            build = file.compiled.build
            # It comes first, since a long hover has to be scrolled.
            parts.insert(0, lane_map_link(server, file, line, column))
            parts += (
                source_hover(file.analyzer, line, server.sources_of(file)),
                isa_hover(build, line) if build else None,
            )
        markdown = "\n\n---\n\n".join(filter(None, parts))
        return (
            {"contents": markup_for(server.client, markdown), "range": file.plain_range(span)}
            if markdown
            else None
        )
