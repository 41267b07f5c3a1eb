import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

TEXT = """\
@"é😀" = global i32 0
define i32 @f(i32 %"ü😀", i32 %1) {
  %"ß😀" = add i32 %"ü😀", %1 ; %1 stays
  store i32 %"ß😀", ptr @"é😀"
  ret i32 %1
}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_navigation_and_rename(editor, encoding):
    await editor.start(encoding)
    await editor.open(TEXT)
    client, document, use = editor.client, editor.document, editor.position("%1 ;", 1)

    found = await client.text_document_definition_async(lsp.DefinitionParams(document, use))
    assert (found.uri, found.range) == (editor.uri, editor.range("%1"))

    in_store = editor.position('ptr @"', 5)
    for with_declaration, lines in ((True, [0, 3]), (False, [3])):
        context = lsp.ReferenceContext(with_declaration)
        found = await client.text_document_references_async(lsp.ReferenceParams(context, document, in_store))
        assert [each.range.start.line for each in found] == lines
        assert {editor.text_in(each.range) for each in found} == {'@"é😀"'}

    found = await client.text_document_document_highlight_async(lsp.DocumentHighlightParams(document, use))
    write, read = lsp.DocumentHighlightKind.Write, lsp.DocumentHighlightKind.Read
    assert [(editor.text_in(each.range), each.kind) for each in found] == [
        ("%1", write),
        ("%1", read),
        ("%1", read),
    ]

    found = await client.text_document_prepare_rename_async(lsp.PrepareRenameParams(document, use))
    assert (editor.text_in(found.range), found.placeholder) == ("1", "1")

    with pytest.raises(JsonRpcException, match="already defined in @f, on line 3") as refusal:
        await client.text_document_rename_async(lsp.RenameParams(document, use, "ß😀"))
    assert refusal.value.code == lsp.LSPErrorCodes.RequestFailed

    editor.apply(await client.text_document_rename_async(lsp.RenameParams(document, use, "%count")))
    assert editor.text == TEXT.replace("%1", "%count").replace("; %count", "; %1").replace("{\n", "{\n2:\n")
    assert await editor.diagnostics() == []

    keyword = editor.position("store")
    assert await client.text_document_definition_async(lsp.DefinitionParams(document, keyword)) is None
    with pytest.raises(JsonRpcException, match="no name here"):
        await client.text_document_prepare_rename_async(lsp.PrepareRenameParams(document, keyword))


async def test_a_client_without_versioned_edits_gets_plain_changes(editor):
    await editor.client.initialize_session(lsp.InitializeParams(lsp.ClientCapabilities()))
    uses = "  call void @f()\n" * 500
    await editor.open(f"define void @f() {{\n{uses}  ret void\n}}\n")
    params = lsp.RenameParams(editor.document, lsp.Position(0, 13), "g")
    edit = await editor.client.text_document_rename_async(params)
    assert [each.new_text for each in edit.changes[editor.uri]] == ["@g"] * 501
