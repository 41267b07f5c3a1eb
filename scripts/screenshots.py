"""Takes the pictures in docs/images from real editors that show the files in examples/.

    python -m scripts.screenshots [uniformity] [lanes] [runs] [source] [neovim] [--isa LLIR TEXT]

It needs what tests/editors needs: `nvim`, `code-server` and `chromium` on PATH, and a packaged extension.
The picture of the ISA view is of a file in Triton's cache, with the kernel's source in the folder above.
"""

import argparse
import fcntl
import os
import pty
import select
import shutil
import struct
import subprocess
import sys
import tempfile
import termios
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from tests.editors.code_server import ROOT, CodeServer, chromium_page
from tests.editors.vscode_window import Window
from tests.support.builds import run_with_triton
from tests.support.waiting import PATIENCE_SECONDS

IMAGES = ROOT / "docs" / "images"
BARE_WINDOW = {
    "breadcrumbs.enabled": False,
    "editor.fontFamily": "DejaVu Sans Mono",
    "editor.hover.above": False,
    "editor.matchBrackets": "never",
    "editor.lightbulb.enabled": "off",
    "editor.occurrencesHighlight": "off",
    "editor.scrollBeyondLastLine": False,
    "editor.stickyScroll.enabled": False,
    "window.commandCenter": False,
    "workbench.activityBar.location": "hidden",
    "workbench.colorTheme": "Dark Modern",
}
WIDTH, WIDE = 1100, 1320
COLUMNS, ROWS = 120, 41
# Creates the file $READY when the scene is complete. Each step waits for the one before it.
NEOVIM_SCENE = """
vim.o.number, vim.o.termguicolors, vim.o.wrap, vim.o.winborder = true, true, false, 'rounded'
pcall(vim.cmd.colorscheme, 'catppuccin')
vim.diagnostic.config({ virtual_text = true })
local function when(condition, action)
  if condition() then
    return vim.defer_fn(action, 1000)
  end
  vim.defer_fn(function() when(condition, action) end, 100)
end
when(function() return #vim.lsp.inlay_hint.get({ bufnr = 0 }) > 0 end, function()
  vim.fn.search(vim.env.HOVER_AT)
  vim.cmd.mode()
  vim.lsp.buf.hover({ anchor_bias = 'below' })
  when(function() return vim.b.lsp_floating_preview end, function() vim.fn.writefile({}, vim.env.READY) end)
end)
"""


def program(name: str) -> str:
    return shutil.which(name) or sys.exit(f"{name} is not on PATH")


def photograph(window: Window, name: str) -> None:
    window.page.mouse.move(0, 0)
    # Fades and the last repaint give no signal.
    window.page.wait_for_timeout(1500)
    window.page.screenshot(path=IMAGES / name)


@contextmanager
def vscode_window(server: CodeServer, folder: Path, name: str) -> Iterator[Window]:
    with server.running(BARE_WINDOW), chromium_page(program("chromium"), WIDTH, 830) as page:
        window = Window(page, server, folder, name)
        window.install_numpy()
        window.press("Control+B")
        yield window


def shoot_uniformity(window: Window) -> None:
    page = window.page
    expect(window.lines).to_contain_text("divergent branch")
    expect(window.hover("%scaled, ptr")).to_contain_text("divergent")
    photograph(window, "vscode-hover.png")

    window.press("Escape")
    page.set_viewport_size({"width": WIDTH + 100, "height": 600})
    window.command("Wavelens: Show Control-Flow Graph")
    window.go_to("%hit")
    expect(window.graph.locator(".block.current")).to_be_visible()
    photograph(window, "vscode-graph.png")

    window.command("View: Close All Editor Groups")
    page.set_viewport_size({"width": WIDTH, "height": 530})
    window.open("row_share.ll")
    expect(window.squiggles("info").first).to_be_attached()
    expect(window.quick_fixes("%shared").first).to_contain_text("DPP")
    photograph(window, "vscode-fix.png")


def shoot_lane_map(window: Window) -> None:
    window.page.set_viewport_size({"width": WIDE, "height": 680})
    window.command("Wavelens: Show Lane Map")
    window.go_to("%turned = load")
    expect(window.webview.locator("#map .clash").first).to_be_visible()
    expect(window.squiggles("info").first).to_be_attached()
    photograph(window, "vscode-lane-map.png")


def shoot_runs(window: Window) -> None:
    window.page.set_viewport_size({"width": WIDE, "height": 640})
    expect(window.squiggles("warning").first).to_be_attached()
    window.command("Wavelens: Show Lane Map")
    window.go_to("%other = load")
    expect(window.webview.locator("#overlap .clash").first).to_be_visible()
    expect(window.quick_fixes("%other = load").first).to_contain_text("barrier")
    photograph(window, "vscode-race.png")

    window.press("Escape")
    np.save(window.folder / "counting.npy", np.arange(4096, dtype=np.int32))
    kernel = (ROOT / "tests" / "editors" / "files" / "sums.ll").read_text()
    launch = "; wavelens: arg.data=counting.npy arg.rows=3 arg.stride=8\n"
    (window.folder / "sums.ll").write_text(kernel.replace("define", launch + "define"))
    window.open("sums.ll")
    window.lens("Run").click()
    expect(window.lens("ran 1 work-group")).to_be_visible()
    window.command("Notifications: Clear All Notifications")
    window.go_to("%term = load")
    expect(window.webview.locator("#choice")).to_be_visible()
    photograph(window, "vscode-run.png")


