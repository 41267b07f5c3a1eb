from lsprotocol import types as lsp

from tests.support.samples import TENSOR_COPY


async def configure(editor, settings):
    seen = len(editor.client.published)
    editor.client.workspace_did_change_configuration(lsp.DidChangeConfigurationParams({"wavelens": settings}))
    return await editor.diagnostics(after=seen)


async def test_settings_change_without_a_restart(editor):
    await editor.start(settings={"ignore": ["tensor-short-form"], "mcpu": None, "server": {"path": "x"}})
    assert await editor.open(TENSOR_COPY) == []
    assert len(await configure(editor, {"hints": {"allValues": True}})) == 2
    assert editor.client.messages == []


async def test_a_bad_setting_gives_one_message_and_the_default(editor):
    await editor.start(settings={"waveSize": 16})
    assert len(await editor.open(TENSOR_COPY)) == 2
    assert await configure(editor, {"waveSize": 16, "ignore": ["tensor-short-form"]}) == []
    [message] = editor.client.messages
    assert "`wave-size`: expected 32 or 64, not 16" in message.message


async def test_the_nearest_toml_is_read_and_reread_and_the_editor_lies_over_it(editor, tmp_path):
    config = tmp_path / "wavelens.toml"
    config.write_text('ignore = ["tensor-short-form"]')
    await editor.start()
    assert await editor.open(TENSOR_COPY, uri=(tmp_path / "sub dir" / "a.ll").as_uri()) == []
    assert len(await configure(editor, {"ignore": []})) == 2
    assert await configure(editor, {}) == []
    config.write_text("ignore = ")
    seen = len(editor.client.published)
    event = lsp.FileEvent(config.as_uri(), lsp.FileChangeType.Changed)
    editor.client.workspace_did_change_watched_files(lsp.DidChangeWatchedFilesParams([event]))
    assert len(await editor.diagnostics(after=seen)) == 2
    [message] = editor.client.messages
    assert "not valid TOML" in message.message


async def test_a_toml_is_taken_up_when_it_appears_or_goes_although_the_editor_says_nothing(editor, tmp_path):
    await editor.start()
    assert len(await editor.open(TENSOR_COPY, uri=(tmp_path / "a.ll").as_uri())) == 2
    (tmp_path / "new").write_text('ignore = ["tensor-short-form"]')
    config = (tmp_path / "new").rename(tmp_path / "wavelens.toml")
    assert await editor.diagnostics(after=1) == []
    config.unlink()
    assert len(await editor.diagnostics(after=2)) == 2
