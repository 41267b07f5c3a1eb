import pytest_lsp

from tests.support.editor import SERVER, Editor, client_factory


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig(SERVER, client_factory=client_factory))
async def editor(lsp_client):
    """A client on a real server, not yet initialised: `await editor.start(encoding=...)`."""
    editor = Editor(lsp_client)
    yield editor
    await lsp_client.shutdown_session()
