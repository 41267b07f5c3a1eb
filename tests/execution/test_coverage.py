"""What is said of the runs, and how far guessed launches get."""

import pytest

from tests.support.engine import analyzer_of
from wavelens.engine.runs import Coverage, check_by_running, describe_runs, share_of_steps
from wavelens.engine.steps import finish
from wavelens.rules.registry import all_rules

LOOP = """define amdgpu_kernel void @k(ptr addrspace(1) %table, i32 %n) {{
entry:
  {}
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %again = icmp slt i64 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret void
}}
"""


@pytest.mark.parametrize(
    ("count", "expected"),
    [
        ("%count = sext i32 %n to i64", "ran 2 launches, 3 of 3 blocks, no race seen"),
        ("%count = load i64, ptr addrspace(1) %table", "ran 1 launch, 3 of 3 blocks, no race seen"),
        (
            "%count = add i64 1000000, 0",
            "2 of 3 blocks, stopped early (it takes too long on guessed arguments)",
        ),
        ("%count = call i64 @elsewhere()", "1 of 3 blocks, stopped early (not modelled: `@elsewhere`"),
    ],
)
def test_how_far_the_runs_get(count, expected):
    facts = analyzer_of(LOOP.format(count).replace(", i32 %n", ", i32 %n" * ("%n" in count))).facts_at(0)
    report = finish(check_by_running(facts, all_rules().values(), share_of_steps(1000)))
    assert expected in str(report.coverage)


def test_the_summary_of_several_kernels():
    whole, racy, unrun = Coverage(2, 14, 15), Coverage(1, 1, 1, has_race=True), Coverage(0, 0, 4, "too odd")
    assert describe_runs([whole, whole]) == "ran 2 of 2 kernels on 4 launches, 28 of 30 blocks, no race seen"
    assert describe_runs([whole, racy]) == "ran 2 of 2 kernels on 3 launches, 15 of 16 blocks"
    assert describe_runs([whole, unrun]).endswith("14 of 19 blocks; 1 did not get to the end (too odd)")
    assert describe_runs([unrun]) == "not run (too odd)"
