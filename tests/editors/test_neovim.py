"""The plugin in a real Neovim. Each script in `nvim` is one session."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import needs
from tests.support.waiting import PATIENCE_SECONDS

SCRIPTS = Path(__file__).with_name("nvim")
PLUGIN = Path(__file__).parents[2] / "editors" / "nvim"
PROGRAMS = {"compiling": ["llc-22"], "lit_test": ["opt-22", "FileCheck-22"]}


@pytest.mark.parametrize("name", sorted({script.stem for script in SCRIPTS.glob("*.lua")} - {"support"}))
def test_session(name, workspace, tmp_path):
    for program in PROGRAMS.get(name, ()):
        needs.program(program)
    # Installed as the manual says: a link in the package path, and no configuration.
    packages = tmp_path / ".local/share/nvim/site/pack/wavelens/start"
    packages.mkdir(parents=True)
    (packages / "wavelens").symlink_to(PLUGIN)
    environment = {
        "HOME": str(tmp_path),
        # Or each session would build the parser's tables anew.
        "XDG_CACHE_HOME": os.environ["XDG_CACHE_HOME"],
        "PYTHONPATH": str(PLUGIN.parents[1] / "server"),
        "EXAMPLES": str(PLUGIN.parents[1] / "examples"),
        "PATIENCE_SECONDS": str(PATIENCE_SECONDS),
        "LUA_PATH": f"{SCRIPTS}/?.lua;;",
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
    }
    command = [needs.program("nvim"), "--headless", "-n", "-u", "NORC", "-l", SCRIPTS / f"{name}.lua"]
    result = subprocess.run(
        command, cwd=workspace, env=environment, capture_output=True, text=True, timeout=600
    )
    assert result.returncode == 0, result.stderr
    assert "stack traceback" not in result.stderr
