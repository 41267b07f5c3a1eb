"""Documents that have no file yet, or get another."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("vscode")


def test_an_untitled_editor_has_links_and_keeps_its_gpu_through_each_save(window):
    window.command("File: New Untitled Text File")
    window.command("Change Language Mode")
    window.page.locator(".quick-input-box input").fill("LLVM IR")
    window.pick("LLVM IR")
    window.page.keyboard.insert_text(
        "define void @f() {\n%tid = call i32 @llvm.amdgcn.workitem.id.x()\n"
        "%sum = add i32 %tid, 1\nret void\n}"
    )
    window.status.click()
    window.page.locator(".quick-input-box input").fill("gfx90a")
    window.pick("gfx90a, wave64")
    expect(window.status).to_contain_text("gfx90a")

    window.go_to_position(3, 4)
    window.press("Control+K", "Control+I")
    window.page.locator(".monaco-hover:visible a", has_text="line 2").click()
    expect(window.cursor).to_contain_text("Ln 2,")

    window.save_as("first.ll", keys="Control+S")
    expect(window.lenses.filter(has_text="gfx90a, wave64 (from your choice)")).to_be_visible()
    window.save_as("second.ll")
    expect(window.lenses.filter(has_text="gfx90a, wave64 (from your choice)")).to_be_visible()
