"""The editor's three ways in: a `@tgt`, a fix, and a pass in a dump."""

import pytest

from tests.support.engine import analyzer_of
from wavelens.engine.comparing import NothingToCompare, compare_dump, compare_fix, compare_pair, has_pair
from wavelens.engine.steps import finish
from wavelens.ide.comparison import headline, report

PAIR = """define i32 @src(i32 %x) {
  %r = mul i32 %x, 2
  ret i32 %r
}
define i32 @tgt(i32 %x) {
  %r = shl i32 %x, 2
  ret i32 %r
}
define i32 @tgt_alone(i32 %x) {
  ret i32 %x
}
"""


def test_a_tgt_with_its_src():
    analyzer = analyzer_of(PAIR, mcpu="gfx942")
    assert [has_pair(analyzer, analyzer.document.segment_at(line)) for line in (0, 4, 8)] == [
        False,
        True,
        False,
    ]
    assert headline(finish(compare_pair(analyzer, 5))) == (
        "@tgt differs from @src on gfx942, wave64: the result in lane 0 was 2, and is now 4"
    )
    with pytest.raises(NothingToCompare):
        finish(compare_pair(analyzer, 9))


def test_an_unsafe_fix_shows_what_it_changes():
    text = """define <2 x half> @f(half %x) "denormal-fp-math"="preserve-sign" {
      %w = fpext half %x to float
      %r = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %w, float 1.0)
      ret <2 x half> %r
    }"""
    analyzer = analyzer_of(text, "packing-of-halves", mcpu="gfx900")
    [result] = analyzer.results()
    assert not result.fix.is_safe
    assert "@f differs on gfx900" in report(finish(compare_fix(analyzer, result)))


def test_a_pass_against_the_dump_before():
    def dump(name, operation):
        banner = f"; *** IR Dump After {name} on f ***"
        return f"{banner}\ndefine i32 @f(i32 %x) {{\n  %r = {operation}\n  ret i32 %r\n}}\n"

    text = dump("A", "mul i32 %x, 2") + dump("B", "shl i32 %x, 1") + dump("C", "shl nsw i32 %x, 1")
    analyzer = analyzer_of(text, mcpu="gfx942")
    assert "none in 64 runs" in headline(finish(compare_dump(analyzer, 5)))
    assert "and is now poison" in headline(finish(compare_dump(analyzer, 10)))
    with pytest.raises(NothingToCompare):
        finish(compare_dump(analyzer, 0))
