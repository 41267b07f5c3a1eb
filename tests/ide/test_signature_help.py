import pytest

from tests.support.cursor import at_cursor
from wavelens.ide.completion.signatures import signature_help

DECLARATIONS = """\
declare float @mix({ i32, i32 } %pair, ptr noundef, ptr noundef)
declare i32 @printf(ptr, ...)
@variable = global i32 0
"""


def forms(typed, **settings):
    return signature_help(
        *at_cursor(f"{DECLARATIONS}define void @f() {{\n  {typed}\n  ret void\n}}\n", **settings)
    )


def shown(typed):
    form = forms(typed)[0]
    start, end, _ = form.parameters[form.active_parameter]
    return f"{form.label[:start]}«{form.label[start:end]}»{form.label[end:]}"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("call float @mix(‸", "float @mix(«{ i32, i32 } %pair», ptr noundef, ptr noundef)"),
        (
            "call float @mix({ i32, i32 } { i32 1, ‸",
            "float @mix(«{ i32, i32 } %pair», ptr noundef, ptr noundef)",
        ),
        (
            '%r = tail call float @"mix"({ i32, i32 } poison, ptr null,‸ ptr null)',
            "float @mix({ i32, i32 } %pair, ptr noundef, «ptr noundef»)",
        ),
        ("call i32 (ptr, ...) @printf(ptr null, i32 1, ‸", "i32 @printf(ptr, «...»)"),
        ("call i32 (ptr, ...) @printf(ptr null, ; a, comment\n    ‸", "i32 @printf(ptr, «...»)"),
        ("call i32 @llvm.amdgcn.readlane.i32(i32 %x, ‸", "T @llvm.amdgcn.readlane(T %value, «i32 %lane»)"),
    ],
)
def test_the_active_parameter(typed, expected):
    assert shown(typed) == expected


def test_a_scalar_operand_says_what_divergence_costs():
    assert "uniform" in forms("call i32 @llvm.amdgcn.readlane(‸")[0].parameters[1].documentation


def test_the_form_that_is_long_enough_comes_first():
    call = "call void @llvm.amdgcn.tensor.load.to.lds(" + "i32 0, " * 5 + "‸"
    assert [len(form.parameters) for form in forms(call)] == [6, 5]
    assert [len(form.parameters) for form in forms(call, llvm_version=22)] == [5]


@pytest.mark.parametrize(
    "typed",
    [
        "call float @mix()‸",
        "call float @mix‸(",
        "call void @unknown(‸",
        "call void @variable(‸",
        "call void %p(‸",
    ],
)
def test_no_help(typed):
    assert forms(typed) == []
