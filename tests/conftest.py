import gc
import os
from pathlib import Path

import pytest

from tests.support import needs
from tests.support.cases import Cases
from tests.support.corpus import Corpus
from tests.support.llvm import Llvm


def pytest_addoption(parser):
    parser.addoption("--corpus", type=Path, help="a folder of real .ll files, read in place")
    parser.addoption(
        "--require-all",
        action="store_true",
        help="fail, rather than skip, a test whose tool, editor or corpus is missing",
    )


def pytest_configure(config):
    needs.required = config.getoption("--require-all")
    # The product turns the collector off. At its usual pace it would double the cost of many tests.
    gc.set_threshold(200_000, 50, 100)
    # The matrices are small, so NumPy's own threads would only take the other tests' cores.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Keeps the tests out of the user's own cache folder.
    os.environ["XDG_CACHE_HOME"] = str(config.rootpath / ".pytest_cache" / "user")


@pytest.fixture(scope="session")
def llvm():
    needs.program("opt-22")
    return Llvm()


@pytest.fixture(scope="session")
def corpus(request):
    root = request.config.getoption("--corpus")
    if root is None or not root.is_dir():
        needs.missing("a corpus: pass --corpus=FOLDER")
    return Corpus(root.resolve(), request.config.cache)


@pytest.fixture(scope="session")
def cases():
    return Cases(Path(__file__).parent / "cases")


@pytest.fixture(autouse=True)
def _rule_failures_are_test_failures(monkeypatch, request):
    """The engine swallows a rule's exception, which would hide it from the tests."""

    def reraise(rule):
        raise

    if "swallows_rule_failures" not in request.keywords:
        monkeypatch.setattr("wavelens.engine.runner.report_failure", reraise)
        monkeypatch.setattr("wavelens.engine.fixing.report_failure", reraise)


@pytest.fixture
def result_folder(tmp_path_factory, monkeypatch):
    """A result cache of the test's own."""
    folder = tmp_path_factory.mktemp("cache") / "results"
    monkeypatch.setattr("wavelens.cli.result_cache._folder", lambda: folder)
    return folder
