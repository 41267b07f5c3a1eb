"""The lens that runs a test's RUN line, and the command that regenerates its checks."""

from collections.abc import Iterator
from typing import Any

from lsprotocol import types as lsp

from wavelens.engine.steps import Steps
from wavelens.lsp.features.code_actions import apply_edit
from wavelens.lsp.inbox import Json
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.server import Server, cursor_in, refusal
from wavelens.lsp.workspace import Workspace
from wavelens.rules.rule import FileNote
from wavelens.syntax.run_lines import RunLine, read_run_lines
from wavelens.text.buffer import split_lines
from wavelens.text.line_diff import edits_between
from wavelens.text.span import Span
from wavelens.toolchain.lit.mismatches import Mismatch
from wavelens.toolchain.lit.regenerating import regenerated
from wavelens.toolchain.lit.running import run_test

RUN_TEST = "wavelens.runTestLines"
REGENERATE_CHECKS = "wavelens.applyRegeneratedChecks"


def register(server: Server, workspace: Workspace) -> None:
    compiler = workspace.compiler

    @server.command(RUN_TEST)
    async def run(*arguments: Any) -> Json:
        """Runs the RUN line at the `position`, or all of them if there is none there."""
        file, argument = server.command_argument(arguments)
        run_lines = read_run_lines(file.buffer.lines)
        if not run_lines:
            raise refusal("This file has no RUN line.")
        if "position" in argument:
            line, _ = cursor_in(file, argument["position"])
            run_lines = [
                each for each in run_lines if each.span.line <= line <= each.span.end_line
            ] or run_lines

        def run_all(_: object) -> Steps[None]:
            for each in run_lines:
                mismatches = yield from run_test(file.buffer.text, each, compiler.options)
                file.test_failures[each.number] = [_failure(file, each, one) for one in mismatches]

        try:
            await compiler.run(file, "Running the test", run_all)
        finally:
            if server.files.get(file.uri) is file:
                workspace.publisher.republish(file)
            server.refresh_views("codeLens")
        failures = [failure for each in run_lines for failure in file.test_failures[each.number]]
        passed = "this RUN line passes." if len(run_lines) == 1 else f"all {len(run_lines)} RUN lines pass."
        said = f"line {failures[0].span.line + 1}: {failures[0].message}" if failures else passed
        kind = lsp.MessageType.Warning if failures else lsp.MessageType.Info
        server.window_show_message(lsp.ShowMessageParams(kind, f"wavelens: {said}"))
        return {"passed": not failures}

    @server.command(REGENERATE_CHECKS)
    async def regenerate(*arguments: Any) -> bool:
        file, _ = server.command_argument(arguments)
        lines = list(file.buffer.lines)
        text = await compiler.run(
            file,
            "Regenerating checks",
            lambda _: regenerated(lines, compiler.update_scripts, compiler.options),
        )
        edits = list(edits_between(lines, split_lines(text.replace("\n", file.buffer.line_end(0)))))
        return await apply_edit(
            server, file, server.workspace_edit(file, edits) if edits else None, "Regenerate checks"
        )


def lit_lenses(file: OpenFile) -> Iterator[list[Json]]:
    if not file.analyzer.lit_test.run_lines:
        return
    for run_line in read_run_lines(file.buffer.lines):
        failures = file.test_failures.get(run_line.number)
        title = "Run test" if failures is None else "Failed: run again" if failures else "Passed: run again"
        place = file.plain_range(run_line.span)
        arguments = [{"uri": file.uri, "position": place["start"]}]
        yield [{"range": place, "command": {"title": title, "command": RUN_TEST, "arguments": arguments}}]


def _failure(file: OpenFile, run_line: RunLine, mismatch: Mismatch) -> FileNote:
    if mismatch.line is None:
        return FileNote(run_line.span, mismatch.message)
    text = file.buffer.line(mismatch.line)
    span = Span(mismatch.line, len(text) - len(text.lstrip("; \t")), mismatch.line, len(text.rstrip()))
    return FileNote(span, f"{mismatch.message} (RUN on line {run_line.span.line + 1})")
