import pytest
from playwright.sync_api import expect

from tests.editors.code_server import CodeServer, chromium_page
from tests.editors.conftest import copy_of_files
from tests.editors.vscode_window import Window
from tests.support import needs


@pytest.fixture(scope="package")
def shared_window(request, tmp_path_factory):
    launcher, chromium = needs.program("code-server"), needs.program("chromium")
    workspace = copy_of_files(tmp_path_factory)
    request.getfixturevalue("vsix")
    server = CodeServer(launcher, tmp_path_factory.mktemp("vscode"))
    # The server must not import this in place of its own parser.
    (workspace / "lark.py").write_text("raise SystemExit")
    with server.running({"editor.wordWrap": "on"}), chromium_page(chromium) as page:
        window = Window(page, server, workspace, "tensor.ll")
        window.install_numpy()
        yield window


@pytest.fixture
def window(shared_window, tmp_path):
    yield shared_window
    shared_window.page.screenshot(path=tmp_path / "last.png")
    shared_window.press("Escape")
    shared_window.command("Notifications: Clear All Notifications")
    unsaved = shared_window.page.locator(".tab.dirty")
    if unsaved.count():
        shared_window.press("Control+S")
        expect(unsaved).to_have_count(0)
    shared_window.command("View: Close All Editor Groups")
    expect(shared_window.page.locator(".tab")).to_have_count(0)
