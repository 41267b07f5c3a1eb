"""A Triton file in real editors, compiled by the real Triton."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.editors.code_server import ROOT, CodeServer, chromium_page
from tests.editors.vscode_window import Window
from tests.support import needs
from tests.support.builds import (
    SMALL_BLOCK,
    SPILLING_BLOCK,
    TRITON_SOURCE,
    need_triton,
    run_with_triton,
    write_source,
)
from tests.support.waiting import PATIENCE_SECONDS

HERE = Path(__file__).parent


@pytest.fixture
def source(tmp_path):
    need_triton()
    write_source(tmp_path / "my kernels/plain.py", "import triton\n")
    return write_source(tmp_path / "my kernels/k.py", TRITON_SOURCE)


def test_neovim(source, tmp_path):
    environment = {
        "HOME": str(tmp_path),
        "PYTHON": sys.executable,
        "PATIENCE_SECONDS": str(PATIENCE_SECONDS),
        "LUA_PATH": f"{HERE}/nvim/?.lua;;",
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
    }
    plugin = ["--cmd", f"lua vim.opt.runtimepath:prepend([[{ROOT}/editors/nvim]])"]
    command = [
        needs.program("nvim"),
        "--headless",
        "-n",
        "-u",
        "NORC",
        *plugin,
        "-l",
        HERE / "source_file.lua",
    ]
    result = subprocess.run(
        command, cwd=source.parent, env=environment, capture_output=True, text=True, timeout=900
    )
    assert result.returncode == 0, result.stderr
    assert "stack traceback" not in result.stderr


@pytest.mark.xdist_group("vscode")
def test_vscode(request, source, tmp_path):
    launcher, chromium = needs.program("code-server"), needs.program("chromium")
    request.getfixturevalue("vsix")
    server = CodeServer(launcher, tmp_path / "home")
    cache = server.home / ".triton/cache"
    settings = {"wavelens.server.path": str(Path(sys.executable).with_name("wavelens"))}
    with server.running(settings), chromium_page(chromium) as page:
        window = Window(page, server, source.parent, "plain.py")
        logs = "data/logs/*/exthost*/remoteexthost.log"
        window.wait_for(lambda: any("wavelens.wavelens" in log.read_text() for log in server.home.glob(logs)))
        window.go_to("triton")
        assert not window.servers()

        window.open("k.py")
        expect(window.lenses).to_contain_text(["no build"])
        run_with_triton(source, cache)
        expect(window.lenses.first).to_contain_text(re.compile(r"\d.spilled"))
        expect(window.squiggles("info").first).to_be_attached()
        window.press("F8")
        expect(window.editor.locator(".marker-widget")).to_contain_text("spills")
        window.press("Escape")

        source.write_text(TRITON_SOURCE.replace(SPILLING_BLOCK, SMALL_BLOCK))
        expect(window.lines).to_contain_text(SMALL_BLOCK)
        run_with_triton(source, cache)
        expect(window.lenses.first).to_contain_text(re.compile("no.spills"))
        expect(window.squiggles("info")).to_have_count(0)
        expect(window.hover("tl.load")).to_contain_text("global_load")
        window.press("Escape")

        window.lenses.first.click()
        spilled = window.webview.locator("#builds .build td:nth-child(7)")
        expect(spilled).to_have_text(["0", re.compile("[1-9]")])
        for _ in ("ascending", "descending"):
            window.webview.get_by_role("button", name="Spilled").click()
        expect(spilled).to_have_text([re.compile("[1-9]"), "0"])
        for index in range(2):
            window.webview.get_by_role("checkbox").nth(index).click()
        expect(window.webview.locator("#comparison tr", has_text="tl.load")).to_contain_text("memory 16 → 1")

        window.lenses.nth(1).click()
        window.picks.filter(has_text="superseded").click()
        expect(window.squiggles("info").first).to_be_attached()
        window.hover("tl.load").get_by_text("ISA", exact=True).click()
        expect(window.isa).to_contain_text("global_load")
