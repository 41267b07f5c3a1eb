import pytest
import pytest_lsp

from tests.support.editor import SERVER, Editor, client_factory
from tests.support.raw_client import raw_client


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig(SERVER, client_factory=client_factory))
async def connection(client: pytest_lsp.LanguageClient):
    yield
    await client.shutdown_session()


@pytest.fixture
def editor(connection):
    """A client on a real server, not yet initialised: `await editor.start(encoding=...)`."""
    return Editor(connection)


@pytest.fixture
def client():
    """A raw client on a real server, not yet initialised."""
    with raw_client() as client:
        yield client
