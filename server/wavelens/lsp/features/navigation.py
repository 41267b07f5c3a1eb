"""Definition, references, highlights and rename."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lsprotocol import types as lsp

from wavelens.engine.steps import Steps
from wavelens.ide.navigation import Occurrence, definition_at, highlights_at, references_at
from wavelens.ide.rename import RenameError, prepare_rename, rename
from wavelens.lsp.bulk import HOLE, Serialised, in_slices, serialise
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.server import Server, refusal


def register(server: Server) -> None:
    @server.on_file(lsp.TEXT_DOCUMENT_DEFINITION)
    def definition(file: OpenFile, params: lsp.DefinitionParams) -> lsp.Location | None:
        span = definition_at(file.analyzer, *file.cursor(params.position))
        return file.location(span) if span else None

    @server.on_file(lsp.TEXT_DOCUMENT_REFERENCES)
    async def references(file: OpenFile, params: lsp.ReferenceParams) -> Serialised:
        return await file.run(_references(file, params))

    @server.on_file(lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
    async def highlights(file: OpenFile, params: lsp.DocumentHighlightParams) -> Serialised:
        await file.after_diagnostics()
        return await file.run(_highlights(file, params))

    @server.on_file(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
    def prepare(file: OpenFile, params: lsp.PrepareRenameParams) -> lsp.PrepareRenamePlaceholder:
        with _refusals():
            span, text = prepare_rename(file.analyzer, *file.cursor(params.position))
        return lsp.PrepareRenamePlaceholder(file.range(span), text)

    @server.on_file(lsp.TEXT_DOCUMENT_RENAME, lsp.RenameOptions(prepare_provider=True))
    async def rename_symbol(file: OpenFile, params: lsp.RenameParams) -> Serialised:
        with _refusals():
            return await file.run(_rename(server, file, params))


def _references(file: OpenFile, params: lsp.ReferenceParams) -> Steps[Serialised]:
    found = yield from references_at(file.analyzer, *file.cursor(params.position))
    spans = [span for span, is_definition in found if params.context.include_declaration or not is_definition]
    return (
        yield from serialise(
            in_slices(spans, lambda span: {"uri": file.uri, "range": file.plain_range(span)})
        )
    )


def _highlights(file: OpenFile, params: lsp.DocumentHighlightParams) -> Steps[Serialised]:
    def plain(occurrence: Occurrence) -> dict[str, Any]:
        kind = lsp.DocumentHighlightKind.Write if occurrence.is_definition else lsp.DocumentHighlightKind.Read
        return {"range": file.plain_range(occurrence.span), "kind": kind.value}

    found = yield from highlights_at(file.analyzer, *file.cursor(params.position))
    return (yield from serialise(in_slices(found, plain)))


def _rename(server: Server, file: OpenFile, params: lsp.RenameParams) -> Steps[Serialised]:
    edits = yield from rename(file.analyzer, *file.cursor(params.position), params.new_name)
    wrapper: dict[str, Any] = {"changes": {file.uri: HOLE}}
    if server.workspace_edit(file, []).document_changes:
        wrapper = {
            "documentChanges": [{"textDocument": {"uri": file.uri, "version": file.version}, "edits": HOLE}]
        }
    slices = in_slices(edits, lambda edit: {"range": file.plain_range(edit.span), "newText": edit.text})
    return (yield from serialise(slices, wrapper))


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except RenameError as error:
        raise refusal(str(error)) from None
