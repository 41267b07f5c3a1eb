"""Starting the server, and the features for reading a file. The window has only the bundled server."""

import re
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.editors.code_server import ROOT

pytestmark = pytest.mark.xdist_group("vscode")

INSTALLED_SERVER = Path(sys.executable).with_name("wavelens")
SHORT_FORM = "@llvm.amdgcn.tensor.load.to.lds.d2(<4 x i32> %source, <8 x i32> %shape, i32 0)"


def servers(window):
    return list(window.servers().values())


def wait_for_only_server(window, ending):
    window.wait_for(lambda: [each.endswith(f"{ending} serve") for each in servers(window)] == [True])
    expect(window.status).to_contain_text("wave")


def test_the_package_is_portable_and_carries_its_licences(vsix):
    with zipfile.ZipFile(vsix) as package:
        names = package.namelist()
        assert not [name for name in names if name.endswith((".so", ".pyd", ".dylib", ".pyc"))]
        assert not [name for name in names if f"{ROOT}/".encode() in package.read(name)]
        notices = package.read("extension/dist/THIRD-PARTY-LICENSES.txt").decode()
    for library in ("vscode-languageclient", "@dagrejs/dagre", "d3-zoom"):
        assert f"==== {library} " in notices
    for library in ("lark", "pygls", "wavelens"):
        assert any(re.search(rf"/{library}-[^/]*/.*LICENSE", name) for name in names)


def test_the_bundled_server_alone_shows_a_finding_a_hint_and_a_lens(window):
    window.open("tensor.ll")
    expect(window.squiggles("info").first).to_be_attached()
    expect(window.lines).to_contain_text(re.compile(r"%tid\s*divergent"))
    expect(window.editor.locator(".codelens-decoration")).to_contain_text("values divergent")
    (command,) = servers(window)
    assert re.search(r"python\S* -I -S \S+/bundled serve$", command)


def test_a_hover_explains_and_its_links_jump(window):
    window.open("tensor.ll")
    hover = window.hover("%sum, ptr")
    expect(hover).to_contain_text("work-item")
    hover.locator("a", has_text="line 3").click()
    expect(window.cursor).to_contain_text("Ln 3,")
    expect(window.page.locator(".tab")).to_have_count(1)


def test_a_name_stays_text_in_a_hover(window):
    window.open("flow.ll")
    hover = window.hover("%next, %limit")
    expect(hover).to_contain_text('%"`[x](y)<i>z</i>"')
    assert all(
        re.fullmatch(r"line \d+", text) for text in hover.locator(".rendered-markdown a").all_inner_texts()
    )


def test_a_quick_fix_shortens_the_tensor_load(window):
    window.open_copy("tensor.ll", "quick.llir")
    expect(window.squiggles("info").first).to_be_attached()
    expect(window.quick_fixes("tensor.load").first).to_contain_text("Shorten to tensor.load.to.lds.d2")
    window.press("Enter")
    original = (window.folder / "tensor.ll").read_text()
    assert window.saved_text() == re.sub(r"@llvm.amdgcn.tensor.*\)", SHORT_FORM, original)
    expect(window.squiggles("info")).to_have_count(0)


def test_fix_all(window):
    window.open_copy("tensor.ll", "all.ll")
    window.command("Wavelens: Fix All")
    assert SHORT_FORM in window.saved_text()


def test_hints_can_be_toggled(window):
    window.open("flow.ll")
    expect(window.lines).to_contain_text("divergent branch")
    window.command("Wavelens: Toggle Inlay Hints")
    expect(window.lines).not_to_contain_text("divergent branch")
    window.command("Wavelens: Toggle Inlay Hints")
    expect(window.lines).to_contain_text("divergent branch")


@pytest.mark.parametrize(
    ("theme", "colour"), [("Dark 2026", "rgb(240, 162, 60)"), ("Light 2026", "rgb(179, 89, 0)")]
)
def test_divergent_values_stand_out_in_the_default_themes(window, theme, colour):
    window.open("tensor.ll")
    window.server.write_settings("Machine", {"workbench.colorTheme": theme})
    window.wait_for(lambda: window.style_of("%sum", "color") == colour)
    assert window.style_of("%sum", "font-style") == "italic"
    assert window.style_of("%group", "color") != colour
    assert window.style_of("%group", "font-style") == "normal"


def test_the_servers_colours_leave_run_lines_to_the_grammar(window):
    window.open("ballot.ll")
    window.wait_for(lambda: window.style_of("%yes", "font-style") == "italic")
    assert window.style_of("gfx942", "color") != window.style_of("llc", "color")


