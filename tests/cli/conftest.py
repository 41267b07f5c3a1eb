from typing import NamedTuple

import pytest

from wavelens.cli.main import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def wavelens(tmp_path, monkeypatch, capfdbinary, result_folder):
    """Runs the command in an empty folder, with no findings of an earlier test in its cache."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.delenv("NO_COLOR", raising=False)

    def run(*arguments):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as exit:
            status = exit.code
        return Ran(status, *(each.decode("utf-8", "surrogateescape") for each in capfdbinary.readouterr()))

    return run
