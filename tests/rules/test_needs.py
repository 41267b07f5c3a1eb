"""A rule that is skipped for lack of a trait must have had nothing to say."""

from pathlib import Path

import pytest

from tests.support.engine import findings
from wavelens.engine import runner

FIXTURES = sorted((Path(__file__).parent / "fixtures").rglob("*.ll"))
GATED = ("validity", "backend", "cost", "miscompile", "hazard", "access")


@pytest.mark.parametrize(
    "fixture", [each for each in FIXTURES if each.parent.name in GATED], ids=lambda path: path.stem
)
def test_skipping_changes_no_finding(fixture, monkeypatch):
    def summary():
        return [(each.rule.name, each.span) for each in findings(fixture.read_text(encoding="utf-8"))]

    with_skipping = summary()
    monkeypatch.setattr(runner, "traits_of", lambda function: None)
    assert summary() == with_skipping