def test_choosing_a_target_changes_the_findings_and_outlives_a_restart(window):
    window.open("ballot.ll")
    expect(window.status).to_contain_text("gfx1100, wave32")
    # The warning is for the second RUN line's GPU.
    expect(window.squiggles("warning").first).to_be_attached()
    window.status.click()
    expect(window.picks.nth(2)).to_contain_text("gfx942, wave64")
    window.pick("gfx1100, wave32")
    expect(window.squiggles("warning")).to_have_count(0)

    link = window.server.programs / "wavelens"
    link.symlink_to(INSTALLED_SERVER)
    window.command("Wavelens: Restart Server")
    wait_for_only_server(window, link)
    expect(window.lens("from your choice")).to_be_visible()
    expect(window.squiggles("warning")).to_have_count(0)
    link.unlink()
    window.command("Wavelens: Restart Server")
    wait_for_only_server(window, "bundled")

    window.click_lens_after_restart(
        window.lens("from your choice"), until=window.picks.filter(has_text="Automatic")
    )
    window.pick("Automatic")
    expect(window.lens("from a RUN line")).to_be_visible()
    expect(window.squiggles("warning").first).to_be_attached()


def test_the_graph_marks_divergence_jumps_and_follows_edits(window):
    window.open_copy("flow.ll", "graph.ll")
    window.command("Wavelens: Show Control-Flow Graph")
    graph = window.graph
    expect(graph.locator(".block .name")).to_have_text(
        ["entry", re.compile("<i>low</i>"), "merge", "count", "exit"]
    )
    expect(graph.locator("#function")).to_contain_text("<b>flow</b>")
    expect(graph.locator("b, i")).to_have_count(0)
    expect(graph.locator(".block.branch .name")).to_have_text(["entry", "count"])
    expect(window.block("merge")).to_contain_class("join")
    expect(graph.locator(".loop.divergent")).to_have_count(1)
    expect(graph.locator(".edge.back")).to_have_count(1)

    width = window.box_of(window.block("merge"))["width"]
    graph.locator("#zoom-out").click()
    box = window.box_of(window.block("merge"))
    assert box["width"] < width
    window.page.mouse.move(box["x"] - 30, box["y"])
    window.page.mouse.down()
    window.page.mouse.move(box["x"] - 30, box["y"] + 50)
    window.page.mouse.up()
    window.wait_for(lambda: window.box_of(window.block("merge"))["y"] > box["y"] + 40)

    window.block("exit").click()
    expect(window.cursor).to_contain_text("Ln 20, Col 1")
    expect(window.block("exit")).to_contain_class("current")

    window.press("End")
    window.page.keyboard.insert_text(" br label %added\nadded:")
    expect(window.block("added")).to_be_attached()
    window.saved_text()


def test_a_huge_function_gets_a_message_in_place_of_a_graph(window):
    chain = "".join(f"b{index}:\n  br label %b{index + 1}\n" for index in range(2500))
    (window.folder / "huge.ll").write_text(f"define void @huge() {{\n{chain}b2500:\n  ret void\n}}\n")
    window.open("huge.ll")
    window.command("Wavelens: Show Control-Flow Graph")
    expect(window.graph.locator("#notice")).to_contain_text("With 2,501 blocks, this function is too large")


def test_with_no_python_one_message_says_what_to_do_and_the_setting_mends_it(window):
    window.open("ballot.ll")
    python = window.server.programs / "python3"
    hidden = python.rename(python.with_name("hidden"))
    window.command("Wavelens: Restart Server")
    expect(window.notifications).to_have_text([re.compile("needs Python 3.11 or later")])
    expect(window.status).to_contain_text("Wavelens")
    hidden.rename(python)

    window.server.write_settings("Machine", {"wavelens.server.path": str(INSTALLED_SERVER)})
    wait_for_only_server(window, INSTALLED_SERVER)
    window.server.write_settings("Machine", {})
    wait_for_only_server(window, "bundled")


def test_a_server_that_exits_gets_one_message_that_leads_to_the_log(window):
    window.open("ballot.ll")
    wait_for_only_server(window, "bundled")
    (first,) = window.servers()
    first.kill()
    expect(window.notifications).to_have_text([re.compile("exited, and has been restarted")])
    window.wait_for(lambda: set(window.servers()) - {first})
    expect(window.status).to_contain_text("wave32")
    window.page.locator(".notifications-toasts .monaco-button", has_text="Show Log").click()
    expect(window.page.locator(".panel .view-lines")).to_contain_text(re.compile(r"server\sexited"))
    window.command("View: Toggle Panel Visibility")


def test_a_server_that_cannot_start_gets_one_message(window):
    window.open("ballot.ll")
    broken = window.server.programs / "broken"
    broken.write_text("#!/bin/sh\nexit 3\n")
    broken.chmod(0o755)
    window.server.write_settings("Machine", {"wavelens.server.path": str(broken)})
    expect(window.status).to_contain_text("Wavelens")
    expect(window.notifications).to_have_text([re.compile("could not start")])
    window.server.write_settings("Machine", {})
    wait_for_only_server(window, "bundled")
