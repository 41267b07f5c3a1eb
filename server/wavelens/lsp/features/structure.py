"""Document symbols, folding and semantic tokens."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from wavelens.engine.steps import Steps
from wavelens.ide.semantic_tokens import MODIFIERS, Colour, encoded_tokens
from wavelens.ide.structure import Entry, EntryKind, Fold, entries_in, folds_in
from wavelens.lsp.bulk import HOLE, Serialised, in_slices, joined
from wavelens.lsp.inbox import Json
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.segment_json import SegmentJson
from wavelens.lsp.server import Server
from wavelens.syntax.segment import Segment

MOST_LINES_COLOURED_AT_ONCE = 100_000
"""Beyond it, a full reply is megabytes after each keystroke, so an editor that can ask for ranges must."""

_SYMBOLS, _FOLDS = SegmentJson(), SegmentJson()
_LEGEND = lsp.SemanticTokensLegend(
    [colour.name.lower().replace("_member", "Member") for colour in Colour], list(MODIFIERS)
)
_SYMBOL_KINDS = {
    EntryKind.FUNCTION: lsp.SymbolKind.Function,
    EntryKind.DECLARATION: lsp.SymbolKind.Interface,
    EntryKind.BLOCK: lsp.SymbolKind.Namespace,
    EntryKind.VARIABLE: lsp.SymbolKind.Variable,
    EntryKind.CONSTANT: lsp.SymbolKind.Constant,
    EntryKind.TYPE: lsp.SymbolKind.Struct,
    EntryKind.PASS: lsp.SymbolKind.Module,
}


def register(server: Server) -> None:
    @server.on_file(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    async def symbols(file: OpenFile, _: lsp.DocumentSymbolParams) -> Serialised:
        kinds = _symbol_kinds(server)
        is_nested = server.client.has("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport")
        convert = _nested_symbols if is_nested else _flat_symbols
        return await _by_segment(
            file, _SYMBOLS, lambda each: [convert(file, entries_in(file.analyzer, each), kinds)]
        )

    @server.on_file(lsp.TEXT_DOCUMENT_FOLDING_RANGE)
    async def folding(file: OpenFile, _: lsp.FoldingRangeParams) -> Serialised:
        return await _by_segment(file, _FOLDS, lambda each: in_slices(folds_in(file.analyzer, each), _fold))

    @server.on_file(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, _LEGEND)
    async def all_tokens(file: OpenFile, _: lsp.SemanticTokensParams) -> Serialised:
        takes_ranges = server.client.has("textDocument.semanticTokens.requests.range")
        if takes_ranges and len(file.analyzer.document.buffer.lines) > MOST_LINES_COLOURED_AT_ONCE:
            raise JsonRpcException(
                "ask for a range of a file this large", code=lsp.LSPErrorCodes.ServerCancelled
            )
        await file.after_diagnostics()
        return await file.run(_tokens(file))

    @server.on_file(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, _LEGEND)
    async def tokens_in_range(file: OpenFile, params: lsp.SemanticTokensRangeParams) -> Serialised:
        start, end = params.range.start, params.range.end
        last_line = max(start.line, end.line - 1) if end.character == 0 else end.line
        return await file.run(_tokens(file, start.line, last_line))


async def _by_segment(
    file: OpenFile, kept: SegmentJson, items_in: Callable[[Segment], Iterable[Sequence[object]]]
) -> Serialised:
    await file.after_diagnostics()
    return await file.run(joined(kept.slices(file.analyzer, file.analyzer.document.segments, items_in)))


def _symbol_kinds(server: Server) -> dict[EntryKind, int]:
    path = "textDocument.documentSymbol.symbolKind.valueSet"
    return {
        entry: (kind if server.client.knows_kind(path, kind.value) else lsp.SymbolKind.Class).value
        for entry, kind in _SYMBOL_KINDS.items()
    }


def _nested_symbols(file: OpenFile, found: Sequence[Entry], kinds: dict[EntryKind, int]) -> list[Json]:
    return [
        {
            "name": entry.name,
            "kind": kinds[entry.kind],
            "detail": entry.detail,
            "range": file.plain_range(entry.span),
            "selectionRange": file.plain_range(entry.name_span),
            "children": _nested_symbols(file, entry.children, kinds),
        }
        for entry in found
    ]


def _flat_symbols(file: OpenFile, found: Sequence[Entry], kinds: dict[EntryKind, int]) -> list[Json]:
    def symbol(entry: Entry, **container: str) -> Json:
        location = {"uri": file.uri, "range": file.plain_range(entry.span)}
        return {"name": entry.name, "kind": kinds[entry.kind], "location": location, **container}

    symbols: list[Json] = []
    for entry in found:
        symbols += (symbol(entry), *(symbol(child, containerName=entry.name) for child in entry.children))
    return symbols


def _fold(fold: Fold) -> dict[str, Any]:
    lines = {"startLine": fold.line, "endLine": fold.last_line}
    return {**lines, "kind": lsp.FoldingRangeKind.Comment.value} if fold.is_comment else lines


def _tokens(file: OpenFile, first_line: int = 0, last_line: int | None = None) -> Steps[Serialised]:
    pieces = encoded_tokens(file.analyzer, first_line, last_line, file.length)
    return joined(map(str.encode, pieces), {"data": HOLE})
