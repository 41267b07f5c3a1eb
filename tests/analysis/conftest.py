import gc

import pytest


@pytest.fixture(autouse=True)
def _collect_garbage_rarely():
    """The product turns the collector off. At its usual pace it would double the cost of these tests."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000, 50, 100)
    yield
    gc.set_threshold(*usual)
