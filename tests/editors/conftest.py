import shutil
from pathlib import Path

import pytest


def copy_of_files(tmp_path_factory):
    """A copy of the files in `files`, in a folder whose name needs escaping in a URI."""
    return shutil.copytree(
        Path(__file__).with_name("files"), tmp_path_factory.mktemp("editor") / "my kernels"
    )


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return copy_of_files(tmp_path_factory)
