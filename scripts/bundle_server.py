"""Puts the server and its dependencies in editors/vscode/bundled, for any Python 3.11 or later on any system.

`python -I -S editors/vscode/bundled serve` runs the result. `npm run package` calls this script.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUNDLE = ROOT / "editors" / "vscode" / "bundled"
PURE_PYTHON_ONLY = ["--only-binary=:all:", "--implementation=py", "--abi=none", "--platform=any"]
OLDEST_PYTHON = "3.11"
LAUNCHER = 'import runpy\n\nrunpy.run_module("wavelens", run_name="__main__")\n'
# These name paths of the machine that built the bundle.
INSTALLATION_RECORDS = ("direct_url.json", "RECORD")


def pip(*arguments: str | Path) -> None:
    command = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments]
    subprocess.run(command, check=True)


def install() -> None:
    with tempfile.TemporaryDirectory() as folder:
        pip("wheel", "--no-deps", "--wheel-dir", folder, ROOT)
        (wheel,) = Path(folder).glob("*.whl")
        options = ["--no-compile", f"--python-version={OLDEST_PYTHON}", *PURE_PYTHON_ONLY]
        pip("install", *options, "--target", BUNDLE, wheel)


def main() -> None:
    shutil.rmtree(BUNDLE, ignore_errors=True)
    install()
    shutil.rmtree(BUNDLE / "bin", ignore_errors=True)
    for package in BUNDLE.glob("*.dist-info"):
        if not any(package.rglob("LICEN[CS]E*")):
            sys.exit(f"{package.stem} ships no licence, so it cannot be bundled")
        for record in INSTALLATION_RECORDS:
            (package / record).unlink(missing_ok=True)
    (BUNDLE / "__main__.py").write_text(LAUNCHER, encoding="utf-8")


if __name__ == "__main__":
    main()
