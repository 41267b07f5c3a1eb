import json
from pathlib import Path

import pytest


def function(name, operation):
    return f"define i32 @{name}(i32 %x) {{\n  %r = {operation}\n  ret i32 %r\n}}\n"


FIRST_LANE = "call i32 @llvm.amdgcn.readfirstlane(i32 %x)"
ASSEMBLY = 'call i32 asm "v_not_b32 $0, $1", "=v,v"(i32 %x)'
FEW = ("--mcpu", "gfx1100", "--runs", "4")


def write(name, *functions):
    Path(name).write_text("".join(function(*each) for each in functions))
    return name


def test_no_difference_is_never_called_a_proof(wavelens):
    ran = wavelens("compare", write("a.ll", ("src", "mul i32 %x, 2"), ("tgt", "add i32 %x, %x")), *FEW)
    assert ran == (0, "@tgt: looked for a difference on gfx1100, wave32 and wave64: none in 8 runs\n", "")


def test_a_counterexample(wavelens):
    ran = wavelens("compare", write("a.ll", ("src", FIRST_LANE), ("tgt", "add i32 %x, 0")), *FEW)
    assert ran.status == 1
    assert ran.out.splitlines() == [
        "@tgt differs from @src on gfx1100, wave32",
        "  exec mask  0xffffffff (all lanes)",
        "  %x         the lane's number",
        "  the result in lane 1",
        "    before  0",
        "    after   1",
    ]


def test_two_files_are_paired_by_name(wavelens):
    before = write(
        "a.ll", ("same", FIRST_LANE), ("other", FIRST_LANE), ("stuck", FIRST_LANE), ("gone", ASSEMBLY)
    )
    after = write("b.ll", ("stuck", ASSEMBLY), ("other", "add i32 %x, 0"), ("same", FIRST_LANE))
    ran = wavelens("compare", before, after, "--format", "json", *FEW)
    same, other, stuck = json.loads(ran.out)
    assert (ran.status, same["verdict"], same["runs"]) == (1, "no difference found", 8)
    assert other["counterexample"]["inputs"] == {"%x": "the lane's number"}
    assert stuck["obstacle"] == {"reason": "not modelled: inline assembly", "path": "b.ll", "line": 2}
    assert "only a.ll defines them: @gone" in ran.err
    assert wavelens("compare", before, after, "--function", "same", *FEW).status == 0
    assert wavelens("compare", before, after, "--function", "stuck", *FEW)[:2] == (
        2,
        "@stuck could not run: not modelled: inline assembly (b.ll:2)\n",
    )


def test_a_lone_function_in_each_file_needs_no_common_name(wavelens):
    files = write("a.ll", ("old", FIRST_LANE)), write("b.ll", ("new", FIRST_LANE))
    assert wavelens("compare", *files, *FEW).status == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.ll"], "does not define both @src and @tgt"),
        (["a.ll", "a.ll", "--function", "h"], "do not both define @h"),
        (["a.ll", "missing.ll"], "missing.ll"),
        (["-", "-"], "only one of the two"),
    ],
)
def test_bad_use(wavelens, arguments, message):
    write("a.ll", ("f", FIRST_LANE), ("g", FIRST_LANE))
    ran = wavelens("compare", *arguments)
    assert (ran.status, ran.out, message in ran.err) == (2, "", True)
