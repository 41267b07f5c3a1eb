"""The product must work once installed, away from the checkout."""

import os
import shutil
import subprocess
import sys
import venv

import pytest

from tests.support import needs
from tests.support.samples import EXAMPLES, ROOT, TENSOR_COPY


def built_wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True, capture_output=True)
    [wheel] = folder.glob("*.whl")
    return wheel


def git_url(_):
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        needs.missing("git, and a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_installed_command_checks_fixes_runs_and_serves(source, tmp_path):
    venv.create(tmp_path / "env")
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    install = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        programs / "python",
        "install",
        "--quiet",
        "--no-compile",
    ]
    subprocess.run([*install, source(tmp_path / "dist")], check=True)
    (tmp_path / "a.ll").write_text(TENSOR_COPY)

    def run(*arguments, input=""):
        environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache")}
        command = [programs / "wavelens", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, input=input, capture_output=True, text=True, check=True
        ).stdout

    assert "Shorten to tensor.load.to.lds.d2" in run("check", "a.ll")
    run("check", "--fix", "a.ll")
    assert "call void @llvm.amdgcn.tensor.load.to.lds.d2(" in (tmp_path / "a.ll").read_text()
    shutil.copy(EXAMPLES / "race.ll", tmp_path)
    assert "warning[lds-race]" in run("check", "race.ll", "--fail-on", "error")
    body = '{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}'
    assert "hoverProvider" in run("serve", input=f"Content-Length: {len(body)}\r\n\r\n{body}")
