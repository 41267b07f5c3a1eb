"""Where hover and hints show what the lanes hold, and what an access costs."""

import pytest

from tests.support.cursor import at_cursor, with_cursor
from tests.support.engine import analyzer_of
from wavelens.engine.settings import Hints
from wavelens.ide.hints import hints_between
from wavelens.ide.hover import hover_at

URI = "file:///a.ll"
COLUMN = """\
@tile = addrspace(3) global [64 x [64 x float]] poison
define amdgpu_kernel void @f(ptr addrspace(8) %buffer) !reqd_work_group_size !0 {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %offset = shl i32 %lane, 2
  %at = getelementptr [64 x float], ptr addrspace(3) @tile, i32 %lane
  %x = load float, ptr addrspace(3) %at
  call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %x, ptr addrspace(8) %buffer,
    i32 %offset, i32 0, i32 0)
  ret void
}
!0 = !{i32 64, i32 1, i32 1}
"""


def hover(needle):
    analyzer, *cursor = at_cursor(with_cursor(COLUMN, needle), mcpu="gfx942", rules="syntax-error")
    found = hover_at(analyzer, URI, *cursor)
    return found.markdown if found else ""


def test_a_value_says_what_its_lanes_hold():
    assert "0, 4, 8" in hover("%off‸set =").partition("**Lanes:**")[2]


@pytest.mark.parametrize(
    ("needle", "shown"), [("%‸x = load", True), ("lo‸ad", True), ("float %‸x", False), ("s‸hl", False)]
)
def test_an_access_shows_its_cost_on_its_name_and_its_opcode(needle, shown):
    assert ("bank" in hover(needle)) == shown


def test_a_memory_intrinsic_shows_its_cost_below_its_signature():
    signature, _, cost = hover("buffer.st‸ore").partition("---")
    assert "must be uniform" in signature
    assert "cache line" in cost


@pytest.mark.parametrize("is_on", [True, False])
def test_a_costly_access_has_a_hint_at_its_end(is_on):
    analyzer = analyzer_of(COLUMN, mcpu="gfx942", hints=Hints(memory=is_on))
    hints = [hint for some in hints_between(analyzer, URI, 5, 5) for hint in some]
    expected = [(len(analyzer.document.buffer.line(5)), True)] * is_on
    assert [(hint.column, "bank" in hint.tooltip) for hint in hints] == expected
