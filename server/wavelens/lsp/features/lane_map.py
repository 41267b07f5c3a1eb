"""The lane map: its request, and the ways to it from a finding or from a run."""

import json
from urllib.parse import quote

from lsprotocol import types as lsp

from wavelens.ide.actions import results_at
from wavelens.ide.lanes.lane_map import Cell, LaneMap, lane_map_at
from wavelens.ide.lanes.race_map import race_map_among
from wavelens.ide.lanes.run_map import lane_map_in_run
from wavelens.ide.run.values import LineValues, heading, instruction_on, line_values, tables
from wavelens.lsp.inbox import Json
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.server import Server
from wavelens.text.span import Span

LANE_MAP_REQUEST = "wavelens/laneMap"
SHOW_LANE_MAP = "wavelens.showLaneMap"

_TITLE = "Show the lane map"
_TEXT_WIDTH = 80


def register(server: Server) -> None:
    @server.on_position(LANE_MAP_REQUEST)
    async def lane_map(file: OpenFile, line: int, column: int) -> Json | None:
        await file.after_diagnostics()
        values = values_on(file, line)
        found = _race_on(file, line) or _access_on(file, line, values)
        if found is None and values is None:
            return _not_run(file, line)
        drawn = _lane_map(found or _no_access(values.title if values else "", ""), line)
        if values:
            parts = f"In the run: {heading(values)}.", *tables(values, _TEXT_WIDTH), "", drawn["text"]
            drawn |= {"run": _run(values), "text": "\n".join(parts)}
        return drawn


def values_on(file: OpenFile, line: int) -> LineValues | None:
    """In the chosen wave and pass of the user's run."""
    run = file.user_run
    return line_values(run.execution, line, run.wave, run.pass_number) if run and run.execution else None


def lane_map_actions(server: Server, file: OpenFile, span: Span) -> list[lsp.CodeAction]:
    """For a finding on the span's first line that the lane map explains."""
    if not (server.client.has_command(SHOW_LANE_MAP) and _explains_a_finding(file, span.line)):
        return []
    command = lsp.Command(_TITLE, SHOW_LANE_MAP, arguments=_place(file, span.line, span.column))
    return [lsp.CodeAction(_TITLE, lsp.CodeActionKind.QuickFix.value, command=command)]


def finding_link(server: Server, file: OpenFile, line: int, column: int) -> str | None:
    """The same as Markdown."""
    return lane_map_link(server, file, line, column, _TITLE) if _explains_a_finding(file, line) else None


def lane_map_link(server: Server, file: OpenFile, line: int, column: int, title: str) -> str | None:
    """None unless a link in the client's hovers can run a command."""
    if not (server.client.has("experimental.commandLinks") and server.client.has_command(SHOW_LANE_MAP)):
        return None
    return f"[{title}](command:{SHOW_LANE_MAP}?{quote(json.dumps(_place(file, line, column)), safe='')})"


def _explains_a_finding(file: OpenFile, line: int) -> bool:
    if _race_on(file, line):
        return True
    whole_line = Span(line, 0, line, len(file.buffer.line(line)))
    if not any(each.rule.family == "access" for each in results_at(file.analyzer, whole_line)):
        return False
    found = lane_map_at(file.analyzer, line)
    return found is not None and bool(found.cells)


def _race_on(file: OpenFile, line: int) -> LaneMap | None:
    guessed = file.analyzer.runs.results_in(file.analyzer.document.segment_at(line))
    return race_map_among([*(file.user_run.results if file.user_run else ()), *guessed], line)


def _access_on(file: OpenFile, line: int, values: LineValues | None) -> LaneMap | None:
    if values and file.user_run and (execution := file.user_run.execution):
        return lane_map_in_run(execution, line, values.wave, values.pass_number)
    return lane_map_at(file.analyzer, line)


def _not_run(file: OpenFile, line: int) -> Json | None:
    execution = file.user_run and file.user_run.execution
    if not (execution and instruction_on(execution, line)):
        return None
    if execution.recorder.is_complete:
        reason = "No lane of the first work-group ran this line."
    else:
        reason = "The recording was full before this line ran."
    return _lane_map(_no_access("No values", reason), line)


def _no_access(title: str, summary: str) -> LaneMap:
    return LaneMap(title, summary, [], "bank", 0, [], summary)


def _place(file: OpenFile, line: int, column: int) -> list[object]:
    return [file.uri, {"line": line, "character": file.character(line, column)}]


def _lane_map(found: LaneMap, line: int) -> Json:
    return {
        "line": line,
        "title": found.title,
        "summary": found.summary,
        "assumptions": found.assumptions,
        "columnKind": found.column_kind,
        "columnCount": found.column_count,
        "cells": list(map(_cell, found.cells)),
        "groupTitles": found.group_titles,
        "columnLabels": found.column_labels,
        "contested": found.contested,
        "run": None,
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


def _run(values: LineValues) -> Json:
    return {
        "title": values.title,
        "waves": values.waves,
        "wave": values.wave,
        "passes": values.passes,
        "pass": values.pass_number,
        "active": values.active,
        "values": values.values,
        "addresses": values.addresses,
    }
