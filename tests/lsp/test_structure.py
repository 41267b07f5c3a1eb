import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from wavelens.lsp.features.structure import MOST_LINES_COLOURED_AT_ONCE

TEXT = """\
; RUN: é😀
; CHECK: two
define amdgpu_kernel void @"é😀"(ptr %out) {
entry:
  %"ü😀" = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %"ü😀", ptr %out
  ret void
}
"""


def decoded(editor, legend, tokens):
    found, line, column = [], 0, 0
    for start in range(0, len(tokens.data), 5):
        down, right, length, kind, modifiers = tokens.data[start : start + 5]
        line, column = line + down, right if down else column + right
        text = editor.text_in(lsp.Range(lsp.Position(line, column), lsp.Position(line, column + length)))
        names = [name for bit, name in enumerate(legend.token_modifiers) if modifiers >> bit & 1]
        found.append((line, text, ".".join([legend.token_types[kind], *names])))
    return found


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_symbols_folds_and_tokens(editor, encoding):
    legend = (await editor.start(encoding)).capabilities.semantic_tokens_provider.legend
    assert set(legend.token_types) <= {"label", *(kind.value for kind in lsp.SemanticTokenTypes)}
    await editor.open(TEXT * 20)
    client, document = editor.client, editor.document

    function, *_ = await client.text_document_document_symbol_async(lsp.DocumentSymbolParams(document))
    assert (function.name, function.kind) == ('@"é😀"', lsp.SymbolKind.Function)
    assert function.selection_range == editor.range('@"é😀"')
    assert [block.name for block in function.children] == ["%entry"]

    folds = await client.text_document_folding_range_async(lsp.FoldingRangeParams(document))
    assert [(each.start_line, each.end_line, each.kind) for each in folds[:3]] == [
        (0, 1, "comment"),
        (2, 6, None),
        (3, 6, None),
    ]

    whole = await client.text_document_semantic_tokens_full_async(lsp.SemanticTokensParams(document))
    params = lsp.SemanticTokensRangeParams(document, lsp.Range(lsp.Position(157, 0), lsp.Position(158, 0)))
    part = decoded(editor, legend, await client.text_document_semantic_tokens_range_async(params))
    assert [each[1:] for each in part] == [
        ("store", "keyword"),
        ("i32", "type"),
        ('%"ü😀"', "variable.divergent"),
        ("ptr", "type"),
        ("%out", "parameter"),
    ]
    assert [each for each in decoded(editor, legend, whole) if each[0] == 157] == part


async def test_a_huge_file_is_coloured_by_range_if_the_editor_can(editor):
    requests = lsp.ClientSemanticTokensRequestOptions(range=True, full=True)
    tokens = lsp.SemanticTokensClientCapabilities(requests, [], [], [lsp.TokenFormat.Relative])
    capabilities = lsp.ClientCapabilities(
        text_document=lsp.TextDocumentClientCapabilities(semantic_tokens=tokens)
    )
    await editor.client.initialize_session(lsp.InitializeParams(capabilities))
    await editor.open("; one\n" + "\n" * MOST_LINES_COLOURED_AT_ONCE)
    with pytest.raises(JsonRpcException, match="ask for a range"):
        await editor.client.text_document_semantic_tokens_full_async(
            lsp.SemanticTokensParams(editor.document)
        )
    params = lsp.SemanticTokensRangeParams(editor.document, lsp.Range(lsp.Position(0, 0), lsp.Position(9, 0)))
    assert len((await editor.client.text_document_semantic_tokens_range_async(params)).data) == 5
