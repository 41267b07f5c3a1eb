"""A real VS Code with two folders, one of them under Git, and a Python that cannot get NumPy."""

import json
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from tests.editors.code_server import CodeServer, chromium_page
from tests.editors.vscode_window import Window
from tests.support import needs

pytestmark = pytest.mark.xdist_group("vscode")


def commit_all(folder):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Start"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


@pytest.fixture(scope="module")
def window(request, workspace, tmp_path_factory):
    launcher, chromium = needs.program("code-server"), needs.program("chromium")
    request.getfixturevalue("vsix")
    root = tmp_path_factory.mktemp("folders")
    for name in ("set", "versioned"):
        (root / name / ".vscode").mkdir(parents=True)
        shutil.copy(workspace / "two_fixes.ll", root / name / f"{name}.ll")
    (root / "set" / ".vscode" / "settings.json").write_text('{"wavelens.mcpu": "gfx90a"}')
    (root / "versioned" / "wavelens.toml").write_text('mcpu = "gfx1100"')
    git = needs.program("git")
    commit_all(root / "versioned")
    (root / "versioned" / "versioned.ll").write_text("define void @mended() {\n  ret void\n}\n")
    both = root / "both.code-workspace"
    both.write_text(json.dumps({"folders": [{"path": "set"}, {"path": "versioned"}]}))

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PIP_NO_INDEX", "1")
        patch.setenv("PIP_FIND_LINKS", str(root))
        server = CodeServer(launcher, tmp_path_factory.mktemp("vscode"))
    (server.programs / "git").symlink_to(git)
    with server.running({"git.enabled": True}), chromium_page(chromium) as page:
        yield Window(page, server, root, "set/set.ll", both)
        page.screenshot(path=root / "last.png")


def test_without_numpy_one_message_says_how_to_get_it_and_the_rest_works(window):
    expect(window.notifications).to_have_text([re.compile("needs NumPy to run kernels")])
    expect(window.squiggles("info").first).to_be_attached()
    window.button("Install").click()
    expect(window.notifications).to_have_text([re.compile("pip could not install NumPy")])
    assert not list(window.server.home.glob("data/User/globalStorage/wavelens.wavelens/*"))


def test_each_folder_has_its_own_settings_and_the_lens_names_them(window):
    window.open("set/set.ll")
    expect(window.lenses.filter(has_text="gfx90a, wave64 (from the wavelens.mcpu setting)")).to_be_visible()
    window.open("versioned/versioned.ll")
    expect(window.lenses.filter(has_text="gfx1100, wave32 (from wavelens.toml)")).to_be_visible()


def test_the_old_side_of_a_git_diff_is_analysed_only_while_it_is_shown(window):
    window.command("View: Close All Editor Groups")
    window.open("versioned/versioned.ll")
    problems = window.page.locator('.statusbar-item[id="status.problems"]')
    # These marks show that VS Code has opened the committed version, unseen.
    expect(window.editor.locator(".dirty-diff-glyph").first).to_be_attached()
    expect(problems).to_have_text(re.compile(r"^\s*0\s+0\s*$"))

    window.command("Git: Open Changes")
    old = window.page.locator(".monaco-diff-editor .editor.original")
    expect(old.locator(".squiggly-info")).to_have_count(2)
    old.get_by_text("%first").first.click()
    expect(window.status).to_contain_text("gfx1100")
    window.command("View: Close All Editor Groups")
    expect(problems).to_have_text(re.compile(r"^\s*0\s+0\s*$"))
