"""Puts the server and its dependencies in editors/vscode/bundled, for any Python 3.11 or later on any system.

`python -I -S editors/vscode/bundled serve` runs the result. `npm run package` calls this script.

A compiled package fits only one Python on one system. Those are left out and listed in a file, from which the
extension installs them for the user's Python. Only running a kernel needs them.
"""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EXTENSION = ROOT / "editors" / "vscode"
BUNDLE = EXTENSION / "bundled"
PURE_PYTHON_ONLY = ["--only-binary=:all:", "--implementation=py", "--abi=none", "--platform=any"]
OLDEST_PYTHON = "3.11"
COMPILED_PACKAGES = ("numpy", "ml-dtypes")
# These name paths of the machine that built the bundle.
INSTALLATION_RECORDS = ("direct_url.json", "RECORD")


def pip(*arguments: str | Path) -> None:
    command = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments]
    subprocess.run(command, check=True)


def install() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    compiled = [each for each in project["dependencies"] if each.startswith(COMPILED_PACKAGES)]
    portable = [each for each in project["dependencies"] if each not in compiled]
    options = ["--no-compile", f"--python-version={OLDEST_PYTHON}", *PURE_PYTHON_ONLY, "--target", BUNDLE]
    pip("install", *options, *portable)
    with tempfile.TemporaryDirectory() as folder:
        pip("wheel", "--no-deps", "--wheel-dir", folder, ROOT)
        (wheel,) = Path(folder).glob("*.whl")
        shutil.rmtree(BUNDLE / "bin", ignore_errors=True)
        pip("install", *options, "--no-deps", wheel)
    (BUNDLE / "compiled-requirements.txt").write_text("\n".join(compiled) + "\n", encoding="utf-8")


def main() -> None:
    shutil.rmtree(BUNDLE, ignore_errors=True)
    install()
    shutil.rmtree(BUNDLE / "bin", ignore_errors=True)
    for package in BUNDLE.glob("*.dist-info"):
        if not any(package.rglob("LICEN[CS]E*")):
            sys.exit(f"{package.stem} ships no licence, so it cannot be bundled")
        for record in INSTALLATION_RECORDS:
            (package / record).unlink(missing_ok=True)
    shutil.copyfile(EXTENSION / "launcher.py", BUNDLE / "__main__.py")


if __name__ == "__main__":
    main()
