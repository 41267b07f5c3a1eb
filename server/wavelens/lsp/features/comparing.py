"""The command that runs two versions of a function and looks for a difference, and the actions for it."""

import asyncio
from collections.abc import Iterable, Iterator
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams

from wavelens.engine.comparing import NothingToCompare, compare_dump, compare_fix, compare_pair
from wavelens.engine.results import Result
from wavelens.engine.runs import RunRule
from wavelens.engine.steps import Steps
from wavelens.ide.comparison import headline, report
from wavelens.lsp.features.dumps import banner_line
from wavelens.lsp.features.machine_code import finding_with_fix, fix_title
from wavelens.lsp.inbox import Json
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.progress import Progress
from wavelens.lsp.server import Server, cursor_in, refusal
from wavelens.lsp.spare_time import run_on_machine
from wavelens.machine.comparing.results import Comparison
from wavelens.rules.rule import Severity
from wavelens.text.span import Span

COMPARE_BY_RUNNING = "wavelens.compareByRunning"


def register(server: Server) -> None:
    @server.command(COMPARE_BY_RUNNING)
    async def compare(*arguments: Any) -> Json:
        file, argument = server.command_argument(arguments)
        title, steps = _comparison(file, argument)
        task = asyncio.current_task()
        assert task
        try:
            with Progress(server, "Comparing", on_cancel=task.cancel) as progress:
                comparisons = await run_on_machine(server, file, steps, progress)
        except NothingToCompare as error:
            raise refusal(str(error)) from None
        message = headline(comparisons)
        differs = any(each.counterexample for each in comparisons)
        kind = lsp.MessageType.Warning if differs else lsp.MessageType.Info
        server.window_show_message(lsp.ShowMessageParams(kind, f"wavelens: {message}"))
        # It also says which runs could not be judged, and why.
        details = report(comparisons)
        return {"title": title, "message": message, "report": "" if details.strip() == message else details}


def comparing_commands(file: OpenFile, span: Span, with_fixes: Iterable[Result]) -> Iterator[lsp.Command]:
    """For the fixes, and for a pass whose banner is on the span's first line."""

    def command(title: str, place: Span, **what: str) -> lsp.Command:
        argument = {"uri": file.uri, "position": file.plain_range(place)["start"], **what}
        return lsp.Command(title, COMPARE_BY_RUNNING, arguments=[argument])

    for result in with_fixes:
        rule = result.rule
        # Invalid IR cannot run, and the fix for a race has been tried by a second run already.
        if result.function and rule.severity is not Severity.ERROR and not isinstance(rule, RunRule):
            yield command(f"Run before and after the {rule.name} fix", result.span, of="fix", rule=rule.name)
    document = file.analyzer.document
    module = document.module_of(document.segment_at(span.line))
    if module.banner and module.start == span.line and module is not document.modules[0]:
        yield command("Run before and after this pass", span, of="pass")


def _comparison(file: OpenFile, argument: Json) -> tuple[str, Steps[list[Comparison]]]:
    line, _ = cursor_in(file, argument.get("position"))
    match argument.get("of"):
        case "pair":
            return f"Line {line + 1}, against its @src", compare_pair(file.analyzer, line)
        case "pass":
            banner = banner_line(file, line)
            title = f"Line {banner + 1}, {file.buffer.line(banner).strip('; *#')}"
            return title, compare_dump(file.analyzer, banner)
        case "fix":
            result = finding_with_fix(file, argument)
            return fix_title(result), compare_fix(file.analyzer, result)
    raise JsonRpcInvalidParams("`of` must be `pair`, `fix` or `pass`")
