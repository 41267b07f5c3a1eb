import gc
import weakref
from types import SimpleNamespace

import pytest

from wavelens.engine import garbage


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(garbage, "time", clock)
    gc.disable()
    yield clock
    gc.enable()


def test_edits_without_a_pause_put_off_collection_only_for_a_while(clock):
    collector = garbage.Collector()
    litter = [weakref.ref(Cycle()) for _ in range(30_000)]
    collector.tidy_if_long_ago()
    assert litter[0]()
    clock.now = 3
    collector.tidy_if_long_ago()
    assert not litter[0]()
