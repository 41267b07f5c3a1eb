"""Runs a real VS Code, as code-server with the packaged extension, and shows it in Chromium."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.waiting import PATIENCE_SECONDS, wait_for

ROOT = Path(__file__).parents[2]
EXTENSION = ROOT / "editors" / "vscode"
VSIX = EXTENSION / "wavelens.vsix"

QUIET_SETTINGS = {
    "chat.disableAIFeatures": True,
    # With no GPU, each frame that Chromium draws takes time from the tests beside it.
    "editor.cursorBlinking": "solid",
    "editor.minimap.enabled": False,
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "git.enabled": False,
    "json.schemaDownload.enable": False,
    "remote.autoForwardPorts": False,
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    # Settings would open over the window, and take the clicks that tidy up after a test.
    "workbench.editor.useModal": "off",
    "workbench.enableExperiments": False,
    "workbench.reduceMotion": "on",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
OFFLINE_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-first-run",
    "--no-proxy-server",
]


def is_package_current():
    folders = [
        *(EXTENSION / name for name in ("src", "syntaxes", "webview")),
        ROOT / "grammar",
        ROOT / "server",
    ]
    sources = [
        *EXTENSION.glob("*.json"),
        EXTENSION / "launcher.py",
        *(file for folder in folders for file in folder.rglob("*.*")),
    ]
    newest = max(file.stat().st_mtime for file in sources if file.suffix != ".pyc")
    return VSIX.exists() and VSIX.stat().st_mtime > newest


class CodeServer:
    """Everything it writes is under `home`. The extension's PATH is only `programs`, with a Python."""

    def __init__(self, launcher, home):
        # conda-forge's launcher splits its arguments at spaces and takes any `node` on PATH.
        prefix = Path(launcher).resolve().parents[1]
        self.installation = prefix / "share" / "code-server"
        self.home = home
        self.programs = home / "bin"
        self.programs.mkdir(parents=True)
        self._command = [
            *(prefix / "bin" / "node", self.installation / "out" / "node" / "entry.js"),
            *("--user-data-dir", home / "data", "--extensions-dir", home / "extensions"),
            *("--disable-telemetry", "--disable-update-check"),
        ]
        self._environment = {
            "EXTENSIONS_GALLERY": "{}",
            "HOME": str(home),
            "PATH": str(self.programs),
            "PYTHONPATH": str(ROOT / "server"),
            # Without this, VS Code takes its environment from a login shell.
            "VSCODE_CLI": "1",
            **{name: value for name, value in os.environ.items() if name.startswith("PIP_")},
        }
        # A script, since through a link Python would not find the virtual environment, which has pip.
        python = self.programs / "python3"
        python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
        python.chmod(0o755)

    def write_settings(self, level, settings):
        """`level` is User or Machine."""
        folder = self.home / "data" / level
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "settings.json").write_text(json.dumps(settings))

    @contextmanager
    def running(self, settings, machine_settings=None, is_trusting=True):
        self.user_settings = QUIET_SETTINGS | settings
        self.write_settings("User", self.user_settings)
        self.write_settings("Machine", machine_settings or {})
        subprocess.run([*self._command, "--install-extension", VSIX], env=self._environment, check=True)
        options = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy"]
        options += ["--disable-getting-started-override", *["--disable-workspace-trust"] * is_trusting]
        log = self.home / "code-server.log"
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [*self._command, *options],
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            self.address = wait_for(lambda: re.search(r"listening on http://([\d.:]+)", log.read_text()))[1]
            yield self
        finally:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


@contextmanager
def chromium_page(executable, width=1400, height=900, scale=1):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=executable, args=OFFLINE_CHROMIUM, chromium_sandbox=os.geteuid() != 0
        )
        page = browser.new_page(viewport={"width": width, "height": height}, device_scale_factor=scale)
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        yield page
        browser.close()
