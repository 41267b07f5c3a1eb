"""A sample of real kernels, as they are and with their synchronisation weakened.

`scripts/weaken_synchronisation.py` goes through all of them.
"""

import pytest

from scripts.weaken_synchronisation import RULES, Change, listed_changes
from wavelens.engine.runs import check_by_running, share_of_steps
from wavelens.engine.steps import finish


def checked(facts):
    return finish(check_by_running(facts, RULES, share_of_steps(1)))


@pytest.mark.parametrize("place", range(0, 81, 8))
def test_a_weakened_kernel_is_reported_once_if_it_races(place, corpus):
    change, is_wrong = list(listed_changes(corpus.root))[place]
    assert len(checked(change.kernel()).found) == int(is_wrong)


def test_one_wait_for_two_tiles_is_one_finding(corpus):
    change = Change(corpus.root / "triton-run/matmul.gfx1250/matmul.llir", line=173)
    assert [rule.name for rule, _ in checked(change.kernel()).found] == ["unfinished-copy"]


@pytest.mark.parametrize(
    "folder",
    ["triton-run/matmul_pingpong.gfx942", "triton-run/matmul.gfx1250", "triton-real/fla_delta_h.gfx942"],
)
def test_an_unchanged_kernel_runs_to_its_end_with_no_finding(folder, corpus):
    (path,) = (corpus.root / folder).glob("*.llir")
    header = next(
        number for number, line in enumerate(path.read_text().split("\n")) if line.startswith("define")
    )
    found, coverage = checked(Change(path, header).kernel(is_applied=False))
    assert not found
    assert not coverage.stopped
    assert coverage.blocks_run >= 0.8 * coverage.blocks


@pytest.mark.parametrize("line", [130, 158])
def test_a_race_that_a_small_size_would_mask_is_reported(corpus, line):
    """In this scan, the waves that get the wrong sums store nothing unless there are over 256 elements."""
    change = Change(corpus.root / "triton-real/fg_scan.gfx942/scan_part_sum_kernel.llir", line - 1)
    for is_applied, expected in ((True, ["lds-race"]), (False, [])):
        found = finish(check_by_running(change.kernel(is_applied), RULES, share_of_steps(1))).found
        assert [rule.name for rule, _ in found] == expected
