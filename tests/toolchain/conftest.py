import pytest

from tests.cli.conftest import wavelens  # noqa: F401
from tests.support import needs
from wavelens.toolchain.llc_options import LlcOptions


@pytest.fixture(scope="session")
def llc():
    return LlcOptions(needs.program("llc-22"), timeout_seconds=1200)
