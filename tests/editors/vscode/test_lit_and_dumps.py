"""A compiler engineer's files: lit tests, and dumps of passes."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import needs

pytestmark = pytest.mark.xdist_group("vscode")


@pytest.fixture
def llvm_on_path(window):
    """opt and FileCheck are found beside llc."""
    needs.program("FileCheck-22")
    link = window.server.programs / "llc-22"
    link.symlink_to(needs.program("llc-22"))
    yield
    link.unlink()


def test_a_test_fails_on_its_check_line_and_passes_once_mended(window, llvm_on_path):
    window.open_copy("doubling.ll", "lit.ll")
    window.lens("Run test").click()
    expect(window.lens("Failed")).to_be_visible()
    expect(window.squiggles("error")).to_have_count(1)
    expect(window.hover("shl i32")).to_contain_text("shl i32 %x, 1")

    window.press("Escape", "End", "Backspace", "1")
    window.saved_text()
    window.command("Wavelens: Run Test")
    expect(window.lens("Passed")).to_be_visible()
    expect(window.squiggles("error")).to_have_count(0)

    window.command("Wavelens: Regenerate Checks")
    expect(window.notifications.filter(has_text="wavelens.llc.updateScripts")).to_be_visible()
    expect(window.button("Open Settings")).to_be_visible()


def test_a_dump_is_stepped_through_in_one_diff(window):
    window.open("passes.ll")
    window.lens("Show what this pass changed").first.click()
    old, new = (
        window.page.locator(f".monaco-diff-editor .editor.{side}") for side in ("original", "modified")
    )
    expect(old).to_contain_text("%unused")
    expect(new).to_contain_text(re.compile(r"\{\s*%twice\s=\smul"))

    # The pass that changed nothing is stepped over.
    window.page.get_by_role("button", name="Show Next Pass").click()
    expect(window.page.locator(".tab")).to_have_text([re.compile("passes.ll"), re.compile("InstCombinePass")])
    expect(new).to_contain_text("shl")
    window.command("Wavelens: Show Previous Pass")
    expect(old).to_contain_text("%unused")


def test_a_wrong_rewrite_gets_a_counterexample(window):
    window.open("pair.ll")
    window.lens("Compare with @src").click()
    expect(window.notifications).to_have_text([re.compile("differs")])
    pane = window.page.locator('.monaco-editor[data-uri^="wavelens-diff"]')
    expect(pane).to_contain_text(re.compile(r"%x.*before.*after"))
