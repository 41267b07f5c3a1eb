"""From IR back to its source and on to its machine code: the requests and the commands that run llc."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp

from wavelens.engine.results import Result
from wavelens.ide.actions import results_at
from wavelens.ide.compiled.figures import comparison_diff, comparison_text, resources_text
from wavelens.ide.compiled.listing import Row, listing_of
from wavelens.ide.lines import nearest_function
from wavelens.ide.summary import counted
from wavelens.ir.debug_info import DebugLines
from wavelens.lsp.compiler import Compiler
from wavelens.lsp.inbox import Json
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.server import Server, cursor_in, refusal
from wavelens.text.span import Span
from wavelens.toolchain.build import Build
from wavelens.toolchain.sources import SourceLine

SOURCE_REQUEST = "wavelens/source"
ISA_REQUEST = "wavelens/isa"
FAILURE_REQUEST = "wavelens/compileFailure"
COMPILE = "wavelens.compileDocument"
CANCEL_COMPILATION = "wavelens.cancelCompilation"
COMPARE_FIX = "wavelens.compareFix"


def register(server: Server, compiler: Compiler) -> None:
    @server.on_position(SOURCE_REQUEST)
    def source(file: OpenFile, line: int, column: int) -> Json | None:
        frames = DebugLines(file.analyzer.document).frames_at(line, or_nearby=True)
        found = server.sources_of(file).own_line(frames)
        return _source(found) if found else None

    @server.on_position(ISA_REQUEST)
    async def isa(file: OpenFile, line: int, column: int) -> Json | None:
        file.compiled.is_watched = True
        await file.after_reading_cache()
        build = file.compiled.build
        if build is None or not build.functions:
            return None
        about = {"origin": build.origin, "isFromLlc": file.compiled.is_from_llc, "isStale": build.is_stale}
        rows = listing_of(build, server.sources_of(file))
        return about | _listing(rows) | {"row": _first_row(file, build, rows, line, column)}

    @server.on_position(FAILURE_REQUEST)
    def compile_failure(file: OpenFile, line: int, column: int) -> Json | None:
        build = file.compiled.build
        message = compiler.failure_of(file) or (_outcome(build) if build and build.rejections else None)
        return {"message": message} if message else None

    @server.command(COMPILE)
    async def compile_file(*arguments: Any) -> Json:
        file, _ = server.command_argument(arguments)
        build = await compiler.compile(file)
        return {
            "message": _outcome(build),
            "errors": [file.plain_range(each.span) for each in build.rejections],
        }

    @server.command(CANCEL_COMPILATION)
    def cancel_compilation(*arguments: Any) -> bool:
        return compiler.cancel(server.command_argument(arguments)[0])

    @server.command(COMPARE_FIX)
    async def compare(*arguments: Any) -> Json:
        file, argument = server.command_argument(arguments)
        result = finding_with_fix(file, argument)
        title = fix_title(result)
        comparison = await compiler.compare(file, result)
        message = comparison_text(comparison)
        server.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Info, f"wavelens: {message}"))
        return {"title": title, "message": message, "diff": comparison_diff(comparison)}


def compiling_command(file: OpenFile, result: Result) -> lsp.Command:
    argument = {"uri": file.uri, "position": file.plain_range(result.span)["start"], "rule": result.rule.name}
    return lsp.Command(
        f"Compile to see what the {result.rule.name} fix buys", COMPARE_FIX, arguments=[argument]
    )


def fix_title(result: Result) -> str:
    assert result.fix
    return f"Line {result.span.line + 1}, {result.rule.name}: {result.fix.title}"


def finding_with_fix(file: OpenFile, argument: Json) -> Result:
    cursor = cursor_in(file, argument.get("position"))
    for result in results_at(file.analyzer, Span(*cursor, *cursor)):
        if result.fix and argument.get("rule") in (None, result.rule.name):
            return result
    raise refusal("There is no finding with a fix here.")


def _first_row(file: OpenFile, build: Build, rows: Sequence[Row], line: int, column: int) -> int:
    """Where the code of the function at the position starts. It goes by name, since lines may be stale."""
    facts = nearest_function(file.analyzer, line, column)
    starts = [index for index, row in enumerate(rows) if row.kind == "function"]
    by_name = {code.name: start for code, start in zip(build.functions, starts, strict=True)}
    return by_name.get(facts.function.name or "", 0) if facts else 0


def _outcome(build: Build) -> str:
    if build.rejections:
        first, *others = build.rejections
        more = f" (and {len(others)} more)" if others else ""
        return f"{build.origin} rejects line {first.span.line + 1}: {first.reason}{more}"
    if len(build.functions) == 1:
        return resources_text(build, build.functions[0])
    return f"{build.origin} compiled {counted(len(build.functions), 'AMDGPU function')}"


def _source(source: SourceLine) -> Json:
    return {
        "uri": Path(source.path).as_uri() if source.is_found else None,
        "path": source.path,
        "line": source.line - 1,
        "column": max(source.column - 1, 0),
    }


def _listing(rows: Sequence[Row]) -> Json:
    """Thousands of rows may share one long list of lines, so each list and each source is sent once."""
    line_sets: dict[tuple[int, ...], int] = {(): 0}
    by_identity: dict[int, int] = {}
    sources: dict[SourceLine, int] = {}
    for row in rows:
        if id(row.lines) not in by_identity:
            by_identity[id(row.lines)] = line_sets.setdefault(row.lines, len(line_sets))
        if row.source:
            sources.setdefault(row.source, len(sources))
    return {
        "rows": [
            {
                "text": row.text,
                "lineSet": by_identity[id(row.lines)],
                "source": row.source and sources[row.source],
            }
            for row in rows
        ],
        "lineSets": list(line_sets),
        "sources": list(map(_source, sources)),
    }
