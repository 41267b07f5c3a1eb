import pytest
from lsprotocol import types as lsp

from tests.support.engine import fixed
from tests.support.samples import ROW_SHARE, TENSOR_COPY

KERNEL = """define amdgpu_kernel void @copy(<4 x i32> %"😀", <8 x i32> %b) {
  ret void
}
declare void @llvm.amdgcn.tensor.load.to.lds(<4 x i32>, <8 x i32>, <4 x i32>, <4 x i32>, i32)
"""
CALL = (
    'call void @llvm.amdgcn.tensor.load.to.lds(<4 x i32> %"😀", <8 x i32> %b, '
    "<4 x i32> zeroinitializer, <4 x i32> zeroinitializer, i32 0)"
)


def titled(actions, title):
    [action] = [each for each in actions if each.title == title]
    return action


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_type_a_call_see_the_finding_and_apply_its_fix(editor, encoding, llvm):
    await editor.start(encoding)
    assert await editor.open(KERNEL) == []
    editor.type(f"{CALL}\n  ", before="ret void")
    [diagnostic] = await editor.diagnostics()
    assert (diagnostic.code, diagnostic.severity) == ("tensor-short-form", lsp.DiagnosticSeverity.Information)
    assert editor.text_in(diagnostic.range) == CALL
    action = titled(await editor.actions(diagnostic.range), "Shorten to tensor.load.to.lds.d2")
    assert action.is_preferred
    editor.apply(action.edit)
    assert await editor.diagnostics() == []
    assert 'call void @llvm.amdgcn.tensor.load.to.lds.d2(<4 x i32> %"😀", <8 x i32> %b, i32 0)' in editor.text
    assert llvm.complaint(editor.text) is None


async def test_fix_on_save_applies_everything_and_then_nothing(editor):
    await editor.start()
    await editor.open(ROW_SHARE)
    [action] = await editor.actions(editor.range("define"), only=["source.fixAll"])
    assert action.kind == "source.fixAll.wavelens"
    editor.apply(action.edit)
    assert editor.text == fixed(ROW_SHARE) != ROW_SHARE
    assert await editor.actions(editor.range("define"), only=["source.fixAll"]) == []


@pytest.mark.parametrize("resolves", [True, False])
async def test_fix_every_finding_of_one_rule(editor, resolves):
    await editor.start(resolves=resolves)
    text = (
        TENSOR_COPY
        + "define amdgpu_ps i32 @g() {\n"
        + "  %r = call i32 @llvm.amdgcn.readlane(i32 1, i32 0)\n  ret i32 %r\n}\n"
    )
    first, *_ = await editor.open(text)
    action = titled(await editor.actions(first.range), "Fix every tensor-short-form in this file")
    assert (action.edit is None) == resolves
    editor.apply((await editor.client.code_action_resolve_async(action)).edit)
    assert [each.code for each in await editor.diagnostics()] == ["uniform-lane-read"]


@pytest.mark.parametrize(("where", "left"), [("on this line", 1), ("in this file", 0)])
async def test_ignore_actions(editor, where, left):
    await editor.start()
    first, _ = await editor.open(TENSOR_COPY)
    editor.apply(titled(await editor.actions(first.range), f"Ignore tensor-short-form {where}").edit)
    assert len(await editor.diagnostics()) == left


async def test_fix_all_command(editor):
    await editor.start()
    await editor.open(TENSOR_COPY)
    await editor.client.workspace_execute_command_async(
        lsp.ExecuteCommandParams("wavelens.applyAllFixes", [editor.uri])
    )
    [edit] = editor.client.applied
    editor.apply(edit)
    assert editor.text == fixed(TENSOR_COPY)


async def test_renumbering_is_the_quick_fix_for_a_numbering_error(editor, llvm):
    await editor.start()
    [error] = await editor.open(
        "define i32 @f() {\n  %5 = add i32 1, 1\n  %2 = add i32 %5, 1\n  ret i32 %2\n}\n"
    )
    editor.apply(titled(await editor.actions(error.range, only=["quickfix"]), "Renumber values").edit)
    assert await editor.diagnostics() == []
    assert llvm.complaint(editor.text) is None


async def test_fix_on_save_leaves_a_lit_test_alone_and_says_so_once(editor):
    await editor.start()
    await editor.open(f"; RUN: opt -S %s | FileCheck %s\n{TENSOR_COPY}")
    on_call = editor.range("call void")
    for _ in range(2):
        assert await editor.actions(on_call, only=["source.fixAll"]) == []
    [said] = editor.client.messages
    assert "it is a lit test" in said.message
    titles = [action.title for action in await editor.actions(on_call)]
    assert "Shorten to tensor.load.to.lds.d2" in titles
    assert not any(title.startswith("Fix ") for title in titles)


async def test_no_quick_fix_is_offered_while_the_target_is_misnamed(editor):
    await editor.start(settings={"waveSize": 46})
    await editor.open(TENSOR_COPY)
    titles = [action.title for action in await editor.actions(editor.range("call void"))]
    assert "Ignore tensor-short-form on this line" in titles
    assert not any(title.startswith(("Shorten", "Fix ")) for title in titles)
