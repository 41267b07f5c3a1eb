"""The lane map, and the hints on costly accesses."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("vscode")


def contrast(first, second):
    """As WCAG defines it, for two colours as a browser reports them."""

    def luminance(colour):
        scale = 255 if colour.startswith("rgb") else 1
        channels = [float(each) / scale for each in re.findall(r"[\d.]+", colour)[:3]]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    darker, lighter = sorted(map(luminance, (first, second)))
    return lighter / darker


def style(locator, name):
    return locator.first.evaluate("(element, name) => getComputedStyle(element)[name]", name)


def columns(cells):
    return cells.evaluate_all("cells => cells.map(cell => Number(cell.dataset.column))")


def test_it_follows_the_cursor_and_edits_and_comes_back_after_a_reload(window):
    window.open_copy("transpose.ll", "padded.ll")
    window.command("Wavelens: Show Lane Map")
    panel = window.webview
    cells, clashes = panel.locator("#map .cell"), panel.locator("#map .clash")
    expect(panel.locator("#notice")).to_contain_text("Put the cursor on a load")

    window.go_to("%column = load")
    expect(clashes).to_have_count(32)
    assert len(set(columns(clashes))) == 1
    expect(panel.locator("#summary")).to_contain_text("32-way")
    window.go_to("%row = load")
    expect(panel.locator("#map")).to_contain_text("cache line")
    expect(clashes).to_have_count(0)

    window.go_to("32 x float], ptr addrspace(3) @tile, i32 %x")
    window.press("Delete", "3")
    window.go_to("%column = load")
    expect(panel.locator("#map")).to_contain_text("bank")
    window.wait_for(lambda: sorted(columns(cells)) == list(range(32)))
    expect(clashes).to_have_count(0)

    window.saved_text()
    window.reload()
    expect(cells).to_have_count(32)


def test_a_clash_is_crossed_and_stands_out_in_dark_and_light_themes(window):
    window.open("transpose.ll")
    window.go_to("%column = load")
    window.command("Wavelens: Show Lane Map")
    panel = window.webview
    for theme, kind in (("Dark 2026", "vscode-dark"), ("Light 2026", "vscode-light")):
        window.server.write_settings("Machine", {"workbench.colorTheme": theme})
        expect(panel.locator("body")).to_contain_class(kind)
        expect(panel.locator("#map .clash path")).to_have_count(32)
        paper, fill = (
            style(panel.locator("body"), "backgroundColor"),
            style(panel.locator(".clash rect"), "fill"),
        )
        assert contrast(style(panel.locator(".clash path"), "stroke"), fill) >= 3
        assert contrast(fill, paper) >= 3
        assert contrast(style(panel.locator(".cell:not(.clash) rect"), "fill"), paper) >= 3
        assert contrast(style(panel.locator("#map .offset"), "color"), paper) >= 4.5


def test_the_work_group_size_and_the_hints_follow_their_settings(window):
    text = (window.folder / "transpose.ll").read_text()
    (window.folder / "shapeless.ll").write_text(text.replace(" workgroup-size=32,32", ""))
    window.server.write_settings("Machine", {"wavelens.workgroupSize": "8,8"})
    window.open("shapeless.ll")
    expect(window.lines).to_contain_text("8-way")
    window.server.write_settings("Machine", {"wavelens.workgroupSize": "8,8", "wavelens.hints.memory": False})
    expect(window.lines).not_to_contain_text("8-way")
    expect(window.lines).to_contain_text("divergent")
    window.server.write_settings("Machine", {})


def test_a_narrow_pane_scrolls_and_keeps_the_editors_font(window):
    window.open("transpose.ll")
    window.go_to("%column = load")
    window.command("Wavelens: Show Lane Map")
    panel = window.webview
    expect(panel.locator("#place")).to_have_text("transpose.ll, line 20")
    with window.resized(width=940):
        window.wait_for(lambda: panel.locator("html").evaluate("page => page.clientWidth") <= 300)
        assert style(panel.locator("#map .offset"), "fontSize") == style(window.lines, "fontSize")
        assert window.box_of(panel.locator("#map .cell").first)["width"] >= 12
        assert panel.locator("html").evaluate("page => page.scrollWidth > page.clientWidth")
        assert window.box_of(panel.locator("#summary"))["width"] <= 300


def test_a_findings_hover_and_quick_fixes_lead_to_the_map(window):
    window.open("transpose.ll")
    expect(window.squiggles("info").first).to_be_attached()
    window.hover("%column = load").locator("a", has_text="Show the lane map").click()
    expect(window.webview.locator("#summary")).to_contain_text("32-way")
    window.command("View: Close All Editor Groups")
    window.open("transpose.ll")
    expect(window.squiggles("info").first).to_be_attached()
    window.quick_fixes("%column = load").filter(has_text="Show the lane map").click(force=True)
    expect(window.webview.locator("#summary")).to_contain_text("32-way")
