"""The lane map: its request, and the ways to it from a finding."""

import json
from urllib.parse import quote

from lsprotocol import types as lsp

from wavelens.ide.actions import results_at
from wavelens.ide.lanes.lane_map import Cell, LaneMap, lane_map_at
from wavelens.lsp.inbox import Json
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.server import Server
from wavelens.text.span import Span

LANE_MAP_REQUEST = "wavelens/laneMap"
SHOW_LANE_MAP = "wavelens.showLaneMap"

_TITLE = "Show the lane map"


def register(server: Server) -> None:
    @server.on_position(LANE_MAP_REQUEST)
    async def lane_map(file: OpenFile, line: int, column: int) -> Json | None:
        await file.after_diagnostics()
        found = lane_map_at(file.analyzer, line)
        return _lane_map(found) | {"line": line} if found else None


def lane_map_actions(server: Server, file: OpenFile, span: Span) -> list[lsp.CodeAction]:
    """For a finding on the span's first line that the lane map explains."""
    if not _is_worth_offering(server, file, span.line):
        return []
    command = lsp.Command(_TITLE, SHOW_LANE_MAP, arguments=_place(file, span.line, span.column))
    return [lsp.CodeAction(_TITLE, lsp.CodeActionKind.QuickFix, command=command)]


def lane_map_link(server: Server, file: OpenFile, line: int, column: int) -> str | None:
    """The same as Markdown, for a client in whose hovers a link can run a command."""
    if not (server.client.has("experimental.commandLinks") and _is_worth_offering(server, file, line)):
        return None
    return f"[{_TITLE}](command:{SHOW_LANE_MAP}?{quote(json.dumps(_place(file, line, column)), safe='')})"


def _is_worth_offering(server: Server, file: OpenFile, line: int) -> bool:
    if SHOW_LANE_MAP not in server.client.values("experimental.commands"):
        return False
    whole_line = Span(line, 0, line, len(file.buffer.line(line)))
    if not any(each.rule.family == "access" for each in results_at(file.analyzer, whole_line)):
        return False
    found = lane_map_at(file.analyzer, line)
    return found is not None and bool(found.cells)


def _place(file: OpenFile, line: int, column: int) -> list[object]:
    return [file.uri, {"line": line, "character": file.character(line, column)}]


def _lane_map(found: LaneMap) -> Json:
    return {
        "title": found.title,
        "summary": found.summary,
        "assumptions": found.assumptions,
        "columnKind": found.column_kind,
        "columnCount": found.column_count,
        "cells": list(map(_cell, found.cells)),
        "text": found.text,
    }


def _cell(cell: Cell) -> Json:
    return {
        "lane": cell.lane,
        "group": cell.group,
        "offset": cell.offset,
        "offsetText": cell.offset_text,
        "columns": cell.columns,
        "clashes": cell.clashes,
    }
