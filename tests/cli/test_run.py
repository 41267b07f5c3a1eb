import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

RACE = Path(__file__).parents[2] / "examples" / "race.ll"
SCALE = """\
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @scale(ptr addrspace(1) %data, i32 %n, float %by) "target-cpu"="gfx942" {
  %own = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %start = mul i32 %group, 256
  %id = add i32 %start, %own
  %is_inside = icmp ult i32 %id, %n
  br i1 %is_inside, label %work, label %done
work:
  %place = getelementptr float, ptr addrspace(1) %data, i32 %id
  %old = load float, ptr addrspace(1) %place
  %new = fmul float %old, %by
  store float %new, ptr addrspace(1) %place
  br label %done
done:
  ret void
}
"""
LOOP = """\
define amdgpu_kernel void @loop(i32 %step, i32 %limit) {
entry:
  br label %again
again:
  %count = phi i32 [ 0, %entry ], [ %next, %again ]
  %next = add i32 %count, %step
  %goes_on = icmp ult i32 %next, %limit
  br i1 %goes_on, label %again, label %done
done:
  ret void
}
"""
DATA = np.arange(300, dtype=np.float32).reshape(3, 100)
ARGUMENTS = "--arg", "0=a.npy", "--arg", "n=300", "--arg", "%by=0.5"


@pytest.fixture(autouse=True)
def _files(wavelens):
    Path("k.ll").write_text(SCALE)
    Path("loop.ll").write_text(LOOP)
    np.save("a.npy", DATA)


def with_comment(comment, path="k.ll"):
    Path(path).write_text(SCALE.replace("define", f"; wavelens: {comment}\ndefine"))


def test_it_saves_each_array_with_its_type_and_shape(wavelens):
    ran = wavelens("run", "k.ll", "--grid", 2, *ARGUMENTS, "--save", "new/out")
    assert (ran.status, ran.err) == (0, "")
    assert "Ran `@scale`: 2 work-groups of 256 work-items" in ran.out
    assert [path.name for path in Path("new/out").iterdir()] == ["arg0.npy"]
    np.testing.assert_array_equal(np.load("new/out/arg0.npy"), DATA / 2, strict=True)
    np.testing.assert_array_equal(np.load("a.npy"), DATA)


def test_one_work_group_of_a_grid(wavelens):
    assert wavelens("run", "k.ll", "--grid", 2, "--group", 1, *ARGUMENTS, "--save", "out").status == 0
    np.testing.assert_array_equal(np.load("out/arg0.npy"), np.where(DATA < 256, DATA, DATA / 2))


def test_a_struct_takes_its_members_in_turn(wavelens):
    Path(
        "s.ll"
    ).write_text("""define amdgpu_kernel void @k(ptr addrspace(4) byref({ptr, {i8, float}, ptr}) %p) {
  %all = load {ptr, {i8, float}, ptr}, ptr addrspace(4) %p
  %number = extractvalue {ptr, {i8, float}, ptr} %all, 1, 1
  %to = extractvalue {ptr, {i8, float}, ptr} %all, 2
  store float %number, ptr %to
  ret void
}""")
    assert wavelens("run", "s.ll", "--arg", "0=a.npy,1,2.5,a.npy", "--save", "out").status == 0
    assert [np.load(f"out/arg0.{number}.npy")[0, 0] for number in (0, 1)] == [0, 2.5]
    assert "takes 4 values, not 2" in wavelens("run", "s.ll", "--arg", "0=a.npy,1").err


def test_saving_never_changes_an_input(wavelens):
    Path("out").mkdir()
    Path("out/arg0.npy").hardlink_to("a.npy")
    assert wavelens("run", "k.ll", *ARGUMENTS, "--save", "out").status == 0
    np.testing.assert_array_equal(np.load("a.npy"), DATA)
    again = wavelens("run", "k.ll", "--arg", "0=out/arg0.npy", "--save", "out")
    assert again.status == 2
    assert "is an input" in again.err


