#!/usr/bin/env python3
"""Runs a command in the project's virtual environment, which it first sets up if need be.

python3 scripts/run.py wavelens check examples
python3 scripts/run.py pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
OLDEST_PYTHON = (3, 11)


def set_up(with_tools: bool) -> None:
    fingerprint = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = ENVIRONMENT / "installed"
    installed = stamp.read_text().split() if stamp.exists() else []
    if fingerprint in installed and ("tools" in installed or not with_tools):
        return
    print(f"Setting up {ENVIRONMENT} ...", file=sys.stderr)
    if not installed:
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    install = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--editable"]
    if subprocess.call([*install, ".[dev]" if with_tools else "."], cwd=ROOT, stdout=sys.stderr):
        sys.exit("pip could not install wavelens; its message is above")
    stamp.write_text(fingerprint + " tools" * with_tools)


def main() -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("wavelens needs Python 3.11 or later")
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    program, *arguments = sys.argv[1:]
    set_up(with_tools=program != "wavelens")
    path = os.pathsep.join([str(PROGRAMS), os.environ.get("PATH", "")])
    try:
        return subprocess.call([str(PROGRAMS / program), *arguments], env={**os.environ, "PATH": path})
    except FileNotFoundError:
        sys.exit(f"{ENVIRONMENT} has no program {program}")


if __name__ == "__main__":
    sys.exit(main())
