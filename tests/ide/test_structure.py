from itertools import chain

from tests.support.engine import analyzer_of
from wavelens.ide.structure import EntryKind, Fold, entries, folds

TEXT = """\
; RUN: one
; RUN: two
%pair = type { i32, i32 }
@limit = constant i32 4
@count = global i32 0
declare void @sink(i32)
; alone
define void @f(i32 %x) {
entry:
  ; first
  ; second
  br label %"the end"

"the end":
  ret void
}
!0 = !{}
"""


def outline(text):
    return list(chain.from_iterable(entries(analyzer_of(text))))


def test_symbols():
    assert [entry[:3] for entry in outline(TEXT)] == [
        ("%pair", EntryKind.TYPE, "{ i32, i32 }"),
        ("@limit", EntryKind.CONSTANT, "i32"),
        ("@count", EntryKind.VARIABLE, "i32"),
        ("@sink", EntryKind.DECLARATION, "void (i32)"),
        ("@f", EntryKind.FUNCTION, "void (i32)"),
    ]


def test_a_function_holds_its_blocks():
    function = outline(TEXT)[-1]
    assert (function.span, function.name_span) == ((7, 0, 15, 1), (7, 12, 7, 14))
    assert [(block.name, block.span.line, block.span.end_line) for block in function.children] == [
        ("%entry", 8, 11),
        ('%"the end"', 13, 14),
    ]


def test_a_half_typed_function_keeps_its_place():
    [function] = outline("define void @f(i32 {\nentry:\n  %x = add\n")
    assert (function.name, [block.name for block in function.children]) == ("@f", ["%entry"])


def test_folds():
    found = list(chain.from_iterable(folds(analyzer_of(TEXT))))
    assert found == [Fold(0, 1, True), Fold(7, 14), Fold(8, 11), Fold(9, 10, True), Fold(13, 14)]
