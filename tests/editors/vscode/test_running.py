"""Running a kernel, and the races that are found without being asked for."""

import re

import pytest
from playwright.sync_api import expect

from tests.editors.code_server import ROOT

pytestmark = pytest.mark.xdist_group("vscode")


def test_a_kernel_runs_on_its_arguments_and_shows_a_lanes_value(window):
    window.open_copy("sums.ll", "run.ll")
    window.lens("Arguments").click()
    box = window.page.locator(".quick-input-box input")
    box.fill("data=counting.npy rws=3")
    window.press("Enter")
    expect(window.page.locator(".quick-input-message")).to_contain_text("no argument `rws`")
    box.fill("data=counting.npy rows=3 stride=1")
    window.press("Enter")
    expect(window.lens("ran 1 work-group")).to_be_visible()
    expect(window.lines).to_contain_text(re.compile(r"loop:\s*ran\s3×\sper\swave"))
    assert "; wavelens: arg.data=counting.npy arg.rows=3 arg.stride=1\ndefine" in window.saved_text()

    window.hover("%total =").locator("a", has_text="lane map").click()
    panel = window.webview
    panel.locator("#wave").select_option("1")
    value = panel.locator('#values [data-lane="5"] .value')
    # Lane 5 of wave 1 is work-item 69, which adds up elements 69, 70 and 71.
    expect(value).to_have_text("69")
    panel.locator("#pass").fill("3")
    window.press("Enter")
    expect(value).to_have_text(str(69 + 70 + 71))

    window.command("View: Focus First Editor Group")
    expect(window.hover("%term =")).to_contain_text("wave 1, pass 3 of 3")
    expect(panel.locator('#map [data-lane="5"] .value')).to_have_text("71")
    expect(panel.locator('#map [data-lane="5"] .offset')).to_contain_text(f"+{4 * 71}")


def test_a_run_can_be_stopped_and_hovers_come_meanwhile(window):
    launch = "; wavelens: arg.data=buffer:20GB arg.rows=2000000000 arg.stride=0\ndefine"
    (window.folder / "long.ll").write_text((window.folder / "sums.ll").read_text().replace("define", launch))
    window.open("long.ll")
    window.lens("Run").click()
    expect(window.lens("Stop")).to_be_visible()
    expect(window.hover("%total =")).to_contain_text("Divergent")
    window.press("Escape")
    window.lens("Stop").click()
    expect(window.lens("Run")).to_be_visible()
    expect(window.notifications).to_have_count(0)


def test_a_race_is_found_drawn_and_fixed(window):
    window.open_copy(ROOT / "examples" / "race.ll", "race.ll")
    expect(window.squiggles("warning").first).to_be_attached()
    expect(window.lens("1 of 1 block")).to_be_visible()
    window.quick_fixes("%other = load").filter(has_text="Show the lane map").click(force=True)
    bars = window.webview.locator("#overlap figure")
    expect(bars).to_have_text([re.compile("Line 16: wave . writes"), re.compile("Line 20: wave . reads")])
    expect(bars.locator(".clash")).to_have_count(2 * 64)

    window.quick_fixes("%other = load").filter(has_text="Insert a barrier").click(force=True)
    assert re.search(
        r"store float %own.*llvm.amdgcn.s.barrier.*%other = load", window.saved_text(), re.DOTALL
    )
    expect(window.lens("no race seen")).to_be_visible()
    expect(window.squiggles("warning")).to_have_count(0)
