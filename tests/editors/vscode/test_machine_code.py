"""From a line of IR to its source and to its machine code."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.editors.code_server import ROOT
from tests.support import needs
from tests.support.slow_llc import SlowLlc

pytestmark = pytest.mark.xdist_group("vscode")


@pytest.fixture
def use_llc(window):
    """Sets the user's llc, and waits for the restart that this causes."""

    def use(path, **options):
        before = set(window.servers())
        settings = {f"wavelens.llc.{key}": value for key, value in {"path": path, **options}.items() if value}
        window.server.write_settings("Machine", settings)
        window.wait_for(lambda: set(window.servers()) - before)

    yield use
    # A view that is left open would be compiled again, and complain in the next test that llc is gone.
    view = window.page.locator(".tab", has_text=".isa")
    if view.count():
        view.first.click(button="middle")
        expect(view).to_have_count(0)
    use(None)


def test_a_cached_kernel_leads_to_its_source(window):
    window.open("cache/scale.llir")
    expect(window.status).to_contain_text("gfx942, wave64")
    hover = window.hover("fadd")
    expect(hover).to_contain_text("scale.py:2 in doubled, inlined at scale.py:7")
    expect(hover).to_contain_text("v_add_f32")
    window.press("Escape")
    window.command("Wavelens: Go to Source")
    expect(window.page.locator(".tab.active")).to_contain_text("scale.py")
    expect(window.cursor).to_contain_text("Ln 2, Col 12")


def test_each_side_of_the_isa_view_marks_the_other_also_after_a_reload(window):
    window.open("cache/scale.llir")
    window.editor.locator(".codelens-decoration a", has_text="VGPRs").click()
    expect(window.isa).to_contain_text("v_add_f32")
    window.go_to("fadd")
    window.wait_for(
        lambda: re.fullmatch(r"s_waitcnt \S+ v_add_f32_e32 v1, v1, v1", window.marked(window.isa))
    )
    window.isa.get_by_text("global_load_dword").click()
    window.wait_for(lambda: "%value = load" in window.marked(window.editor))

    window.reload()
    window.isa.get_by_text("v_add_f32").click()
    window.wait_for(lambda: re.fullmatch(r"%twice = fadd.*", window.marked(window.editor)))
    window.command("Wavelens: Go to Source")
    expect(window.cursor).to_contain_text("Ln 2, Col 12")


def test_a_compiler_error_lands_on_its_line_and_mended_code_is_shown(window, use_llc):
    window.open_copy("rejected.ll", "compiled.ll")
    expect(window.status).to_contain_text("gfx942")
    use_llc(needs.program("llc-22"), compileOnSave=True)
    window.command("Wavelens: Compile")
    expect(window.notifications.filter(has_text="rejects line 4")).to_be_visible()
    expect(window.squiggles("error").first).to_be_attached()
    expect(window.hover("llvm.sin")).to_contain_text("compiler-error")

    window.press("Escape")
    window.go_to("sin.f64")
    window.press("Backspace", "Delete", "Delete")
    window.type("fabs")
    assert "@llvm.fabs.f64" in window.saved_text()
    expect(window.editor.locator(".codelens-decoration")).to_contain_text("no spills")
    expect(window.squiggles("error")).to_have_count(0)
    window.command("Wavelens: Show ISA")
    expect(window.isa).to_contain_text("v_mul_f64")

    window.open_copy(ROOT / "examples" / "row_share.ll", "share.ll")
    expect(window.squiggles("info").first).to_be_attached()
    window.quick_fixes("%shared").filter(has_text="fix buys").first.click(force=True)
    pane = window.page.locator('.monaco-editor[data-uri^="wavelens-diff"]')
    expect(pane).to_contain_text(re.compile(r"Line\s12,.*row_share"))
    window.quick_fixes("%same").filter(has_text="fix buys").first.click(force=True)
    expect(pane).to_contain_text(re.compile(r"Line\s13,"))
    expect(pane).not_to_contain_text("row_share")


