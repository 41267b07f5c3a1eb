"""Uses a VS Code window as a person does: by keys and clicks, and by what is on the screen."""

import json
import re
import shutil
from contextlib import contextmanager, suppress
from urllib.parse import urlencode

import psutil
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from tests.support.waiting import PATIENCE_SECONDS, wait_for

expect.set_options(timeout=PATIENCE_SECONDS * 1000)

MILLISECONDS_FOR_A_CLICK = 15_000


class Window:
    def __init__(self, page, server, folder, first_file, workspace_file=None):
        self.page, self.server, self.folder, self.name = page, server, folder, first_file
        payload = [["openFile", f"vscode-remote://{server.address}{folder / first_file}"]]
        root = {"workspace": workspace_file} if workspace_file else {"folder": folder}
        page.goto(f"http://{server.address}/?{urlencode(root | {'payload': json.dumps(payload)})}")
        # Otherwise each reload would open the first file again.
        page.evaluate("url => history.replaceState(null, '', url)", f"/?{urlencode(root)}")
        self.status = page.locator('.statusbar-item[id="wavelens.wavelens.target"]')
        self.cursor = page.locator('.statusbar-item[id="status.editor.selection"]')
        self.notifications = page.locator(".notifications-toasts .notification-list-item-message")
        self.picks = page.locator(".quick-input-list .monaco-list-row")
        self.isa = page.locator('.monaco-editor[data-uri^="wavelens-isa"]')
        self.suggestions = page.locator(".suggest-widget.visible .monaco-list-row .label-name")
        self.graph = self.webview = page.frame_locator("iframe.webview.ready").frame_locator("#active-frame")
        # A source file has no item in the status bar.
        expect(self.status if first_file.endswith((".ll", ".llir")) else self.lines).to_be_visible()

    @property
    def editor(self):
        return self.page.locator(f'.monaco-editor[data-uri$="/{self.name}"]')

    @property
    def lines(self):
        """The text on the screen, with its inlay hints."""
        return self.editor.locator(".lines-content > .view-lines")

    @property
    def lenses(self):
        return self.editor.locator(".codelens-decoration a")

    def lens(self, title):
        """One that only tells something is no link."""
        return self.editor.locator(".codelens-decoration > *").filter(
            has_text=re.compile(title.replace(" ", r"\s"))
        )

    def click_lens_after_restart(self, lens, until):
        """The old server's lenses stay on the screen for a moment, and a click on one can be lost."""

        def has_worked():
            with suppress(PlaywrightTimeout):
                lens.click(timeout=MILLISECONDS_FOR_A_CLICK)
                until.first.wait_for(timeout=MILLISECONDS_FOR_A_CLICK)
            return until.first.is_visible()

        self.wait_for(has_worked)

    def box_of(self, element):
        """An element has no box for the moment in which it is drawn again."""
        return self.wait_for(element.bounding_box)

    def button(self, label):
        return self.page.locator(".notifications-toasts .monaco-button", has_text=label)

    def install_numpy(self):
        """Accepts the offer that a new user gets, unless an earlier window has."""
        if any(self.server.home.glob("data/User/globalStorage/wavelens.wavelens/*/numpy")):
            return
        before = set(self.servers())
        self.button("Install").click()
        self.wait_for(lambda: set(self.servers()) - before)
        expect(self.status.filter(has_text="Wavelens")).to_have_count(0)

    def save_as(self, name, keys="Control+Shift+S"):
        self.press(keys)
        box = self.page.locator(".quick-input-box input")
        expect(box).to_have_value(re.compile("^/"))
        expect(self.picks.first).to_be_visible()
        box.fill(str(self.folder / name))
        self.page.locator(".quick-input-widget .monaco-button", has_text="OK").first.click()
        self.name = name
        expect(self.lines).to_be_visible()

    @contextmanager
    def resized(self, **size):
        before = self.page.viewport_size
        self.page.set_viewport_size(before | size)
        try:
            yield
        finally:
            self.page.set_viewport_size(before)

    def squiggles(self, severity):
        return self.editor.locator(f".squiggly-{severity}")

    def wait_for(self, condition):
        return wait_for(condition, lambda seconds: self.page.wait_for_timeout(seconds * 1000))

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text):
        self.page.keyboard.type(text)

    def _ask(self, text):
        self.press("F1")
        self.page.locator(".quick-input-box input").fill(text)

    def pick(self, label):
        self.picks.filter(has=self.page.locator(".label-name").get_by_text(label, exact=True)).first.click()

    def command(self, title):
        self._ask(f">{title}")
        self.pick(title)

    def open(self, name):
        self.name = name
        self._ask(str(self.folder / name))
        self.pick(name.rpartition("/")[2])
        expect(self.lines).to_be_visible()

    def open_copy(self, original, name):
        shutil.copy(self.folder / original, self.folder / name)
        self.open(name)

    def reload(self):
        with self.page.expect_event("load"):
            self.command("Developer: Reload Window")
        expect(self.lines).to_be_visible()

    def servers(self):
        """The process and the command line of each language server that is running."""
        found = {}
        for process in psutil.Process(self.server.process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                found[process] = " ".join(process.cmdline())
        return {process: command for process, command in found.items() if command.endswith(" serve")}

    def go_to(self, text):
        """Puts the cursor just inside the first `text` of the saved file."""
        source = (self.folder / self.name).read_text()
        before = source[: source.index(text) + 1].split("\n")
        self.go_to_position(len(before), len(before[-1]) + 1)

    def go_to_position(self, line, column):
        self._ask(f":{line}:{column}")
        expect(self.picks.first).to_contain_text(f"line {line}")
        self.press("Enter")
        expect(self.cursor).to_contain_text(f"Ln {line}, Col {column}")

    def hover(self, text):
        # VS Code closes a hover when the text moves under the pointer, as it does when a lens arrives.
        self.page.mouse.move(0, 0)
        self.go_to(text)
        self.press("Control+K", "Control+I")
        return self.editor.locator(".monaco-hover:visible")

    def quick_fixes(self, text):
        self.go_to(text)
        actions = self.page.locator(".action-widget .monaco-list-row.action")
        none = self.page.locator(".monaco-editor-overlaymessage:not(.fadeOut)")

        def is_open():
            # VS Code drops the request if diagnostics arrive meanwhile, and says that it has no actions.
            self.press("Control+.")
            expect(actions.or_(none).first).to_be_attached()
            return actions.count()

        self.wait_for(is_open)
        return actions

    def saved_text(self):
        dirty = self.page.locator(".tab.active.dirty")
        expect(dirty).to_have_count(1)
        self.press("Control+S")
        expect(dirty).to_have_count(0)
        return (self.folder / self.name).read_text()

    def style_of(self, token, name):
        span = self.lines.locator("span > span").filter(has_text=re.compile(rf"^\s*{re.escape(token)}\s*$"))
        return span.first.evaluate("(span, name) => getComputedStyle(span).getPropertyValue(name)", name)

    def marked(self, editor):
        """The text of the lines that the ISA view marks in an editor, which are those with a left border."""
        return editor.evaluate(
            """editor => {
                const tops = [...editor.querySelectorAll(".view-overlays .cdr")]
                    .filter(each => getComputedStyle(each).borderLeftWidth === "3px")
                    .map(each => each.parentElement.style.top);
                return [...editor.querySelectorAll(".view-line")]
                    .filter(line => tops.includes(line.style.top))
                    .map(line => line.textContent.replaceAll("\\u00a0", " ").trim())
                    .join(" ");
            }"""
        )

    def block(self, name):
        return self.graph.locator(".block").filter(
            has=self.graph.locator(".name").get_by_text(name, exact=True)
        )
