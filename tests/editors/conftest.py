import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.editors.code_server import EXTENSION, VSIX, is_package_current
from tests.support import needs


def copy_of_files(tmp_path_factory):
    """A copy of the files in `files`, in a folder whose name needs escaping in a URI."""
    return shutil.copytree(
        Path(__file__).with_name("files"), tmp_path_factory.mktemp("editor") / "my kernels"
    )


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return copy_of_files(tmp_path_factory)


@pytest.fixture(scope="session")
def vsix():
    if not is_package_current():
        if not (EXTENSION / "node_modules").exists():
            needs.missing("the extension: run `npm ci` in editors/vscode")
        environment = {**os.environ, "PYTHON": sys.executable}
        subprocess.run([needs.program("npm"), "run", "package"], cwd=EXTENSION, env=environment, check=True)
    return VSIX
