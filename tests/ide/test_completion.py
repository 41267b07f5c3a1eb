import re

import pytest

from tests.support.cursor import at_cursor
from wavelens.engine.steps import finish
from wavelens.ide.completion import MOST_ITEMS, complete, vocabulary
from wavelens.syntax.lexing import Word, kind_of_word

FUNCTION = """\
; CHECK: @ghost = global
%pair = type { i32, i32 }
@table = global i32 0
declare void @sink(i32, ptr)

define amdgpu_kernel void @f(i32 %n, ptr addrspace(3) %lds) #0 {
entry:
  %wide = fadd <2 x float> poison, poison
  %c = icmp eq i32 %n, 0
  br i1 %c, label %then, label %else
then:
  %side = add i32 %n, 1
  br label %join
else:
  %near = add i32 %n, 2
  TYPED
  %later = add i32 %n, 3
  br label %join
join:
  ret void
}
attributes #0 = { nounwind }
"""


def completions(marked, **settings):
    return finish(complete(*at_cursor(marked, **settings)))


def items(typed, **settings):
    return completions(FUNCTION.replace("TYPED", typed if "‸" in typed else f"{typed}‸"), **settings).items


def labels(typed):
    return [item.label for item in items(typed)]


def test_dominating_values_come_first_and_among_them_those_of_the_type():
    assert labels("%x = add i32 %") == ["%near", "%n", "%c", "%wide", "%lds", "%later", "%side"]
    assert items("%x = add i32 %")[-1].detail == "i32, does not dominate this use"


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("%x = fmul fast <2 x float> %wide, %", "%wide"),
        ("%x = fcmp olt <2 x float> %wide, ", "%wide"),
        ("%x = select i1 %", "%c"),
        ("%x = load i32, ptr addrspace(3) %", "%lds"),
        ("call void @sink(i32 0, ptr addrspace(3) noundef align 4 %", "%lds"),
        ("call void @sink(i32 0,\n      i1 %", "%c"),
        ("call void @sink(i1 %‸, ptr null)", "%c"),
        ("%x = phi i1 [ %", "%c"),
        ("%x = add i32 %si", "%side"),
        ("%x = add i32 poi", "poison"),
        ("%x = load i32, ptr @", "@table"),
        ("%x = load %", "%pair"),
        ("%x = zext i32 %n to i6", "i64"),
        ("%x = add nsw ", "i32"),
        ("%x = load <4 x fl", "float"),
        ("%x = getel", "getelementptr"),
        ("%x = icmp ", "eq"),
        ("%x = fcmp o", "oeq"),
        ("sto", "store"),
        ("%x = add i32\n  sto", "store"),
        ("call void @si", "@sink"),
        ("call void @sink(i32 0, ptr null) #", "#0"),
        ("br label %", "%join"),
        ("br i1 %c, label %join, label t", "%then"),
        ("switch i32 %n, label %join [\n    i32 0, label %el‸\n  ]", "%else"),
        ("%x = phi i32 [ 0, %", "%entry"),
        ("store ptr blockaddress(@f, %j", "%join"),
    ],
)
def test_the_first_item(typed, first):
    assert labels(typed)[0] == first


def test_the_entry_block_is_no_branch_target():
    assert sorted(labels("br label %")) == ["%else", "%join", "%then"]


def test_a_value_brings_its_type_where_none_is_written():
    assert items("store %ld")[0].text == "ptr addrspace(3) %lds"


def test_a_name_in_a_comment_is_no_global():
    assert labels("%x = load i32, ptr @") == ["@table", "@sink", "@f"]


@pytest.mark.parametrize("typed", ["; add i32 %", 'call void asm "v_mov %', "/* %"])
def test_nothing_in_comments_and_strings(typed):
    assert completions(FUNCTION.replace("TYPED", f"{typed}‸")) is None


@pytest.mark.parametrize("typed", ["%", "%x = add i32 1", "%x = fadd float 1.", "%x = add i32 %n "])
def test_nothing_where_no_name_can_stand(typed):
    assert labels(typed) == []


def test_an_intrinsic_has_its_signature_and_summary():
    first = items("%x = call i32 @readlane")[0]
    assert first.label == "@llvm.amdgcn.readlane"
    assert first.detail.startswith("T @llvm.amdgcn.readlane(T %")
    assert "lane" in first.documentation


def test_an_intrinsic_that_the_gpu_lacks_says_so():
    assert "Not available on gfx900" in items("call void @mfma.f32.32x32x1", mcpu="gfx900")[0].documentation


def test_no_intrinsics_for_another_target():
    text = 'target triple = "x86_64-linux"\n' + FUNCTION.replace("TYPED", "call void @llvm.‸")
    assert completions(text).items == []


def test_a_long_list_is_cut_and_says_so():
    found = completions(FUNCTION.replace("TYPED", "call void @llvm.amdgcn.‸"))
    assert (len(found.items), found.is_incomplete) == (MOST_ITEMS, True)


def test_the_whole_word_is_replaced():
    found = completions(FUNCTION.replace("TYPED", "%x = add i32 %ne‸xt.one, 1"))
    assert (found.span.column, found.span.end_column) == (15, 24)


def test_a_function_that_is_not_closed_yet():
    assert completions("define i32 @f(i32 %n) {\n\n  ret i32 %‸").items[0].label == "%n"


def test_top_level_keywords():
    assert [item.label for item in completions("de‸").items][:2] == ["define", "declare"]


def test_the_grammar_knows_every_word_offered():
    words = f"{vocabulary.VALUE_OPCODES} {vocabulary.VOID_OPCODES} {vocabulary.TOP_LEVEL}".split()
    assert {kind_of_word(word) for word in words} == {Word.KEYWORD}
    assert {kind_of_word(word) for word in vocabulary.TYPES.split()} == {Word.TYPE}


@pytest.mark.parametrize(
    "typed",
    ["%x = add i32 %n", "%x = add i32 %‸n, 1", "ret void", "%x = load i4", "%x = add", "call void @sink(%n"],
)
def test_what_is_written_in_full_comes_first_and_stays(typed):
    first = items(typed)[0]
    assert (first.is_exact, first.text) == (True, None)
    assert first.label == re.search(r"%?\w+(?=(, 1)?$)", typed.replace("‸", ""))[0]


def test_a_value_that_lacks_its_type_is_offered_with_it_too():
    assert labels("call void @sink(%n")[:2] == ["%n", "i32 %n"]


def test_a_part_of_a_name_is_not_exact():
    assert not any(item.is_exact for item in items("%x = add i32 %nea"))


def test_an_exact_match_is_first_however_many_are_nearer():
    body = "".join(f"  %{number} = add i32 {number}, 1\n" for number in range(1, 1500))
    found = completions(f"define i32 @f() {{\n{body}  ret i32 %5‸\n}}")
    assert (found.items[0].label, len(found.items), found.is_incomplete) == ("%5", MOST_ITEMS, True)


def test_a_label_written_in_full_beats_a_longer_one_below():
    text = "define void @f() {\n  br label %loop\nloop:\n  br label %loop‸\nloop.body:\n  ret void\n}"
    assert [item.label for item in completions(text).items] == ["%loop", "%loop.body"]
