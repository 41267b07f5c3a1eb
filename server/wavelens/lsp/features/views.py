"""The requests behind the clients' own views: the status bar, the graph and the lane map."""

from wavelens.amdgpu.processors import PROCESSORS
from wavelens.analysis.facts import Facts
from wavelens.ide.graph import graph_of
from wavelens.ide.lanes.lane_map import LaneMap, lane_map_at
from wavelens.ide.lines import nearest_function
from wavelens.lsp.inbox import Json
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.server import Server

TARGET_REQUEST = "wavelens/target"
GRAPH_REQUEST = "wavelens/graph"
LANE_MAP_REQUEST = "wavelens/laneMap"
SETTINGS_REQUEST = "wavelens/settings"


def register(server: Server) -> None:
    @server.on_position(TARGET_REQUEST)
    def target(file: OpenFile, line: int, column: int) -> Json:
        analyzer, facts = file.analyzer, nearest_function(file.analyzer, line, column)
        found = facts.target if facts else analyzer.target_of(analyzer.document.segments[0])
        return {
            "cpu": found.processor.name if found.processor else None,
            "waveSize": found.wave_size,
            "isAmdgpu": found.is_amdgpu,
            "label": str(found),
            "provenance": found.provenance,
            "isChosen": bool(file.chosen_mcpu or file.chosen_wave_size),
            "runLineCpus": analyzer.run_line_cpus,
            "processors": [{"name": each.name, "waveSizes": each.wave_sizes} for each in PROCESSORS.values()],
        }

    @server.on_position(SETTINGS_REQUEST)
    def settings(file: OpenFile, line: int, column: int) -> Json:
        return {"hints": {"enabled": file.analyzer.settings.hints.enabled}}

    @server.on_position(GRAPH_REQUEST)
    def graph(file: OpenFile, line: int, column: int) -> Json | None:
        facts = nearest_function(file.analyzer, line, column)
        return _graph(file, facts) if facts else None

    @server.on_position(LANE_MAP_REQUEST)
    async def lane_map(file: OpenFile, line: int, column: int) -> Json | None:
        await file.after_diagnostics()
        found = lane_map_at(file.analyzer, line)
        return _lane_map(found) if found else None


def _lane_map(found: LaneMap) -> Json:
    return {
        "title": found.title,
        "summary": found.summary,
        "assumptions": found.assumptions,
        "columnKind": found.column_kind,
        "columnCount": found.column_count,
        "cells": [cell._asdict() for cell in found.cells],
        "text": found.text,
    }


def _graph(file: OpenFile, facts: Facts) -> Json:
    graph = graph_of(facts)
    return {
        "function": graph.function,
        "range": file.plain_range(graph.span),
        "target": graph.target,
        "blocks": [
            {
                "name": block.name,
                "range": file.plain_range(block.span),
                "instructions": block.instructions,
                "divergentValues": block.divergent_values,
                "terminator": block.terminator,
                "isDivergentBranch": block.is_divergent_branch,
                "isJoin": block.is_join,
                "isReachable": block.is_reachable,
                "loop": block.loop,
            }
            for block in graph.blocks
        ],
        "edges": [
            {
                "from": edge.source,
                "to": edge.destination,
                "label": edge.label,
                "isDivergent": edge.is_divergent,
                "isBack": edge.is_back,
            }
            for edge in graph.edges
        ],
        "loops": [
            {
                "header": loop.header,
                "parent": loop.parent,
                "hasDivergentExit": loop.has_divergent_exit,
                "isIrreducible": loop.is_irreducible,
            }
            for loop in graph.loops
        ],
    }
