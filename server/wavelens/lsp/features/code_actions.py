"""Quick fixes, fix-all and renumbering."""

from collections.abc import Mapping
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams

from wavelens.engine.fix_obstacles import obstacle_to_fixing_all
from wavelens.engine.fixing import fix_all_as_edits, fixable
from wavelens.ide.actions import has_numbering_error, in_fix_all, quick_fixes
from wavelens.ide.rename import renumber_in_steps
from wavelens.lsp.compiler import Compiler
from wavelens.lsp.diagnostics import diagnostic_of
from wavelens.lsp.features.comparing import comparing_commands
from wavelens.lsp.features.lane_map import lane_map_actions
from wavelens.lsp.features.machine_code import compiling_command
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.progress import Progress
from wavelens.lsp.server import Server, cursor_in, refusal

FIX_ALL = "source.fixAll.wavelens"
RENUMBER = "source.renumber.wavelens"
COMPARE = "compare.wavelens"
APPLY_ALL_FIXES = "wavelens.applyAllFixes"
APPLY_RENUMBERING = "wavelens.applyRenumbering"
APPLY_ACTION = "wavelens.applyAction"

_QUICK_FIX = lsp.CodeActionKind.QuickFix.value
_FIX_ALL_TITLE = "Fix all wavelens findings"
_RENUMBER_TITLE = "Renumber values"


def register(server: Server, compiler: Compiler) -> None:
    @server.on_file(
        lsp.TEXT_DOCUMENT_CODE_ACTION,
        lsp.CodeActionOptions(
            code_action_kinds=[_QUICK_FIX, FIX_ALL, RENUMBER, COMPARE], resolve_provider=True
        ),
    )
    async def code_actions(file: OpenFile, params: lsp.CodeActionParams) -> list[Any]:
        await file.after_diagnostics()
        actions = await _actions(server, file, params, compiler.is_enabled)
        if server.client.has("textDocument.codeAction.codeActionLiteralSupport"):
            return actions
        # The oldest clients know only commands, so the edit travels to them and back as an argument.
        return [
            action.command or lsp.Command(action.title, APPLY_ACTION, arguments=[_as_argument(file, action)])
            for action in actions
        ]

    @server.feature(lsp.CODE_ACTION_RESOLVE)
    async def resolve(action: lsp.CodeAction) -> lsp.CodeAction:
        if isinstance(action.data, Mapping) and (file := server.files.get(str(action.data.get("uri")))):
            action.edit = await _fix_everything(server, file, action.data.get("rule"))
        return action

    @server.command(APPLY_ALL_FIXES)
    async def apply_all_fixes(*arguments: Any) -> bool:
        file = server.files.get(str(arguments[0])) if len(arguments) == 1 else None
        if file is None:
            raise JsonRpcInvalidParams("expected one argument: the URI of an open document")
        return await apply_edit(server, file, await _fix_everything(server, file, None), _FIX_ALL_TITLE)

    @server.command(APPLY_RENUMBERING)
    async def apply_renumbering(*arguments: Any) -> bool:
        file, argument = server.command_argument(arguments)
        line, _ = cursor_in(file, argument.get("position"))
        facts = file.analyzer.facts_at(line)
        if facts is None:
            raise refusal("Put the cursor in the function to renumber.")
        if not facts.function.is_well_formed:
            raise refusal("This function does not parse, so its uses cannot all be seen. Mend that first.")
        edits = await file.run(renumber_in_steps(file.analyzer, line))
        return await apply_edit(
            server, file, server.workspace_edit(file, edits) if edits else None, _RENUMBER_TITLE
        )

    @server.command(APPLY_ACTION)
    async def apply_action(*arguments: Any) -> bool:
        file, argument = server.command_argument(arguments)
        if argument.get("version") != file.version:
            raise refusal("The text has changed since this action was offered.")
        if "edit" in argument:
            return await apply_edit(
                server, file, server.protocol.structure(argument["edit"], lsp.WorkspaceEdit), None
            )
        return await apply_edit(
            server, file, await _fix_everything(server, file, argument.get("rule")), _FIX_ALL_TITLE
        )


