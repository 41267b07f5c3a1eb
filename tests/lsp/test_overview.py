import pytest
from lsprotocol import types as lsp

from tests.support.samples import WATERFALL


def about(editor, needle):
    position = editor.position(needle)
    return {
        "textDocument": {"uri": editor.uri},
        "position": {"line": position.line, "character": position.character},
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_hints_and_hover_count_columns_in_the_editors_units(editor, encoding):
    await editor.start(encoding)
    await editor.open(WATERFALL.replace("%tid", '%"😀é"').replace("%keys", '%"🔑"'))
    hints = await editor.client.text_document_inlay_hint_async(
        lsp.InlayHintParams(editor.document, editor.range(editor.text))
    )
    assert (hints[0].label, hints[0].position) == ("divergent", editor.position(" = call i32"))
    hover = await editor.hover("%i\n  %key", skip=1)
    assert editor.text_in(hover.range) == "%i"
    assert "**Uniform.**" in hover.contents.value


async def test_lens_names_the_target_and_counts_divergence(editor):
    await editor.start()
    await editor.open(WATERFALL)
    _, lens = await editor.client.text_document_code_lens_async(lsp.CodeLensParams(editor.document))
    title = "gfx1100, wave32 (from the function's attributes) · 7 of 14 values divergent · 1 divergent branch"
    assert (lens.range.start, lens.command.title) == (editor.position("define"), title)


async def test_lenses_of_a_large_file_are_resolved_on_demand(editor):
    await editor.start()
    await editor.open("".join(f"define void @f{n}(i32 %x) {{\n  ret void\n}}\n" for n in range(600)))
    lenses = await editor.client.text_document_code_lens_async(lsp.CodeLensParams(editor.document))
    assert (len(lenses), lenses[-1].command) == (2 * 600, None)
    assert (
        await editor.client.code_lens_resolve_async(lenses[-1])
    ).command.title == "unknown GPU · 1 of 1 value divergent"


async def test_graph(editor):
    await editor.start()
    await editor.open(WATERFALL)
    graph = await editor.client.protocol.send_request_async("wavelens/graph", about(editor, "target triple"))
    assert [(each.name, each.isDivergentBranch, each.loop) for each in graph.blocks] == [
        ("entry", False, None),
        ("search", True, 0),
        ("found", False, None),
    ]
    assert [tuple(each) for each in graph.edges] == [
        (0, 1, "", False, False),
        (1, 2, "true", True, False),
        (1, 1, "false", True, True),
    ]
    assert [(each.header, each.hasDivergentExit) for each in graph.loops] == [(1, True)]


async def test_choosing_a_target_changes_findings(editor):
    async def choose(cpu):
        seen = len(editor.client.published)
        choice = {"uri": editor.uri, "mcpu": cpu, "waveSize": None}
        await editor.client.workspace_execute_command_async(
            lsp.ExecuteCommandParams("wavelens.setTarget", [choice])
        )
        target = await editor.client.protocol.send_request_async("wavelens/target", about(editor, "define"))
        return target, await editor.diagnostics(after=seen)

    await editor.start()
    text = """; RUN: llc -mcpu=gfx1100
define i32 @f(i1 %c) {
  %m = call i32 @llvm.amdgcn.ballot.i32(i1 %c)
  ret i32 %m
}"""
    assert await editor.open(text) == []
    target, diagnostics = await choose("gfx942")
    assert (target.label, target.provenance, list(target.runLineCpus)) == (
        "gfx942, wave64",
        "from your choice",
        ["gfx1100"],
    )
    assert len(diagnostics) == 1
    assert editor.client.refreshes
    target, diagnostics = await choose(None)
    assert (target.label, target.isChosen, diagnostics) == ("gfx1100, wave32", False, [])
    with pytest.raises(Exception, match="expected a GPU"):
        await choose("gfx1")
