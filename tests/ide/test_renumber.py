import re
from random import Random

import pytest

from tests.support.engine import analyzer_of
from tests.support.same_module import without_local_names
from wavelens.ide.rename.renumbering import renumber


def renumbered(text):
    analyzer = analyzer_of(text)
    lines = [
        number for number, line in enumerate(analyzer.document.buffer.lines) if line.startswith("define")
    ]
    return analyzer.document.buffer.edited(edit for line in lines for edit in renumber(analyzer, line))


def both(marked):
    """`7→2` is written 7 before and 2 after."""
    return re.sub(r"(\d+)→\d+", r"\1", marked), re.sub(r"\d+→", "", marked)


MENDED = {
    "gaps and disorder": """
define i32 @f(i32 %5→0, i32 %named) {
  %9→2 = add i32 %5→0, %named ; %9 stays in a comment
  %3 = add i32 %9→2, 1
  add i32 %3, 1
  br label %20→5
20→5:
  %7→6 = phi i32 [ %3, %6→1 ]
  ret i32 %7→6
}""",
    "a line pasted twice": """
define i32 @f(i32 %0) {
  %2 = add i32 %0, 1
  %2→3 = add i32 %2, 1
  %3→4 = add i32 %2→3, 1
  ret i32 %3→4
}""",
    "the same number in both arms": """
define i32 @f(i1 %c) {
entry:
  %0 = add i32 1, 1
  br i1 %c, label %then, label %else
then:
  %0→1 = add i32 %0, 1
  br label %join
else:
  %1→2 = add i32 %0, 2
  %0→3 = add i32 %1→2, 2
  br label %join
join:
  %2→4 = phi i32 [ %0→1, %then ], [ %0→3, %else ]
  %3→5 = add i32 %2→4, %0
  ret i32 %3→5
}""",
    "a duplicate in a loop": """
define i32 @f() {
entry:
  %0 = add i32 1, 1
  br label %loop
loop:
  %1 = phi i32 [ %0, %entry ], [ %0→2, %loop ]
  %0→2 = add i32 %1, 1
  br label %loop
}""",
    "duplicates told apart by type": """
define float @f() {
  %1 = fadd float 1.0, 1.0
  %1→2 = add i32 1, 1
  ret float %1
}""",
    "a value and a block": """
define i32 @f() {
  %1 = add i32 1, 1
  br label %1→2
1→2:
  ret i32 %1
}""",
    "a loop pasted twice": """
define void @f(i1 %c) {
  br label %1
1:
  %2 = phi i32 [ 0, %0 ], [ %2, %1 ]
  br i1 %c, label %1, label %3
3:
  br label %1→4
1→4:
  %2→5 = phi i32 [ 0, %3 ], [ %2→5, %1→4 ]
  br i1 %c, label %1→4, label %3→6
3→6:
  ret void
}""",
    "a call whose result has no name": """
declare i32 @g()
define i32 @f() {
  call i32 @g()
  %1→2 = add i32 1, 1
  ret i32 %1→2
}""",
    "a new argument": """
define i32 @f(i32 %0, i32 %1) {
  %2→3 = add i32 %0, 1
  br label %next
next:
  %3→4 = phi i32 [ %2→3, %1→2 ]
  ret i32 %3→4
}""",
    "a block's address": """
@address = global ptr blockaddress(@f, %8→1)
define void @f() {
  br label %8→1
8→1:
  ret void
}""",
}


@pytest.mark.parametrize("case", MENDED)
def test_numbering_is_mended(llvm, case):
    before, after = both(MENDED[case])
    assert renumbered(before) == after
    assert llvm.complaint(after) is None
    assert renumbered(after) == after


def test_debug_records_follow():
    before, after = both("define void @f(i8 %4→0) {\n  #dbg_value(i8 %4→0, !4, !4, !4)\n  ret void\n}")
    assert renumbered(before) == after


def test_a_use_of_a_deleted_value_is_not_captured():
    before, after = both("define i8 @f() {\n  %5→2 = add i8 %1, 1\n  ret i8 %5→2\n}")
    assert renumbered(before) == after


@pytest.mark.parametrize(
    "text",
    [
        "define i8 @f(i8) {\n  %2 = add i8 %0, 1\n  ret i8 %2\n}",
        'define i8 @f() {\n  %"7" = add i8 1, 1\n  ret i8 %"7"\n}',
        "define i8 @f() {\n  %7 = add i8 1,\n  ret i8 %7\n}",
        "@g = global i8 0",
    ],
)
def test_no_edits(text):
    assert renumber(analyzer_of(text), 0) == []


def test_real_modules_are_restored_after_their_numbers_are_shuffled(llvm, corpus):
    random = Random(6)
    small = [path for path in corpus.accepted() if path.stat().st_size < 40_000]
    shuffled = 0
    for path in random.sample(small, 40):
        # Every number is written in LLVM's print, but for the entry block's.
        text = without_local_names(llvm, corpus.read(path))
        if re.search(r"(?m)^%\d+ = type|blockaddress", text):
            continue
        mixed = re.sub(
            r"(?ms)^(define [^\n]*\n)(.*?^})", lambda found: found[1] + _shuffled(found[2], random), text
        )
        shuffled += mixed != text
        assert renumbered(mixed) == text, path
    assert shuffled > 20


def _shuffled(body, random):
    defined = [value or label for value, label in re.findall(r"(?m)^  %(\d+) =|^(\d+):", body)]
    new = dict(zip(defined, map(str, random.sample(range(10_000, 90_000), len(defined))), strict=True))
    return re.sub(r'(?m)"[^"\n]*"|;.*|(?<=%)\d+|^\d+(?=:)', lambda found: new.get(found[0], found[0]), body)
