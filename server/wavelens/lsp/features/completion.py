"""Completion and signature help."""

from itertools import pairwise
from typing import Any

from lsprotocol import types as lsp

from wavelens.engine.steps import finish
from wavelens.ide.completion import Form, Item, ItemKind, complete, signature_help
from wavelens.lsp.capabilities import Capabilities
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.server import Server

_DEPRECATED = lsp.CompletionItemTag.Deprecated.value
_KINDS = {
    ItemKind.VALUE: lsp.CompletionItemKind.Variable,
    ItemKind.LABEL: lsp.CompletionItemKind.Reference,
    ItemKind.FUNCTION: lsp.CompletionItemKind.Function,
    ItemKind.GLOBAL: lsp.CompletionItemKind.Field,
    ItemKind.TYPE: lsp.CompletionItemKind.Struct,
    ItemKind.ATTRIBUTES: lsp.CompletionItemKind.Property,
    ItemKind.CONSTANT: lsp.CompletionItemKind.Constant,
    ItemKind.KEYWORD: lsp.CompletionItemKind.Keyword,
}


def register(server: Server) -> None:
    @server.on_file(
        lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["%", "@", "#", "."])
    )
    def completion(file: OpenFile, params: lsp.CompletionParams) -> dict[str, Any] | None:
        # In one go, because the next key must not outdate it: an editor does not ask again within a word.
        found = finish(complete(file.analyzer, *file.cursor(params.position)))
        if found is None:
            return None
        replaced = file.plain_range(found.span)
        items = [_item(server.client, item, place, replaced) for place, item in enumerate(found.items)]
        # An editor narrows a complete list by itself, and may then leave `%loop.body` above a typed `%loop`.
        labels = sorted(item.label for item in found.items)
        has_prefixes = any(longer.startswith(label) for label, longer in pairwise(labels))
        return {"isIncomplete": found.is_incomplete or has_prefixes, "items": items}

    @server.on_file(lsp.TEXT_DOCUMENT_SIGNATURE_HELP, lsp.SignatureHelpOptions(["(", ","], [")"]))
    def signatures(file: OpenFile, params: lsp.SignatureHelpParams) -> lsp.SignatureHelp | None:
        forms = signature_help(file.analyzer, *file.cursor(params.position))
        if not forms:
            return None
        return lsp.SignatureHelp(
            [_signature(server.client, file, form) for form in forms], 0, forms[0].active_parameter
        )


def _item(client: Capabilities, item: Item, place: int, replaced: dict[str, Any]) -> dict[str, Any]:
    """Documentation goes as a bare string, which editors show as plain text."""
    kind = _KINDS[item.kind].value
    if not client.knows_kind("textDocument.completion.completionItemKind.valueSet", kind):
        kind = lsp.CompletionItemKind.Value.value
    takes_tag = _DEPRECATED in client.values("textDocument.completion.completionItem.tagSupport.valueSet")
    optional = {
        "detail": item.detail,
        "preselect": item.is_exact and client.has("textDocument.completion.completionItem.preselectSupport"),
        "documentation": item.documentation,
        "tags": [_DEPRECATED] * (item.is_deprecated and takes_tag),
    }
    return {
        "label": item.label,
        "kind": kind,
        "sortText": f"{place:04}",
        "filterText": item.label,
        "textEdit": {"range": replaced, "newText": item.text or item.label},
        **{name: value for name, value in optional.items() if value},
    }


def _signature(client: Capabilities, file: OpenFile, form: Form) -> lsp.SignatureInformation:
    capability = "textDocument.signatureHelp.signatureInformation"

    def label(start: int, end: int) -> str | tuple[int, int]:
        """Parameters go by offset where they can, since several may read alike."""
        if client.has(f"{capability}.parameterInformation.labelOffsetSupport"):
            return file.length(form.label[:start]), file.length(form.label[:end])
        return form.label[start:end]

    parameters = [
        lsp.ParameterInformation(label(start, end), documentation or None)
        for start, end, documentation in form.parameters
    ]
    active = form.active_parameter if client.has(f"{capability}.activeParameterSupport") else None
    return lsp.SignatureInformation(form.label, form.documentation or None, parameters, active)
