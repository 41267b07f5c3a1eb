"""`; preds =` comments must read as opt would print them after the change."""

import re

import pytest

from tests.support.cursor import at_cursor, with_cursor
from tests.support.engine import analyzer_of, fixed
from wavelens.engine.steps import finish
from wavelens.ide.rename import rename, renumber

GAPS = """\
define amdgpu_ps i32 @f(i1 inreg %0, i32 inreg %1) {
  %5 = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %1)
  br i1 %0, label %10, label %100

10:                ; preds = %10, %2
  br i1 %0, label %10, label %100

; CHECK: 100: ; preds = %10, %2
100:               ; preds = %10, %2 (and 10 more words)
  ret i32 %5
}
"""


def predecessors(text):
    return [
        sorted(each.split(", ")) for each in re.findall(r"(?m)^[^;\n]+: +; preds = (%[^\n(]*[^\s(])", text)
    ]


def renumbered(text):
    analyzer = analyzer_of(text)
    return analyzer.document.buffer.edited(renumber(analyzer, 0))


def renamed(text, needle, name):
    analyzer, *cursor = at_cursor(with_cursor(text, needle))
    return analyzer.document.buffer.edited(finish(rename(analyzer, *cursor, name)))


@pytest.mark.parametrize(
    "text",
    [GAPS, GAPS.replace("\n", "\r\n"), GAPS.replace("%1) {", "%1, i32) {"), GAPS.replace("%5", "%10")],
    ids=["gaps", "crlf", "entry-moved", "value-shares-the-number"],
)
def test_renumbering(llvm, text):
    result = renumbered(text).replace("\r", "")
    assert len(predecessors(result)) == 2
    assert predecessors(result) == predecessors(llvm.opt(result, "verify").stdout)
    assert "; CHECK: 100: ; preds = %10, %2" in result


@pytest.mark.parametrize(("name", "spelled"), [("spin", "%spin"), ("a b", '%"a b"')])
def test_renaming_a_block(name, spelled):
    assert predecessors(renamed(GAPS, "label %1‸0", name)) == [sorted([spelled, "%2"])] * 2


def test_renaming_a_value_leaves_them_alone():
    assert predecessors(renamed(GAPS, "%‸5 =", "x")) == predecessors(GAPS)


def test_the_label_comments_of_old_printers():
    text = "define void @f() {\n  %7 = add i32 0, 0\n  br label %8\n"
    text += "; <label>:8:  ; preds = %8, %0\n  br label %8\n}"
    assert "; <label>:2:  ; preds = %2, %0\n" in renumbered(text)


def test_a_fix_moves_no_block_number():
    text = GAPS.replace("%5", "%3").replace("10:    ", "       ").replace("%10,", "%4,")
    result = fixed(text)
    assert "readfirstlane" not in result
    assert "\n4:\n" in result
    assert result.count("preds = %4, %2") == text.count("preds = %4, %2")
