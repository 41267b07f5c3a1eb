"""Hover: a line's values in the last run, what is under the cursor, and the line's source and ISA."""

from lsprotocol import types as lsp

from wavelens.ide import markdown
from wavelens.ide.compiled.hover import isa_hover, source_hover
from wavelens.ide.hover import hover_at
from wavelens.ide.lines import document_span
from wavelens.ide.navigation.symbols import symbol_at
from wavelens.ide.run.values import heading, tables
from wavelens.ir.instructions import Instruction
from wavelens.lsp.features.lane_map import finding_link, lane_map_link, values_on
from wavelens.lsp.inbox import Json
from wavelens.lsp.markup import markup_for
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.server import Server
from wavelens.text.span import Span

_TABLE_WIDTH = 80
_TABLE_ROWS = 8


def register(server: Server) -> None:
    @server.on_file(lsp.TEXT_DOCUMENT_HOVER)
    def hover(file: OpenFile, params: lsp.HoverParams) -> Json | None:
        line, column = file.cursor(params.position)
        found = hover_at(file.analyzer, file.uri, line, column, file.user_run.costs if file.user_run else ())
        text = file.buffer.line(line)
        statement = Span(line, len(text) - len(text.lstrip()), line, len(text.rstrip()))
        span = found.span if found else statement
        parts = [found.markdown if found else None]
        # A hover on an operand is about that value, which another line made.
        if span.column > statement.column and text.startswith("%", span.column):
            parts.insert(0, _operand_in_run(server, file, line, column))
        elif statement.column <= column <= statement.end_column:
            build = file.compiled.build
            # These come first, since a long hover has to be scrolled.
            parts.insert(0, _in_run(server, file, line, column) or finding_link(server, file, line, column))
            parts += (
                source_hover(file.analyzer, line, server.sources_of(file)),
                isa_hover(build, line) if build else None,
            )
        whole = "\n\n---\n\n".join(filter(None, parts))
        return (
            {"contents": markup_for(server.client, whole), "range": file.plain_range(span)} if whole else None
        )


def _operand_in_run(server: Server, file: OpenFile, line: int, column: int) -> str | None:
    symbol = symbol_at(file.analyzer, line, column) if file.user_run else None
    if symbol is None or not isinstance(symbol.target, Instruction):
        return None
    definition = document_span(symbol.target)
    return _in_run(server, file, definition.line, definition.column)


def _in_run(server: Server, file: OpenFile, line: int, column: int) -> str | None:
    values = values_on(file, line)
    if values is None:
        return None
    link = lane_map_link(server, file, line, column, "Choose in the lane map")
    title = f"**In the run:** {markdown.plain(heading(values))}." + (f" {link}" if link else "")
    rows = tables(values, _TABLE_WIDTH, _TABLE_ROWS)
    return f"{title}\n\n" + markdown.fenced("\n".join(rows), "text")
