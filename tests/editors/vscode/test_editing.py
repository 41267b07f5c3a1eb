"""Typing, saving and reloading, as a new user would."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("vscode")


def test_a_kernel_typed_from_an_empty_file_comes_out_as_typed(window):
    (window.folder / "new.ll").touch()
    window.open("new.ll")
    expect(window.status).to_be_visible()
    wanted = (window.folder / "typed.ll").read_text().rstrip()
    # The editor adds the closing brace itself.
    header, label, *body, _ = map(str.strip, wanted.splitlines())
    window.type(f"{header}\n{label.removesuffix(':')}")
    # The editor indents only once it has caught up with colouring, as it has at a person's speed.
    expect(window.squiggles("error").first).to_be_attached()
    window.type(":")
    expect(window.cursor).to_contain_text("Ln 2, Col 7")
    window.press("Enter")
    expect(window.cursor).to_contain_text("Ln 3, Col 3")
    window.type("\n".join(body))
    assert [line.strip() for line in window.saved_text().splitlines()] == [header, label, *body, "}"]
    expect(window.lines).to_contain_text(re.compile(r"%tid\s*divergent"))
    expect(window.squiggles("error")).to_have_count(0)


def test_completion_keeps_up_with_typing_and_enter_starts_a_line(window):
    values = "".join(f"  %{number} = add i32 1, 1\n" for number in range(5000, 6000))
    blocks = f"  br label %loop\nloop:\n{values}  br label %loop.body\nloop.body:\n  ; here\n"
    text = f"define i32 @long(i32 %5) {{\nentry:\n{blocks}}}\n"
    (window.folder / "long.ll").write_text(text)
    window.open("long.ll")
    expect(window.status).to_be_visible()
    window.go_to("; here")
    window.press("End", "Enter")
    typed = ["%sum = add i32 1, %5", "br label %loop", "ret void"]
    for line in typed:
        start, _, last_word = line.rpartition(" ")
        window.type(f"{start} ")
        window.press("Escape")
        # At a fast typist's pace: keys with no pause at all can outrun the extension.
        window.page.keyboard.type(last_word, delay=100)
        expect(window.suggestions.first).to_have_text(last_word)
        window.press("Enter")
    window.type("call i32 ")
    window.page.keyboard.type("@llvm.amdgcn.workitem.id.", delay=100)
    expect(window.suggestions.first).to_contain_text("@llvm.amdgcn.workitem.id.x")
    window.press("Tab")
    lines = [line.strip() for line in window.saved_text().splitlines()]
    assert lines[-5:-2] == typed
    assert lines[-2].startswith("call i32 @llvm.amdgcn.workitem.id.x")


def test_a_late_answer_does_not_stand_in_for_the_next_word(window):
    (window.folder / "late.ll").write_text("define void @late() {\n  ; here\n}\n")
    window.open("late.ll")
    expect(window.status).to_be_visible()
    window.go_to("; here")
    window.press("End", "Enter")
    (server,) = window.servers()
    server.suspend()
    try:
        window.page.keyboard.type("ret vo", delay=200)
        # Nothing shows when the extension has heard of the last key.
        window.page.wait_for_timeout(2000)
    finally:
        server.resume()
    expect(window.suggestions.first).to_have_text("void")


def test_fix_on_save_leaves_new_code_and_the_cursor_alone_and_is_undone_in_one_step(window):
    on_save = {"editor.codeActionsOnSave": {"source.fixAll.wavelens": "explicit"}}
    window.server.write_settings("Machine", {"[llvm]": on_save, "editor.lineNumbers": "off"})
    window.open_copy("two_fixes.ll", "saved.ll")
    expect(window.editor.locator(".line-numbers", has_text="1")).to_have_count(0)
    expect(window.squiggles("info").first).to_be_attached()
    unused = "%fed = add i32 %n, 1\n%new = call i32 @llvm.amdgcn.readlane.i32(i32 %fed, i32 0)"
    window.go_to("ret void")
    window.press("Control+Shift+Enter")
    window.type(unused)
    window.go_to("mul i32")
    expect(window.cursor).to_contain_text("Ln 4, Col 14")

    saved = window.saved_text()
    assert "readfirstlane" not in saved
    assert unused.replace("\n", "\n  ") in saved
    expect(window.cursor).to_contain_text("Ln 3, Col 14")

    window.server.write_settings("Machine", {})
    expect(window.editor.locator(".line-numbers").first).to_have_text("1")
    window.press("Control+Z")
    undone = window.saved_text()
    assert undone.count("readfirstlane") == 2
    assert unused.replace("\n", "\n  ") in undone


def test_renumbering_and_renaming_keep_the_predecessor_comments_true(window):
    window.open_copy("numbered.ll", "renumbered.ll")
    window.command("Wavelens: Renumber Values")
    renumbered = window.saved_text()
    assert "%2 = add i32 %0, 1" in renumbered
    assert "; preds = %1\n" in renumbered

    window.go_to("start:")
    window.press("F2")
    expect(window.page.locator(".rename-box input")).to_be_focused()
    window.type("top\n")
    assert "; preds = %top\n" in window.saved_text()


def test_the_first_toggle_shows_hints_that_a_toml_switched_off(window):
    (window.folder / "quiet").mkdir()
    (window.folder / "quiet" / "wavelens.toml").write_text("hints.enabled = false\n")
    window.open_copy("flow.ll", "quiet/flow.ll")
    expect(window.editor.locator(".codelens-decoration")).to_contain_text("values divergent")
    expect(window.lines).not_to_contain_text("divergent branch")
    window.command("Wavelens: Toggle Inlay Hints")
    expect(window.lines).to_contain_text("divergent branch")
    window.command("Wavelens: Toggle Inlay Hints")
    expect(window.lines).not_to_contain_text("divergent branch")
    window.open("transpose.ll")
    expect(window.lines).to_contain_text("divergent")


def test_a_functions_own_gpu_outranks_the_pick_and_its_wave_size(window):
    window.open("attributes.ll")
    expect(window.status).to_contain_text("gfx1100, wave32")
    window.status.click()
    expect(window.picks.first).to_be_visible()
    window.type("gfx942")
    window.pick("gfx942, wave64")
    expect(window.notifications).to_have_text([re.compile("is for gfx1100, wave32")])


def test_the_picked_gpu_and_the_graph_outlive_the_tab_and_a_reload(window):
    window.open_copy("ballot.ll", "picked.ll")
    expect(window.status).to_contain_text("gfx1100, wave32")
    window.status.click()
    window.pick("gfx942, wave64")
    expect(window.status).to_contain_text("gfx942, wave64")
    window.command("View: Close Editor")
    window.open("ballot.ll")
    expect(window.status).to_contain_text("gfx1100, wave32")
    window.open("picked.ll")
    expect(window.status).to_contain_text("gfx942, wave64")

    window.command("Wavelens: Show Control-Flow Graph")
    expect(window.graph.locator("#function")).to_contain_text("vote")
    window.reload()
    expect(window.graph.locator("#summary")).to_contain_text("gfx942, wave64")
    expect(window.squiggles("warning").first).to_be_attached()


def test_check_lines_keep_their_column(window):
    checks = "define void @f() {\n; CHECK-LABEL: f:\n"
    (window.folder / "checked.ll").write_text(checks + "  ret void\n}\n")
    window.open("checked.ll")
    window.go_to("CHECK")
    window.press("End")
    window.type("\n; CHECK: ; %bb.0:\n; CHECK-NEXT: s_endpgm")
    typed = checks + "; CHECK: ; %bb.0:\n; CHECK-NEXT: s_endpgm\n  ret void\n}\n"
    assert window.saved_text() == typed
