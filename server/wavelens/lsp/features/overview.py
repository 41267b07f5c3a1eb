"""What the editor shows around the text: inlay hints, code lenses, the target and the graph."""

from collections.abc import Generator

from lsprotocol import types as lsp

from wavelens.amdgpu.processors import PROCESSORS
from wavelens.analysis.facts import Facts
from wavelens.ide.compiled.figures import resources_text
from wavelens.ide.graph import graph_of
from wavelens.ide.hints import hints_between
from wavelens.ide.lines import nearest_function
from wavelens.ide.summary import summary_of
from wavelens.lsp.inbox import Json
from wavelens.lsp.markup import markup_for
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.server import Server

TARGET_REQUEST = "wavelens/target"
GRAPH_REQUEST = "wavelens/graph"
SETTINGS_REQUEST = "wavelens/settings"
SHOW_ISA = "wavelens.showIsa"
PICK_TARGET = "wavelens.pickTarget"

# In a larger file, lenses are filled in when the editor shows them.
_MAX_SEGMENTS_FOR_FULL_LENSES = 500


def register(server: Server) -> None:
    @server.on_file(lsp.TEXT_DOCUMENT_INLAY_HINT)
    async def inlay_hints(file: OpenFile, params: lsp.InlayHintParams) -> list[Json]:
        return await file.run(_inlay_hints(server, file, params.range))

    @server.on_file(lsp.TEXT_DOCUMENT_CODE_LENS, lsp.CodeLensOptions(resolve_provider=True))
    async def code_lenses(file: OpenFile, _: lsp.CodeLensParams) -> list[Json]:
        await file.after_reading_cache()
        return await file.run(_code_lenses(file))

    @server.feature(lsp.CODE_LENS_RESOLVE)
    def resolve_lens(lens: lsp.CodeLens) -> lsp.CodeLens:
        file = server.files.get(str(lens.data))
        if file and (facts := nearest_function(file.analyzer, *file.cursor(lens.range.start))):
            lens.command = lsp.Command(title=summary_of(facts), command=PICK_TARGET, arguments=[file.uri])
        return lens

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


def _inlay_hints(server: Server, file: OpenFile, range: lsp.Range) -> Generator[None, None, list[Json]]:
    found = []
    for hints in hints_between(file.analyzer, file.uri, range.start.line, range.end.line):
        found += [
            {
                "position": {"line": hint.line, "character": file.character(hint.line, hint.column)},
                "label": hint.label,
                "tooltip": markup_for(server.client, hint.tooltip),
                "paddingLeft": True,
            }
            for hint in hints
        ]
        yield
    return found


def _code_lenses(file: OpenFile) -> Generator[None, None, list[Json]]:
    analyzer, found = file.analyzer, []
    segments = analyzer.document.segments
    build = file.compiled.build
    codes = {code.name: code for code in build.functions} if build else {}
    for segment in segments:
        functions = analyzer.document.outline(segment).functions
        for index, source in enumerate(functions):
            if analyzer.target_of(segment).is_amdgpu:
                lens: Json = {
                    "range": file.plain_range(source.header_span.shifted(segment.start)),
                    "data": file.uri,
                }
                if len(segments) <= _MAX_SEGMENTS_FOR_FULL_LENSES:
                    title = summary_of(analyzer.facts_in(segment)[index])
                    lens["command"] = {"title": title, "command": PICK_TARGET, "arguments": [file.uri]}
                found.append(lens)
                if build and (code := codes.get(source.name or "")):
                    command = {
                        "title": resources_text(build, code),
                        "command": SHOW_ISA,
                        "arguments": [file.uri],
                    }
                    found.append({"range": lens["range"], "command": command})
        yield
    return found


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