def test_a_view_made_by_llc_opens_at_its_function_and_outlives_a_reload(window, use_llc):
    kernels = [
        f"define amdgpu_kernel void @kernel{number}(ptr addrspace(1) %out) {{\n"
        + "".join(f"  store volatile i32 {value}, ptr addrspace(1) %out\n" for value in range(stores))
        + "  ret void\n}\n"
        for number, stores in enumerate((15, 5))
    ]
    (window.folder / "several.ll").write_text("; wavelens: mcpu=gfx942\n" + "".join(kernels))
    use_llc(needs.program("llc-22"))
    window.open("several.ll")
    window.command("Wavelens: Compile")
    window.lenses.filter(has_text="VGPRs").nth(1).click()
    expect(window.isa).to_contain_text("kernel1:")
    expect(window.isa.locator(".view-line", has_text="kernel0:")).to_have_count(0)

    window.reload()
    expect(window.isa).to_contain_text("global_store")
    window.go_to("ret void")
    window.press("End", "Space")
    stale = window.lenses.filter(has_text="stale").first
    expect(stale).to_have_text(re.compile(r"^stale"))
    assert window.box_of(stale)["x"] < window.box_of(window.editor)["x"] + 200
    window.saved_text()

    # The IR's tab is now covered by another.
    window.open("flow.ll")
    window.isa.click()
    window.command("Wavelens: Compile")
    window.name = "several.ll"
    expect(window.lenses.filter(has_text="VGPRs").first).not_to_contain_text("stale")


def test_a_failure_to_compile_offers_its_cure_and_is_given_in_the_view(window, use_llc):
    use_llc(needs.program("llc-22"))
    window.open_copy("two_fixes.ll", "no_gpu.ll")
    window.command("Wavelens: Show ISA")
    expect(window.notifications).to_have_text([re.compile(r"^(?!.*--).*Choose a GPU")])
    window.button("Choose GPU").click()
    expect(window.picks.first).to_contain_text("wave64")
    window.type("gfx942")
    window.pick("gfx942, wave64")
    expect(window.status).to_contain_text("gfx942")
    window.command("Wavelens: Show ISA")
    expect(window.isa).to_contain_text("s_endpgm")

    use_llc("/no/such/llc")
    expect(window.isa).to_contain_text(re.compile(r"no\sprogram\s/no/such/llc"))
    expect(window.notifications.filter(has_text="--llc")).to_have_count(0)
    window.button("Open Settings").click()
    setting = window.page.locator('.settings-editor [data-key="wavelens.llc.path"]')
    expect(setting.locator("input")).to_have_value("/no/such/llc")


def test_a_workspace_cannot_choose_llc_and_cancelling_ends_it(window, use_llc):
    mine, theirs = SlowLlc(window.server.programs / "mine"), SlowLlc(window.folder / "theirs")
    settings = window.folder / ".vscode" / "settings.json"
    settings.parent.mkdir()
    wishes = {"wavelens.llc.path": str(theirs.path), "wavelens.llc.compileOnSave": True}
    settings.write_text(json.dumps({**wishes, "wavelens.mcpu": "gfx90a"}))
    window.open_copy("flow.ll", "cancelled.ll")
    expect(window.status).to_contain_text("gfx90a")
    use_llc(str(mine.path), timeoutSeconds=1000)
    window.type("?")
    expect(window.squiggles("error").first).to_be_attached()
    window.saved_text()
    window.press("Backspace")
    expect(window.squiggles("error")).to_have_count(0)
    window.saved_text()
    assert not mine.was_started

    window.command("Wavelens: Compile")
    window.wait_for(mine.compiling)
    window.page.locator(".notifications-toasts .monaco-button", has_text="Cancel").click()
    window.wait_for(lambda: not mine.compiling())
    assert not theirs.was_started
    settings.unlink()
