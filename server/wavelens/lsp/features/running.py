"""The commands that run a function on the CPU, keep its arguments, and choose the wave and pass to show."""

import asyncio
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from wavelens.analysis.facts import Facts
from wavelens.engine.execution import Execution, execute
from wavelens.ide.lines import nearest_function
from wavelens.ide.run.comment import argument_names, comment_edit, comment_text
from wavelens.ide.run.summary import sentences
from wavelens.lsp.diagnostics import Publisher
from wavelens.lsp.disk import path_of
from wavelens.lsp.features.code_actions import apply_edit
from wavelens.lsp.inbox import Json
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.progress import Progress
from wavelens.lsp.server import Server, cursor_in, refusal
from wavelens.lsp.spare_time import run_on_machine
from wavelens.lsp.user_run import UserRun
from wavelens.machine.launch import LaunchError
from wavelens.machine.requests import request_in_comments

RUN_FUNCTION = "wavelens.runFunction"
STOP_RUN = "wavelens.stopRun"
CHOOSE_WAVE = "wavelens.chooseWave"
APPLY_LAUNCH = "wavelens.applyLaunch"
LAUNCH_REQUEST = "wavelens/launch"
RUN_CHANGED = "wavelens/runChanged"


def register(server: Server, publisher: Publisher) -> None:
    def announce(file: OpenFile) -> None:
        server.refresh_views("codeLens", "inlayHint")
        server.protocol.notify_plain(RUN_CHANGED, {"uri": file.uri})

    @server.command(RUN_FUNCTION)
    async def run_function(*arguments: Any) -> Json:
        file, argument = server.command_argument(arguments)
        facts = _function_at(file, *cursor_in(file, argument.get("position")))
        earlier, task = file.user_run, asyncio.current_task()
        assert task
        run = file.user_run = UserRun(facts, task)
        if earlier:
            earlier.task.cancel()
            run.wave, run.pass_number = earlier.wave, earlier.pass_number
        server.refresh_views("codeLens")
        try:
            run.execution = execution = await _execute(server, file, facts, task)
        finally:
            if file.user_run is run and run.execution is None:
                file.user_run = None
            if server.files.get(file.uri) is file:
                publisher.republish(file)
                announce(file)
        message = " ".join(sentences(execution))
        kind = lsp.MessageType.Warning if execution.has_failed else lsp.MessageType.Info
        server.window_show_message(lsp.ShowMessageParams(kind, f"wavelens: {message}"))
        return {"message": message, "hasFailed": execution.has_failed}

    @server.command(STOP_RUN)
    def stop_run(*arguments: Any) -> bool:
        run = server.command_argument(arguments)[0].user_run
        return run is not None and run.task.cancel()

    @server.command(CHOOSE_WAVE)
    def choose_wave(*arguments: Any) -> None:
        file, choice = server.command_argument(arguments)
        run = file.user_run
        if run is None or run.execution is None:
            raise refusal("Run the function first.")
        wave, pass_number = choice.get("wave", run.wave), choice.get("pass", run.pass_number)
        if not (isinstance(wave, int | None) and isinstance(pass_number, int)):
            raise JsonRpcInvalidParams("`wave` and `pass` must be whole numbers")
        if (wave or 0) not in range(count := run.execution.launch.wave_count):
            raise refusal(f"There is no wave {wave}: those of this run are 0 to {count - 1}.")
        run.wave, run.pass_number = wave, max(pass_number, 0)
        server.protocol.notify_plain(RUN_CHANGED, {"uri": file.uri})

    @server.on_position(LAUNCH_REQUEST)
    def launch(file: OpenFile, line: int, column: int) -> Json | None:
        facts = nearest_function(file.analyzer, line, column)
        if facts is None:
            return None
        return {"function": facts.function.name, "names": argument_names(facts), "text": comment_text(facts)}

    @server.command(APPLY_LAUNCH)
    async def apply_launch(*arguments: Any) -> Json:
        """Gives the position at which the function then starts."""
        file, argument = server.command_argument(arguments)
        facts = _function_at(file, *cursor_in(file, argument.get("position")))
        line = facts.function.scope.segment.start + facts.function.span.line
        try:
            edit = comment_edit(facts, str(argument.get("text", "")))
        except LaunchError as error:
            raise refusal(str(error)) from None
        if edit:
            line = edit.span.line + len(edit.text.splitlines())
            await apply_edit(server, file, server.workspace_edit(file, [edit]), "Set the run's arguments")
        return {"line": line, "character": 0}


def _function_at(file: OpenFile, line: int, column: int) -> Facts:
    facts = nearest_function(file.analyzer, line, column)
    if facts is None:
        raise refusal("This file defines no function.")
    return facts


async def _execute(server: Server, file: OpenFile, facts: Facts, task: asyncio.Task[Any]) -> Execution:
    uris = [*(each.uri for each in server.workspace.folders.values()), server.workspace.root_uri or ""]
    roots = [path for path in map(path_of, uris) if path]
    folder = file.path.parent if file.path else next(iter(roots), None)
    fraction = 0.0

    def note_progress(done: int, total: int) -> None:
        nonlocal fraction
        fraction = done / total

    try:
        steps = execute(
            file.analyzer,
            facts,
            request_in_comments(facts),
            folder,
            # With no workspace, the file's own folder stands for it.
            within=roots or ([folder] if folder else []),
            watch=lambda _: True,
            on_progress=note_progress,
            path=file.analyzer.path,
        )
        with Progress(server, "Running", lambda: fraction, task.cancel) as progress:
            return await run_on_machine(server, file, steps, progress)
    except LaunchError as error:
        raise refusal(str(error)) from None
    except JsonRpcException as error:
        if error.code == lsp.LSPErrorCodes.ContentModified:
            error.message = "The run was stopped, because the text or its settings changed."
        raise
