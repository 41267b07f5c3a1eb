"""Quick fixes, fix-all and renumbering."""

from collections.abc import Mapping
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from wavelens.engine.fixing import fix_all_in_steps
from wavelens.ide.actions import has_numbering_error, quick_fixes
from wavelens.ide.renumber import renumber_in_steps
from wavelens.lsp.diagnostics import diagnostic_of
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.progress import Progress
from wavelens.lsp.server import Server

FIX_ALL = "source.fixAll.wavelens"
RENUMBER = "source.renumber.wavelens"
APPLY_ALL_FIXES = "wavelens.applyAllFixes"

_QUICK_FIX = lsp.CodeActionKind.QuickFix.value
_FIX_ALL_TITLE = "Fix all wavelens findings"


def register(server: Server) -> None:
    async def fix_everything(file: OpenFile, rule: str | None) -> lsp.WorkspaceEdit | None:
        analyzer = file.analyzer
        with Progress(server, "Fixing") as progress:
            fixed = await file.run(
                fix_all_in_steps(analyzer, analyzer.settings.unsafe_fixes, rule), progress.tick
            )
        edit = analyzer.document.buffer.difference(fixed.text)
        return server.workspace_edit(file, file.text_edits([edit])) if edit else None

    async def deferred(action: lsp.CodeAction, file: OpenFile, rule: str | None) -> lsp.CodeAction:
        """Editors ask for actions at every move of the cursor, so this waits for a choice if it can."""
        if "edit" in (server.client_supports("text_document.code_action.resolve_support.properties") or ()):
            action.data = {"uri": file.uri, "rule": rule}
        else:
            action.edit = await fix_everything(file, rule)
        return action

    @server.on_file(
        lsp.TEXT_DOCUMENT_CODE_ACTION,
        lsp.CodeActionOptions(code_action_kinds=[_QUICK_FIX, FIX_ALL, RENUMBER], resolve_provider=True),
    )
    async def code_actions(file: OpenFile, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        only = [getattr(kind, "value", kind) for kind in params.context.only or ()]

        def is_wanted(kind: str) -> bool:
            return not only or any(f"{kind}.".startswith(f"{prefix}.") or not prefix for prefix in only)

        analyzer, span = file.analyzer, file.span(params.range)
        fixes = list(quick_fixes(analyzer, span)) if is_wanted(_QUICK_FIX) else []
        actions = []
        for title, result, edits, is_preferred in fixes:
            diagnostic = server.protocol.structure(diagnostic_of(file, result), lsp.Diagnostic)
            action = lsp.CodeAction(title, _QUICK_FIX, [diagnostic], is_preferred=is_preferred or None)
            if edits is None:
                await deferred(action, file, result.rule.name)
            else:
                action.edit = server.workspace_edit(file, file.text_edits(edits))
            actions.append(action)
        mends_error = is_wanted(_QUICK_FIX) and has_numbering_error(analyzer, span)
        is_asked_for = params.context.trigger_kind is not lsp.CodeActionTriggerKind.Automatic or bool(only)
        if (mends_error or (is_wanted(RENUMBER) and is_asked_for)) and (
            edits := await file.run(renumber_in_steps(analyzer, span.line))
        ):
            renumbered = server.workspace_edit(file, file.text_edits(edits))
            actions.append(
                lsp.CodeAction("Renumber values", _QUICK_FIX if mends_error else RENUMBER, edit=renumbered)
            )
        if only and is_wanted(FIX_ALL):
            if edit := await fix_everything(file, None):
                actions.append(lsp.CodeAction(_FIX_ALL_TITLE, FIX_ALL, edit=edit))
        elif not only and any(each.fix and each.fix.is_safe for each in analyzer.results_so_far()):
            actions.append(await deferred(lsp.CodeAction(_FIX_ALL_TITLE, FIX_ALL), file, None))
        return actions

    @server.feature(lsp.CODE_ACTION_RESOLVE)
    async def resolve(action: lsp.CodeAction) -> lsp.CodeAction:
        if isinstance(action.data, Mapping) and (file := server.files.get(str(action.data.get("uri")))):
            action.edit = await fix_everything(file, action.data.get("rule"))
        return action

    @server.command(APPLY_ALL_FIXES)
    async def apply_all_fixes(*arguments: Any) -> None:
        file = server.files.get(str(arguments[0])) if len(arguments) == 1 else None
        if file is None:
            raise JsonRpcInvalidParams("expected one argument: the URI of an open document")
        if edit := await fix_everything(file, None):
            outcome = await server.workspace_apply_edit_async(
                lsp.ApplyWorkspaceEditParams(edit, _FIX_ALL_TITLE)
            )
            if not outcome.applied:
                raise JsonRpcException("the editor refused the edit", code=lsp.LSPErrorCodes.RequestFailed)
