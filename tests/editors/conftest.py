import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.editors.code_server import EXTENSION, VSIX, is_package_current
from tests.support import needs


def copy_of_files(tmp_path_factory):
    """A copy of the files in `files`, in a folder whose name needs escaping in a URI."""
    folder = tmp_path_factory.mktemp("editor") / "my kernels"
    shutil.copytree(Path(__file__).with_name("files"), folder)
    # Each element holds its index, so a test can work out what any lane must load.
    np.save(folder / "counting.npy", np.arange(128 * 64, dtype=np.int32))
    return folder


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
