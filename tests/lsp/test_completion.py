import pytest
from lsprotocol import types as lsp

TEXT = """\
declare void @"é😀"(i32 %"ü😀", float %scale)
define void @f(i32 %count, float %factor) {
  ret void
}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_help_while_a_call_is_typed(editor, encoding):
    await editor.start(encoding)
    await editor.open(TEXT)
    editor.type("\n", before="  ret")
    editor.type('\n  call void @"é😀"(i32 0, float %', before="\n\n")
    client, cursor = editor.client, editor.position_at(editor.text.index("\n\n"))

    help = await client.text_document_signature_help_async(lsp.SignatureHelpParams(editor.document, cursor))
    [signature] = help.signatures
    start, end = signature.parameters[help.active_parameter].label
    codec, unit = ("utf-8", 1) if encoding == "utf-8" else ("utf-16-le", 2)
    assert signature.label.encode(codec)[start * unit : end * unit].decode(codec) == "float %scale"

    found = await client.text_document_completion_async(lsp.CompletionParams(editor.document, cursor))
    items = sorted(found.items, key=lambda item: item.sort_text)
    assert [(item.label, item.detail) for item in items] == [("%factor", "float"), ("%count", "i32")]
    editor.edit(items[0].text_edit.range, f"{items[0].text_edit.new_text})")
    assert "(i32 0, float %factor)\n" in editor.text
    assert await editor.diagnostics() == []

    params = lsp.SignatureHelpParams(editor.document, editor.position("ret"))
    assert await client.text_document_signature_help_async(params) is None