def shoot_isa(window: Window, text: str) -> None:
    window.page.set_viewport_size({"width": WIDE, "height": 680})
    window.command("Wavelens: Show ISA")
    expect(window.isa).to_contain_text("VGPRs")
    expect(window.hover(text)).to_contain_text("Source")
    window.wait_for(lambda: window.marked(window.isa))
    photograph(window, "vscode-isa.png")


def shoot_source(window: Window) -> None:
    window.page.set_viewport_size({"width": WIDTH, "height": 640})
    expect(window.squiggles("info").first).to_be_attached()
    expect(window.lenses.last).to_contain_text("ran")
    expect(window.hover("dot(left")).to_contain_text("Became")
    photograph(window, "vscode-source.png")

    window.press("Escape")
    window.page.set_viewport_size({"width": WIDE + 200, "height": 720})
    window.lenses.first.click()
    for index in (1, 0):
        window.webview.get_by_role("checkbox").nth(index).click()
    expect(window.webview.locator("#comparison")).to_contain_text("tl.dot")
    photograph(window, "vscode-builds.png")


def record_neovim(file: Path, hover_at: str, home: Path) -> bytes:
    """What Neovim writes to a terminal up to the moment that it shows a hover."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
    ready = home / "ready"
    scene = home / "scene.lua"
    scene.write_text(NEOVIM_SCENE)
    environment = {
        "HOME": str(home),
        "HOVER_AT": hover_at,
        "LANG": "C.UTF-8",
        "PATH": str(Path(sys.executable).parent),
        "READY": str(ready),
        "TERM": "xterm-256color",
    }
    plugin = f"set runtimepath^={ROOT / 'editors' / 'nvim'}"
    command = [program("nvim"), "--clean", "-n", "--cmd", plugin, "-S", str(scene), file.name]
    terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    neovim = subprocess.Popen(command, cwd=file.parent, env=environment, start_new_session=True, **terminal)
    output, idle_seconds = b"", 0
    try:
        while not (ready.exists() and idle_seconds):
            if select.select([ours], [], [], 1)[0]:
                output, idle_seconds = output + os.read(ours, 65536), 0
            elif (idle_seconds := idle_seconds + 1) > PATIENCE_SECONDS:
                sys.exit("Neovim never showed the hover")
    finally:
        neovim.terminate()
        neovim.wait()
    return output


def shoot_terminal(server: CodeServer, output: bytes, image: Path) -> None:
    """Replays the output in xterm.js, which comes with VS Code."""
    xterm = server.installation / "lib" / "vscode" / "node_modules" / "@xterm" / "xterm"
    options = {"cols": COLUMNS, "rows": ROWS, "fontFamily": "DejaVu Sans Mono", "fontSize": 15}
    with chromium_page(program("chromium")) as page:
        page.add_style_tag(path=xterm / "css" / "xterm.css")
        page.add_script_tag(path=xterm / "lib" / "xterm.js")
        page.evaluate(
            """async ([options, bytes]) => {
                const terminal = new Terminal(options);
                terminal.open(document.body);
                await new Promise((done) => terminal.write(Uint8Array.from(bytes), done));
            }""",
            [options, list(output)],
        )
        page.locator(".xterm-screen").screenshot(path=image)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pictures", nargs="*", default=["uniformity", "lanes", "runs", "source", "neovim"])
    parser.add_argument(
        "--isa", nargs=2, metavar=("LLIR", "TEXT"), help="a file, and where to put the cursor"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        examples = shutil.copytree(ROOT / "examples", Path(folder) / "examples")
        server = CodeServer(program("code-server"), Path(folder) / "home")
        if "uniformity" in options.pictures:
            with vscode_window(server, examples, "waterfall.ll") as window:
                shoot_uniformity(window)
        if "lanes" in options.pictures:
            with vscode_window(server, examples, "transpose.ll") as window:
                shoot_lane_map(window)
        if "runs" in options.pictures:
            with vscode_window(server, examples, "race.ll") as window:
                shoot_runs(window)
        if "source" in options.pictures:
            run_with_triton(examples / "matmul.py", server.home / ".triton/cache")
            with vscode_window(server, examples, "matmul.py") as window:
                shoot_source(window)
        if options.isa:
            ir = Path(options.isa[0]).resolve()
            with vscode_window(server, ir.parents[1], f"{ir.parent.name}/{ir.name}") as window:
                shoot_isa(window, options.isa[1])
        if "neovim" in options.pictures:
            output = record_neovim(examples / "waterfall.ll", "%scaled, ptr", server.home)
            shoot_terminal(server, output, IMAGES / "neovim.png")


if __name__ == "__main__":
    main()
