"""The findings that take a run follow the others, and stay in place while the kernel is being edited."""

from lsprotocol import types as lsp

from tests.support.samples import EXAMPLES

RACE = (EXAMPLES / "race.ll").read_text(encoding="utf-8")


def races(published):
    return [each for each in published.diagnostics if each.code == "lds-race"]


async def opened(editor):
    await editor.start()
    await editor.open(RACE)
    await editor.until(lambda: races(editor.client.published[-1]))
    return editor.client.published


async def test_a_race_follows_the_other_findings_and_its_fix_ends_it(editor):
    published = await opened(editor)
    assert [len(races(each)) for each in published] == [0, 1]
    [race] = races(published[-1])
    assert editor.text_in(race.range).startswith("%other = load")
    assert "wavelens run /nowhere/kernel.ll" in race.message
    [fix] = [each for each in await editor.actions(race.range) if each.title.startswith("Insert a barrier")]
    editor.apply(fix.edit)
    await editor.until(lambda: published[-1].version == editor.version and not races(published[-1]))


async def test_it_neither_flickers_nor_strays_while_a_line_is_typed(editor):
    published = await opened(editor)
    for character in "%new = add i32 1, 2\n  ":
        editor.type(character, before="%own.slot =")
        await editor.diagnostics()
        [race] = races(published[-1])
        assert editor.text_in(race.range).startswith("%other = load")
        assert editor.text_in(race.related_information[0].location.range).startswith("store float %own")
    assert all(len(races(each)) == 1 for each in published[1:])


async def test_it_goes_at_once_with_its_line(editor):
    await opened(editor)
    line = editor.position("%other =").line
    editor.edit(lsp.Range(lsp.Position(line, 0), lsp.Position(line + 1, 0)), "")
    assert [each.code for each in await editor.diagnostics()] == ["undefined-local"]
