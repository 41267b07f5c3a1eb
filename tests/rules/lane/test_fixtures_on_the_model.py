"""Every fix in the lane and wave fixtures keeps each lane's results."""

from pathlib import Path

import pytest

from tests.support.engine import fixed
from tests.support.ir import functions_of, target_of
from tests.wave_model import assert_same_lanes

FIXTURES = sorted(
    path
    for family in ("lane", "wave")
    for path in (Path(__file__).parents[1] / "fixtures" / family).iterdir()
)
# Their unsafe fixes change what an inactive source lane gives. Other unsafe fixes only risk speed.
NEED_EVERY_LANE = ("uniform-bpermute", "fixed-shuffle-pattern")


def bodies(text):
    return {
        function.name: [each.statement.text for each in function.instructions]
        for function in functions_of(text)
    }


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_fixes_keep_every_lane(fixture):
    rule, text = fixture.stem, fixture.read_text(encoding="utf-8")
    trials = [(fixed(text, rule), None)]
    if rule in NEED_EVERY_LANE:
        trials = [(fixed(text, rule, unsafe=False), None), (fixed(text, rule), [-1] * 4)]
    compared = 0
    for after, masks in trials:
        old, new = bodies(text), bodies(after)
        for function in functions_of(text):
            if old[function.name] != new[function.name]:
                for size in {target_of(function).wave_size or each for each in (32, 64)}:
                    compared += assert_same_lanes(text, after, size, function=function.name, masks=masks)
    assert compared
