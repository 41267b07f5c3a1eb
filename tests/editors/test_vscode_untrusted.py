"""A real VS Code in a folder that the user has not trusted. That takes a window of its own."""

import re

import pytest
from playwright.sync_api import expect

from tests.editors.code_server import CodeServer, chromium_page
from tests.editors.vscode_window import Window
from tests.support import needs
from tests.support.slow_llc import SlowLlc

pytestmark = pytest.mark.xdist_group("vscode")


def test_the_cache_is_shown_but_llc_is_never_run(request, workspace, tmp_path):
    launcher, chromium = needs.program("code-server"), needs.program("chromium")
    request.getfixturevalue("vsix")
    server = CodeServer(launcher, tmp_path)
    llc = SlowLlc(server.programs / "llc")
    settings = {"security.workspace.trust.startupPrompt": "never"}
    machine = {"wavelens.llc.compileOnSave": True}
    with server.running(settings, machine, is_trusting=False), chromium_page(chromium) as page:
        window = Window(page, server, workspace, "cache/scale.llir")
        expect(page.locator(".statusbar")).to_contain_text("Restricted Mode")
        expect(window.editor.locator(".codelens-decoration")).to_contain_text("VGPRs")
        window.button("Don't Ask Again").click()
        window.go_to("fadd")
        window.press("End", "Space")
        window.saved_text()
        window.command("Wavelens: Compile")
        expect(window.notifications).to_have_text([re.compile("never run in an untrusted workspace")])
        assert not llc.was_started