def test_show_gives_each_wave_and_lane(wavelens, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    out = wavelens("run", "k.ll", "--group", 1, *ARGUMENTS, "--show", 11, "--show", 5).out
    assert "k.ll:11: %old = load float, ptr addrspace(1) %place\nwave 0, 44 active lanes\n" in out
    assert "lane 40:  296.0  297.0  298.0  299.0      -      -      -      -\n" in out
    assert "lane 40:  %data+1184  %data+1188" in out
    assert "wave 3, 64 active lanes\n  %start: 256 in all lanes\n" in out


def test_show_gives_each_pass(wavelens):
    out = wavelens("run", "loop.ll", "--arg", "0=5", "--arg", "1=12", "--workgroup-size", 64, "--show", 6).out
    assert "wave 0, pass 3 of 3, 64 active lanes\n  %next: 15 in all lanes\n" in out
    assert "No lane of work-group 0 ran" in wavelens("run", "k.ll", "--arg", "n=0", "--show", 11).out


def test_findings_are_those_of_check(wavelens):
    ran = wavelens("run", RACE, "--format", "json", "--show", 12)
    [found], [checked] = json.loads(ran.out), json.loads(wavelens("check", RACE, "--format", "json").out)
    assert (ran.status, found["rule"], found["line"]) == (1, "lds-race", checked["line"])
    assert found.keys() == checked.keys()


def test_an_overrun_of_an_array_that_was_given(wavelens):
    with_comment("arg.data=a.npy arg.n=301 arg.by=1 grid=2 run-shape=256")
    ran = wavelens("run", "k.ll")
    assert ran.status == 1
    assert "warning[out-of-bounds]" in ran.out


def test_what_was_guessed_is_said(wavelens):
    ran = wavelens("run", "k.ll", "--arg", "by=2")
    assert ran.status == 0
    assert "Guessed `%data`, `%n` = 256.\nGuessed the work-group's shape: 256.\n" in ran.out


def test_undefined_results_are_said(wavelens):
    Path("u.ll").write_text("""define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %shifted = shl i32 1, %n
  store i32 %shifted, ptr addrspace(1) %out
  %quotient = udiv i32 1, 0
  ret void
}""")
    out = wavelens("run", "u.ll", "--arg", "0=buffer:4", "--arg", "n=32").out
    assert "Line 3 stores an undefined value, from an operand that" in out
    assert "Undefined behaviour on line 4: a division by zero" in out


def test_a_launch_that_never_ends(wavelens):
    ran = wavelens("run", "loop.ll", "--arg", "step=0", "--arg", "limit=1")
    assert ran.status == 2
    assert "it can never end.\n  Waves 0-3: repeating a loop in which nothing changes on line 5." in ran.err


def test_the_step_limit_is_a_failure_only_without_guesses(wavelens):
    guessed = wavelens("run", "loop.ll", "--arg", "step=1", "--max-steps", 100)
    given = wavelens("run", "loop.ll", "--arg", "step=1", "--arg", "limit=256", "--max-steps", 100)
    assert (guessed.status, given.status) == (0, 2)
    assert "still running after 100 steps" in guessed.out
    assert "still running after 100 steps" in given.err


def test_what_is_not_modelled_stops_with_its_line_and_saves_nothing(wavelens):
    Path("k.ll").write_text(SCALE.replace("fmul float %old, %by", "call float @f()") + "declare float @f()\n")
    ran = wavelens("run", "k.ll", *ARGUMENTS, "--save", "out")
    assert ran.status == 2
    assert "stopped on line 12: not modelled: `@f`" in ran.err
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--arg 3=1", "has no argument 3: it takes 3, counted from 0"),
        ("--arg size=1", "has no argument `size`: it has %data, %n, %by"),
        ("--arg n", "expected WHICH=VALUE"),
        ("--arg n=1 --arg n=2", "given twice"),
        ("--arg n=1.5", "takes a whole number"),
        ("--arg n=4294967296", "cannot hold 4294967296"),
        (f"--arg by={'9' * 320}", "cannot hold"),
        ("--arg n=a.npy", "takes a number"),
        ("--arg n=1,2", "takes 1 value, not 2"),
        ("--arg n=many", "expected a number, null, a .npy file or buffer:BYTES"),
        ("--arg data=7", "takes an array"),
        ("--arg data=buffer:lots", "such as buffer:4096"),
        ("--arg data=missing.npy", "missing.npy: no such file"),
        ("--arg data=objects.npy", "pickled"),
        ("--arg data=pickle.npy", "pickles are refused"),
        ("--arg data=cut.npy", "not a whole array"),
        ("--grid 0", "at least one work-group"),
        ("--grid 2x2", "--grid: expected X[,Y[,Z]]"),
        ("--grid 2 --group 2", "lies outside the grid"),
        ("--function other", "defines no function @other"),
        ("--show 9", "line 9 of k.ll has no instruction"),
        ("--show 999", "has no instruction"),
        ("--save out", "nothing to save"),
        ("--arg 0=a.npy --save k.ll", "not a folder"),
    ],
)
def test_clear_errors(wavelens, flags, message):
    np.save("objects.npy", np.array([{}]))
    Path("pickle.npy").write_bytes(pickle.dumps(DATA))
    Path("cut.npy").write_bytes(Path("a.npy").read_bytes()[:-4])
    ran = wavelens("run", "k.ll", *flags.split())
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SCALE + LOOP, "there are 2 kernels; choose one with --function: @scale, @loop"),
        ("", "no function is defined"),
        (SCALE.replace("%old, %by", "%old, %typo"), "not valid IR. Line 12: "),
        (SCALE.replace("%old, %by", "%old %by"), "not valid IR. Line 12: "),
        (SCALE.replace("amdgcn-amd-amdhsa", "x86_64-linux-gnu"), "not for an AMD GPU"),
        (SCALE.replace("workitem.id.x()", "workitem.id.x(i32 1)"), "on line 3"),
    ],
)
def test_files_that_cannot_run(wavelens, text, message):
    Path("k.ll").write_text(text)
    ran = wavelens("run", "k.ll")
    assert ran.status == 2
    assert message in ran.err