async def _actions(
    server: Server, file: OpenFile, params: lsp.CodeActionParams, can_compile: bool
) -> list[lsp.CodeAction]:
    only = [getattr(kind, "value", kind) for kind in params.context.only or ()]

    def is_wanted(kind: str) -> bool:
        return not only or any(f"{kind}.".startswith(f"{prefix}.") or not prefix for prefix in only)

    analyzer, span = file.analyzer, file.span(params.range)
    fixes = list(quick_fixes(analyzer, span)) if is_wanted(_QUICK_FIX) else []
    actions = []
    for title, result, edits, is_preferred in fixes:
        diagnostic = server.protocol.structure(diagnostic_of(server, file, result), lsp.Diagnostic)
        action = lsp.CodeAction(title, _QUICK_FIX, [diagnostic])
        if is_preferred and server.client.has("textDocument.codeAction.isPreferredSupport"):
            action.is_preferred = True
        if edits is None:
            await _defer(server, action, file, result.rule.name)
        else:
            action.edit = server.workspace_edit(file, edits)
        actions.append(action)
    if is_wanted(_QUICK_FIX):
        actions += lane_map_actions(server, file, span)
    if is_wanted(COMPARE):
        with_fixes = {each.result.rule: each.result for each in reversed(fixes) if each.result.fix}
        commands = [compiling_command(file, each) for each in with_fixes.values() if can_compile]
        commands += comparing_commands(file, span, with_fixes.values())
        actions += (lsp.CodeAction(each.title, COMPARE, command=each) for each in commands)
    mends_error = is_wanted(_QUICK_FIX) and has_numbering_error(analyzer, span)
    is_asked_for = params.context.trigger_kind is not lsp.CodeActionTriggerKind.Automatic or bool(only)
    if (mends_error or (is_wanted(RENUMBER) and is_asked_for)) and (
        edits := await file.run(renumber_in_steps(analyzer, span.line))
    ):
        kind = _QUICK_FIX if mends_error else RENUMBER
        actions.append(lsp.CodeAction(_RENUMBER_TITLE, kind, edit=server.workspace_edit(file, edits)))
    if only and is_wanted(FIX_ALL):
        if reason := await _reason_not_to_fix(file):
            _say_once(server, file, reason)
        elif edit := await _fix_everything(server, file, None):
            actions.append(lsp.CodeAction(_FIX_ALL_TITLE, FIX_ALL, edit=edit))
    elif not only and in_fix_all(analyzer):
        actions.append(await _defer(server, lsp.CodeAction(_FIX_ALL_TITLE, FIX_ALL), file, None))
    return actions


async def _defer(server: Server, action: lsp.CodeAction, file: OpenFile, rule: str | None) -> lsp.CodeAction:
    """Editors ask for actions at every move of the cursor, so fix-all waits for a choice if it can."""
    can_resolve = "edit" in server.client.values("textDocument.codeAction.resolveSupport.properties")
    if can_resolve or not server.client.has("textDocument.codeAction.codeActionLiteralSupport"):
        action.data = {"uri": file.uri, "rule": rule}
    else:
        action.edit = await _fix_everything(server, file, rule)
    return action


def _as_argument(file: OpenFile, action: lsp.CodeAction) -> dict[str, Any]:
    return {"uri": file.uri, "version": file.version, **(action.data or {"edit": action.edit})}


async def _reason_not_to_fix(file: OpenFile) -> str | None:
    analyzer = file.analyzer
    await file.run(analyzer.work())
    results = fixable(analyzer.results_so_far(), analyzer.settings.unsafe_fixes)
    obstacle = obstacle_to_fixing_all(analyzer, results) if results else None
    if obstacle is None:
        return None
    advice = (
        "" if obstacle.is_fault else " Quick fixes still work, and the setting `fix-tests` fixes tests too."
    )
    return f"This file was not fixed, because {obstacle.reason}.{advice}"


def _say_once(server: Server, file: OpenFile, reason: str) -> None:
    """Fix-on-save asks at every save."""
    if reason != file.reason_not_fixed:
        file.reason_not_fixed = reason
        server.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Info, f"wavelens: {reason}"))


async def _fix_everything(server: Server, file: OpenFile, rule: str | None) -> lsp.WorkspaceEdit | None:
    if reason := await _reason_not_to_fix(file):
        raise refusal(reason)
    steps = fix_all_as_edits(file.analyzer, file.analyzer.settings.unsafe_fixes, rule)
    with Progress(server, "Fixing") as progress:
        edits = await file.run(steps, progress.tick)
    return server.workspace_edit(file, edits) if edits else None


async def apply_edit(
    server: Server, file: OpenFile, edit: lsp.WorkspaceEdit | None, label: str | None
) -> bool:
    """Says whether there was anything to apply."""
    if edit is None:
        return False
    # A cancellation or an edit that arrived during the last slice of work must still hold this one back.
    generation = file.generation
    await server.protocol.inbox.until_handled()
    file.require(generation)
    outcome = await server.workspace_apply_edit_async(lsp.ApplyWorkspaceEditParams(edit, label))
    if not outcome.applied:
        raise refusal("the editor refused the edit")
    return True
