"""Completion and signature help."""

from typing import Any

from lsprotocol import types as lsp

from wavelens.ide.candidates import Item, ItemKind
from wavelens.ide.completion import complete
from wavelens.ide.signature_help import Form, signature_help
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.server import Server
from wavelens.lsp.units import length_in_units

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
    async def completion(file: OpenFile, params: lsp.CompletionParams) -> dict[str, Any] | None:
        found = await file.run(complete(file.analyzer, *file.cursor(params.position)))
        if found is None:
            return None
        replaced = file.plain_range(found.span)
        items = [_item(item, place, replaced) for place, item in enumerate(found.items)]
        return {"isIncomplete": found.is_incomplete, "items": items}

    @server.on_file(lsp.TEXT_DOCUMENT_SIGNATURE_HELP, lsp.SignatureHelpOptions(["(", ","], [")"]))
    def signatures(file: OpenFile, params: lsp.SignatureHelpParams) -> lsp.SignatureHelp | None:
        forms = signature_help(file.analyzer, *file.cursor(params.position))
        if not forms:
            return None
        return lsp.SignatureHelp([_signature(form, server) for form in forms], 0, forms[0].active_parameter)


def _item(item: Item, place: int, replaced: dict[str, Any]) -> dict[str, Any]:
    """Documentation goes as a bare string, which editors show as plain text."""
    optional = {
        "detail": item.detail,
        "documentation": item.documentation,
        "tags": [lsp.CompletionItemTag.Deprecated.value] * item.is_deprecated,
    }
    return {
        "label": item.label,
        "kind": _KINDS[item.kind].value,
        "sortText": f"{place:04}",
        "filterText": item.label,
        "textEdit": {"range": replaced, "newText": item.text or item.label},
        **{name: value for name, value in optional.items() if value},
    }


def _signature(form: Form, server: Server) -> lsp.SignatureInformation:
    """Parameters go by offset, since several may read alike."""

    def offset(index: int) -> int:
        return length_in_units(server, form.label[:index])

    parameters = [
        lsp.ParameterInformation((offset(start), offset(end)), documentation or None)
        for start, end, documentation in form.parameters
    ]
    return lsp.SignatureInformation(form.label, form.documentation or None, parameters, form.active_parameter)
