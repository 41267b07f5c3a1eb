"""Colours, completion, navigation and rename in FileCheck's directives."""

import pytest

from tests.support.cursor import at_cursor, bracketed, with_cursor
from tests.support.engine import analyzer_of
from tests.support.filecheck import passes
from tests.support.tokens import token_rows
from wavelens.engine.steps import finish
from wavelens.ide.completion import complete
from wavelens.ide.navigation import definition_at, highlights_at, references_at
from wavelens.ide.rename import RenameError, prepare_rename, rename
from wavelens.syntax.colouring import DECLARATION, Colour

TEST = """\
; RUN: opt -S < %s | FileCheck %s --check-prefixes=ALL,ONE -DTYPE=i32
; RUN: opt -S < %s | FileCheck %s --check-prefixes=ALL,TWO -DTYPE=i32

; ALL-LABEL: @first(
; ONE: [[SUM:%.*]] = add [[TYPE]] %x, [[#STEP:]]
; ONE: [[OTHER:%.*]] = mul
; TWO: [[SUM:%.*]] = add
; ALL: ret i32 [[SUM]]
define i32 @first(i32 %x) {
  %sum = add i32 %x, 1
  %product = mul i32 %x, 2
  ret i32 %sum
}

define i32 @second(i32 %x) {
; ALL-LABEL: define i32 @second(i32 %x)
; ALL-NEXT: [[SUM:%.*]] = call i32 @first(i32 %x)
; ALL-NEXT: ret i32 [[SUM]]
  %sum = call i32 @first(i32 %x)
  ret i32 %sum
}
"""
ASSEMBLY = """\
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 < %s | FileCheck %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -stop-after=finalize-isel < %s | FileCheck %s --check-prefix=MIR

; CHECK-LABEL: {{^}}v_add_f32_e32: ; @v_add_f32_e32
; CHECK: v_add_f32_e32 v0, 1.0, v0
; CHECK: .set v_add_f32_e32.num_vgpr, 1
; MIR-LABEL: name: v_add_f32_e32
define hidden float @v_add_f32_e32(float %x) noinline {
  %y = fadd float %x, 1.0
  ret float %y
}

; CHECK-LABEL: kernel:
; CHECK: v_add_f32_e32@rel32@lo
; CHECK: .amdhsa_kernel kernel
; CHECK: .name: kernel
; CHECK: .symbol: kernel.kd
define amdgpu_kernel void @kernel() {
  %y = call float @v_add_f32_e32(float 1.0)
  ret void
}
"""


def renamed(text, needle, name):
    analyzer, *cursor = at_cursor(with_cursor(text, needle))
    return analyzer.document.buffer.edited(finish(rename(analyzer, *cursor, name)))


def offered(line):
    analyzer, *cursor = at_cursor(TEST.replace("; ALL: ret i32 [[SUM]]", line))
    found = finish(complete(analyzer, *cursor))
    return found and (analyzer.document.buffer.slice(found.span), [item.label for item in found.items])


def test_colours():
    line = "; ALL-NEXT: [[V:v[0-9]]] = {{.*}} [[#N+1]] x"
    [(_, tokens)] = token_rows(analyzer_of(line))
    assert [
        (line[start : start + length], *look) for start, length, *look in tokens if look[0] != Colour.COMMENT
    ] == [
        ("ALL-NEXT:", Colour.MACRO, 0),
        ("[[", Colour.STRING, 0),
        ("V", Colour.VARIABLE, DECLARATION),
        (":v[0-9]]]", Colour.STRING, 0),
        ("{{.*}}", Colour.STRING, 0),
        ("[[#", Colour.STRING, 0),
        ("N", Colour.VARIABLE, 0),
        ("+1]]", Colour.STRING, 0),
    ]


