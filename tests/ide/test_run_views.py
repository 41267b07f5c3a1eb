"""What editors are given of a run, and the comment that keeps its launch."""

import pytest

from tests.support.engine import analyzer_of
from wavelens.engine.execution import execute
from wavelens.engine.steps import finish
from wavelens.ide.run.blocks import block_hints
from wavelens.ide.run.comment import comment_edit, comment_text
from wavelens.ide.run.values import line_values
from wavelens.machine.launch import LaunchError
from wavelens.machine.requests import Request

TEXT = """\
define amdgpu_kernel void @k(i32 %grid, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %is_low = icmp ult i32 %id, 16
  br i1 %is_low, label %loop, label %done
loop:
  %count = phi i32 [ 0, %0 ], [ %next, %loop ]
  %next = call i32 @more(i32 %count, i32 %id)
  %goes_on = icmp ult i32 %count, %n
  br i1 %goes_on, label %loop, label %done
done:
  ret void
}
define i32 @more(i32 %a, i32 %b) {
  %sum = add i32 %a, 1
  ret i32 %sum
}
"""


def test_values_by_wave_and_pass_and_block_counts():
    analyzer = analyzer_of(TEXT, mcpu="gfx942")
    request = Request((("n", "3"),), shape=(128, 1, 1))
    execution = finish(execute(analyzer, analyzer.facts_at(0), request, watch=lambda _: True))
    in_callee = line_values(execution, 13, wave=1, pass_number=2)
    assert (in_callee.waves, in_callee.wave, in_callee.passes) == ([0], 0, 4)
    assert in_callee.values == ["3"] * 16 + [None] * 48
    assert line_values(execution, 1, wave=1).values[5] == "69"
    assert block_hints(execution) == [
        (0, "ran 1× per wave, 100% of lanes"),
        (4, "ran 2× per wave, 25% of lanes"),
        (9, "ran 1× per wave, 100% of lanes"),
        (12, "ran 2× per wave, 25% of lanes"),
    ]


def edited(text, typed):
    analyzer = analyzer_of(text)
    edit = comment_edit(analyzer.facts_at(text[: text.index("define")].count("\n")), typed)
    return analyzer.document.buffer.edited([edit] if edit else [])


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_comment_is_written_replaced_and_removed(end):
    plain = f"; wavelens: mcpu=gfx942\n{TEXT}".replace("\n", end)
    written = edited(plain, "n=3 arg.grid=1 grid=4, 2")
    assert written.split(end)[1] == "; wavelens: arg.n=3 arg.grid=1 grid=4,2"
    assert comment_text(analyzer_of(written).facts_at(2)) == "n=3 arg.grid=1 grid=4,2"
    assert edited(written, "") == plain
    assert edited(plain.replace("gfx942", "gfx942 arg.n=9"), "n=3 arg.grid=1 grid=4,2") == written


@pytest.mark.parametrize("typed", ["size=1", "n", "n=many", "grid=0", "n=1\n; RUN: x"])
def test_a_bad_launch_is_refused(typed):
    with pytest.raises(LaunchError):
        edited(TEXT, typed)
