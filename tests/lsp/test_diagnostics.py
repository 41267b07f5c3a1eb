from lsprotocol import types as lsp

from tests.support.engine import findings
from tests.support.samples import TENSOR_COPY, WATERFALL


async def test_every_publication_is_right_for_its_version_and_versions_never_go_back(editor):
    await editor.start()
    await editor.open(TENSOR_COPY)
    texts = {editor.version: editor.text}
    for character in "  %x = add i32 1, 2\n":
        editor.type(character, before="  ret void")
        texts[editor.version] = editor.text
        if editor.version % 3 == 0:
            await editor.diagnostics()
    await editor.diagnostics()
    published = editor.client.published
    assert [each.version for each in published] == sorted({each.version for each in published})
    for each in published:
        assert [found.message for found in each.diagnostics] == [
            found.message for found in findings(texts[each.version])
        ]


async def test_closing_clears_and_nothing_comes_after(editor):
    await editor.start()
    await editor.open(TENSOR_COPY)
    editor.type("x", before="entry")
    editor.client.text_document_did_close(lsp.DidCloseTextDocumentParams(editor.document))
    assert await editor.hover("%source") is None
    await editor.open(WATERFALL, uri="untitled:other")
    *_, last = (each for each in editor.client.published if each.uri != editor.uri)
    assert not last.diagnostics


async def test_whole_text_changes_and_odd_line_breaks(editor):
    await editor.start()
    await editor.open(WATERFALL)
    editor.text, editor.version = "; \f\u2028\x85\r\n" + TENSOR_COPY, editor.version + 1
    document = lsp.VersionedTextDocumentIdentifier(version=editor.version, uri=editor.uri)
    change = lsp.TextDocumentContentChangeWholeDocument(editor.text)
    editor.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
    first, _ = await editor.diagnostics()
    assert editor.text_in(first.range).startswith("call void @llvm.amdgcn.tensor.load")


async def test_a_hazard_carries_its_chain(editor):
    await editor.start()
    [warning] = await editor.open(WATERFALL)
    assert warning.severity == lsp.DiagnosticSeverity.Warning
    assert editor.text_in(warning.related_information[-1].location.range).startswith("%tid")