@pytest.mark.parametrize("line", ["; ALL{LITERAL}: [[X]]", "; see [[X]]", "; ALL: [[X", "; ALL: {{"])
def test_what_is_no_block_has_no_colour(line):
    [(_, tokens)] = token_rows(analyzer_of(line))
    assert {token[2] for token in tokens} <= {Colour.COMMENT, Colour.MACRO}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("; ALL-N‸", ("ALL-N", ["ALL-NEXT:", "ALL-NOT:"])),
        ("; ONE-L‸ABLE: x", ("ONE-LABLE:", ["ONE-LABEL:"])),
        ("; ALL: ret i32 [[‸", ("", ["SUM", "TYPE"])),
        ("; ONE: ret i32 [[‸]]", ("", ["OTHER", "SUM", "TYPE"])),
        ("; ONE: ret i32 [[OT‸]]", ("OT", ["OTHER"])),
        ("; ONE: [[#2+S‸", ("S", ["STEP"])),
        ("; ALL-LABEL: define i32 @‸", ("", ["first", "second"])),
        ("; ALL-LABEL: {{^}}sec‸:", ("sec", ["second"])),
        ("; Another‸", None),
        ("; ALL: ret‸", None),
        ("; ALL: [[NEW:a‸", None),
    ],
)
def test_completion(line, expected):
    assert offered(line) == expected


def test_a_variable_is_linked_through_every_run_but_not_to_its_namesake():
    analyzer, *cursor = at_cursor(with_cursor(TEST, "; ONE: [[S‸UM"))
    found = finish(references_at(analyzer, *cursor))
    assert [(each.span.line, each.is_definition) for each in found] == [(4, True), (6, True), (7, False)]
    assert finish(highlights_at(analyzer, *cursor)) == found


@pytest.mark.parametrize(
    ("needle", "expected"),
    [
        ("; ALL: ret i32 [[SU‸M", "; TWO: [[«SUM»:%.*]] = add"),
        ("NEXT: ret i32 [[‸SUM", "; ALL-NEXT: [[«SUM»:%.*]] = call i32 @first(i32 %x)"),
        ("LABEL: @fi‸rst", "define i32 «@first»(i32 %x) {"),
    ],
)
def test_definition(needle, expected):
    analyzer, *cursor = at_cursor(with_cursor(TEST, needle))
    assert bracketed(analyzer, [definition_at(analyzer, *cursor)]) == [expected]


def test_renaming_a_variable(tmp_path):
    analyzer, *cursor = at_cursor(with_cursor(TEST, "; TWO: [[S‸UM"))
    assert prepare_rename(analyzer, *cursor).text == "SUM"
    after = renamed(TEST, "; TWO: [[S‸UM", "TOTAL")
    assert after == TEST.replace("[[SUM", "[[TOTAL", 3)
    assert passes(after, tmp_path)


@pytest.mark.parametrize(
    ("needle", "name", "reason"),
    [
        ("[[S‸UM", "OTHER", "line 8 would mean another"),
        ("[[O‸THER", "SUM", "line 8 would mean another"),
        ("[[O‸THER", "STEP", "another kind of variable"),
        ("[[O‸THER", "2nd", "cannot start with a digit"),
        ("[[T‸YPE", "KIND", "No directive above defines TYPE"),
    ],
)
def test_a_rename_that_would_break_the_test_is_refused(needle, name, reason):
    with pytest.raises(RenameError, match=reason):
        renamed(TEST, needle, name)


@pytest.mark.parametrize(
    ("text", "needle", "changed"),
    [
        (TEST, "define i32 @fi‸rst", 4),
        (TEST, "@first(i32 %‸x) {", 4),
        (TEST, "@second(i32 %‸x) {", 4),
        (ASSEMBLY, "float @v_a‸dd", 7),
        (ASSEMBLY, "void @ker‸nel", 5),
    ],
    ids=["function", "argument-below-its-checks", "argument", "named-like-an-instruction", "kernel"],
)
def test_the_test_still_passes_after_a_name_of_the_ir_changes(text, needle, changed, tmp_path):
    after = renamed(text, needle, "fresh")
    assert after.count("fresh") == changed
    assert passes(after, tmp_path)


def test_the_case_of_a_renamed_function(cases):
    text = cases["lit/rename-breaks-check-label"].text
    assert "; CHECK-LABEL: define i32 @new(" in renamed(text, "define i32 @o‸ld(i32 %x)", "new")


def test_each_part_of_a_split_file_keeps_its_own_labels():
    part = ";--- {}.ll\n; CHECK-LABEL: @f(\ndefine void @f() {{\n  ret void\n}}\n"
    head = "; RUN: opt -S < %t/a.ll | FileCheck %s\n"
    after = renamed(head + part.format("a") + part.format("b"), "void @‸f", "g")
    assert after == head + part.format("a").replace("@f", "@g") + part.format("b")
