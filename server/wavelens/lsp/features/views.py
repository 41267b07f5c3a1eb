"""The requests behind the clients' own views: the status bar and the graph."""

import sys
from typing import Any

from wavelens.amdgpu.processors import PROCESSORS
from wavelens.analysis.facts import Facts
from wavelens.engine.kernel_runs import missing_packages
from wavelens.ide.graph import graph_of
from wavelens.ide.lines import nearest_function
from wavelens.ide.summary import provenance_of
from wavelens.lsp.configuration import Configuration
from wavelens.lsp.inbox import Json
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.server import Server

TARGET_REQUEST = "wavelens/target"
GRAPH_REQUEST = "wavelens/graph"
SETTINGS_REQUEST = "wavelens/settings"
RUNTIME_REQUEST = "wavelens/runtime"


def register(server: Server, configuration: Configuration) -> None:
    @server.on_position(TARGET_REQUEST)
    def target(file: OpenFile, line: int, column: int) -> Json:
        analyzer, facts = file.analyzer, nearest_function(file.analyzer, line, column)
        found = facts.target if facts else analyzer.target_of(analyzer.document.segments[0])
        return {
            "cpu": found.processor.name if found.processor else None,
            "waveSize": found.wave_size,
            "isAmdgpu": found.is_amdgpu,
            "label": str(found),
            "provenance": provenance_of(found, configuration.defaults_of(file.uri)),
            "isChosen": bool(file.chosen_mcpu or file.chosen_wave_size),
            "runLineCpus": analyzer.run_line_cpus,
            "processors": [{"name": each.name, "waveSizes": each.wave_sizes} for each in PROCESSORS.values()],
        }

    @server.on_position(SETTINGS_REQUEST)
    def settings(file: OpenFile, line: int, column: int) -> Json:
        return {"hints": {"enabled": file.analyzer.settings.hints.enabled}}

    @server.feature(RUNTIME_REQUEST)
    def runtime(_: Any) -> Json:
        return {"python": sys.executable, "missing": missing_packages()}

    @server.on_position(GRAPH_REQUEST)
    def graph(file: OpenFile, line: int, column: int) -> Json | None:
        facts = nearest_function(file.analyzer, line, column)
        return _graph(file, facts) if facts else None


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
