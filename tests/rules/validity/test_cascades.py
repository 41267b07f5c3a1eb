"""One mistake gives one error, and separate mistakes are all reported."""

import pytest

from tests.support.engine import analyzer_of, findings
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import Severity
from wavelens.text.span import Edit, Span

ERRORS = [name for name, rule in all_rules().items() if rule.severity is Severity.ERROR]

NAMED = """\
define i32 @count(i32 %limit, ptr %p) {
entry:
  %start = load i32, ptr %p
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %j = phi i32 [ %start, %entry ], [ %i, %loop ]
  %next = add i32 %i, %start
  %more = icmp ult i32 %next, %limit
  br i1 %more, label %loop, label %done
done:
  %last = phi i32 [ %j, %loop ]
  ret i32 %last
}
"""
NUMBERED = """\
define i32 @numbered(i32, i1) {
  call i32 @numbered(i32 %0, i1 %1)
  br i1 %1, label %4, label %8
  %5 = add i32 %3, 1
  %6 = add i32 %5, 1
  %7 = add i32 %6, %5
  br label %8
8:
  %9 = phi i32 [ %3, %2 ], [ %7, %4 ]
  ret i32 %9
}
"""


def errors(text):
    return [result.rule.name for result in findings(text, ERRORS)]


@pytest.mark.parametrize(
    ("text", "right", "wrong", "rule"),
    [
        (NAMED, "%start = load", "%start load", "syntax-error"),
        (NAMED, "%start = load", "= load", "syntax-error"),
        (NAMED, "%start = load", "%strat = load", "undefined-local"),
        (NAMED, "load i32", "load i64", "type-mismatch"),
        (NAMED, "add i32", "add i64", "type-mismatch"),
        (NAMED, "add i32", "add float", "type-mismatch"),
        (NAMED, "%i = phi i32", "%i = phi i64", "type-mismatch"),
        (NAMED, "%i = phi i32", "%i = phi i32 i32", "syntax-error"),
        (NAMED, "i32 %limit,", "i32 limit", "syntax-error"),
        (NAMED, "ptr %p) {", "ptr %p)", "syntax-error"),
        (NAMED, "  br label %loop\n", "", "missing-terminator"),
        (NAMED, "br label %loop", "br %loop", "syntax-error"),
        (NAMED, "br label %loop", "br label %lop", "undefined-local"),
        (NAMED, "%loop, label %done", "%loop label %done", "syntax-error"),
        (NAMED, "label %loop, label", "label %entry, label", "branch-to-entry"),
        (NAMED, "\nloop:", "\nloop", "syntax-error"),
        (NAMED, "\nloop:", "\nlop:", "undefined-local"),
        (NAMED, "\nloop:", "\nloop:\nloop:", "redefined-local"),
        (NAMED, "%next, %limit", "%more, %limit", "type-mismatch"),
        (NAMED, "  ret i32 %last\n}\n", "", "syntax-error"),
        (NAMED, "done:\n  %last = phi i32 [ %j, %loop ]\n  ret i32 %last\n}\n", "", "syntax-error"),
        (NAMED, "done:", "}\ndone:", "syntax-error"),
        (NUMBERED, "(i32 %0,", "(i32 %0", "syntax-error"),
        (NUMBERED, "(i32, i1)", "(i32 i1)", "syntax-error"),
        (NUMBERED, "br i1 %1,", "br i1 %1", "syntax-error"),
        (NUMBERED, "%5 = ", "%50 = ", "misnumbered-value"),
        (NUMBERED, "%6 = ", "%5 = ", "misnumbered-value"),
    ],
    ids=lambda value: "" if value in (NAMED, NUMBERED) else value,
)
def test_one_mistake_gives_one_error(text, right, wrong, rule):
    assert errors(text) == []
    assert errors(text.replace(right, wrong, 1)) == [rule]


def test_separate_mistakes_are_all_reported():
    text = """\
define i32 @everything(i32 %x, i1 %c) {
entry:
  %a = add i32 %x, %nope
  %a = add i32 %x, 1
  %b = add i64 %x, 1
  %broken = add i32 %x %x
  br i1 %c, label %then, label %join
then:
  %t = call i32 @missing()
  br label %join
join:
  %p = phi i32 [ 1, %then ]
  %u = add i32 %t, 1
last:
  ret i32 %x
}
"""
    assert errors(text) == [
        "undefined-local",
        "redefined-local",
        "type-mismatch",
        "syntax-error",
        "undefined-symbol",
        "phi-mismatch",
        "missing-terminator",
        "undominated-use",
    ]


def test_other_uses_are_notes():
    (result,) = findings(NAMED.replace("%start = ", "%first = "), ERRORS)
    assert [result.span.line, *(note.span.line for note in result.notes)] == [5, 6, 7]


def test_errors_follow_edits_elsewhere_in_the_module():
    user = "define void @f(%T %x) {\n  store i32 %x, ptr addrspace(3) @g\n  ret void\n}\n"
    analyzer = analyzer_of(f"\n\n{user}", ERRORS)
    for line, text, expected in [
        (0, "", ["undefined-symbol", "undefined-symbol"]),
        (0, "%T = type i64", ["type-mismatch", "undefined-symbol"]),
        (0, "%T = type i32", ["undefined-symbol"]),
        (1, "@g = global i32 0", ["type-mismatch"]),
        (1, "@g = addrspace(3) global i32 poison", []),
        (0, "@f = global i32 0", ["redefined-symbol", "undefined-symbol"]),
        (0, "%T = type i32", []),
    ]:
        analyzer.apply(Edit(Span(line, 0, line + 1, 0), f"{text}\n"))
        assert [result.rule.name for result in analyzer.results()] == expected


def test_a_long_function_is_judged_afresh_in_each_module():
    body = "  store i32 1, ptr addrspace(3) @g\n" + "  fence acquire\n" * 2000
    analyzer = analyzer_of(
        f"@g = addrspace(3) global i32 0\ndefine void @f() {{\n{body}  ret void\n}}\n", ERRORS
    )
    assert not analyzer.results()
    analyzer.apply(Edit(Span(0, 15, 0, 16), "1"))
    assert [result.rule.name for result in analyzer.results()] == ["type-mismatch"]


def test_types_that_name_themselves_end():
    function = "define i32 @f(%T %x, %U %y) {\n  %z = add i32 %x, %y\n  ret i32 %z\n}\n"
    assert errors(f"%T = type [2 x %T]\n%U = type %U\n{function}") == []


def test_another_target_is_checked_too():
    assert errors('target triple = "x86_64-linux"\ndefine i32 @f() {\n  ret i32 %x\n}\n') == [
        "undefined-local"
    ]