def test_a_comment_keeps_the_launch_and_flags_override_it(wavelens):
    Path("sub").mkdir()
    with_comment("arg.data=../a.npy arg.1=300 arg.by=2 grid=2 run-shape=128 -- a remark", "sub/k.ll")
    ran = wavelens("run", "sub/k.ll", "--arg", "by=3", "--save", "out")
    assert "2 work-groups of 128 work-items" in ran.out
    assert "Guessed" not in ran.out
    assert np.load("out/arg0.npy")[0, 1] == 3
    assert wavelens("check", "sub/k.ll").status == 0


def test_a_comments_array_must_lie_in_the_workspace(wavelens, monkeypatch):
    Path("workspace").mkdir()
    monkeypatch.chdir("workspace")
    Path("link.npy").symlink_to("../a.npy")
    for name in ("../a.npy", "link.npy", Path("../a.npy").resolve()):
        with_comment(f"arg.0={name}")
        ran = wavelens("run", "k.ll")
        assert ran.status == 2
        assert "must lie in the workspace" in ran.err


def test_check_reports_a_bad_entry(wavelens):
    with_comment("arg.n=many grid=0 group=1")
    found = json.loads(wavelens("check", "k.ll", "--format", "json").out)
    assert [(each["rule"], each["message"].split(":")[0]) for each in found] == [
        ("invalid-comment", "`arg.n`"),
        ("invalid-comment", "`grid`"),
    ]


def test_a_command_that_runs_nothing_does_not_import_numpy():
    with_comment("arg.0=a.npy grid=2")
    script = """import sys
from wavelens.cli.main import main
import wavelens.lsp.main
for command in ("check --no-cache k.ll", "uniformity k.ll", "memory loop.ll"):
    main(command.split())
assert "numpy" not in sys.modules
main(["run", "k.ll"])
assert "numpy" in sys.modules"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
