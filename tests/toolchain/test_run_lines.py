"""Running a test's RUN lines and regenerating its checks. No line can reach beyond the test's own text."""

from pathlib import Path

import pytest

from tests.support.programs import fake_llc, runs_of
from wavelens.engine.steps import finish
from wavelens.syntax.run_lines import read_run_lines
from wavelens.text.buffer import split_lines
from wavelens.toolchain.errors import ToolchainError
from wavelens.toolchain.lit.regenerating import regenerated
from wavelens.toolchain.lit.running import run_test
from wavelens.toolchain.llc_options import LlcOptions

BODY = """\
define i32 @same(i32 %x) {
; CHECK-LABEL: @same(
; CHECK-NEXT: ret i32 %x
  %y = add i32 %x, 0
  ret i32 %y
}
"""
FOLD = "opt -S -passes=instsimplify %s | FileCheck %s"


def run(command, options, body=BODY):
    text = f"; RUN: {command}\n{body}"
    [run_line] = read_run_lines(split_lines(text))
    return finish(run_test(text, run_line, options))


@pytest.fixture
def stand_ins(tmp_path, monkeypatch):
    """Programs that only note how they were started, and where."""
    monkeypatch.chdir(tmp_path)
    note = 'echo "$PWD" $(ls) >> "$0.folder"'
    return {tool: fake_llc(f"bin/{tool}", note) for tool in ("llc", "opt", "FileCheck")}


@pytest.mark.parametrize(
    "command",
    [
        FOLD,
        "opt -passes=instsimplify < %s | opt -S | FileCheck --check-prefixes=CHECK %s",
        "opt -S -p instsimplify -o - %s | FileCheck %s -implicit-check-not=add",
        "not llc -mtriple=amdgcn -mcpu=gfx900 -passes=verify -o /dev/null %s 2>&1 | not FileCheck %s",
    ],
)
def test_a_passing_line_passes(llc, command):
    assert run(command, llc) == []


def test_a_mismatch_is_on_its_check_line_with_the_text_that_came_instead(llc):
    [mismatch] = run("opt -S -passes=verify %s | FileCheck %s", llc)
    assert (mismatch.line, "`ret i32 %y`" in mismatch.message) == (3, True)


def test_llcs_output_is_checked(llc):
    body = BODY.replace("@same(\n", "same:\n").replace("-NEXT: ret i32 %x", ": s_endpgm")
    [mismatch] = run("llc -mtriple=amdgcn -mcpu=gfx942 < %s | FileCheck %s", llc, body)
    assert mismatch.line == 3
    assert (
        run("llc -mtriple=amdgcn -mcpu=gfx942 < %s | FileCheck %s", llc, body.replace("endpgm", "setpc"))
        == []
    )


def test_a_program_that_fails_or_fails_to_fail_is_named(llc):
    [failed] = run(FOLD, llc, BODY.replace("%x, 0", "%z, 0"))
    assert (failed.line, failed.message.startswith("opt failed"), "%z" in failed.message) == (
        None,
        True,
        True,
    )
    [passed] = run("not opt -S %s", llc)
    assert "expected to fail" in passed.message


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        # Other programs.
        ("touch made", "it starts `touch`"),
        ("./opt -S %s", "it starts `./opt`"),
        ("%S/opt -S %s", "it starts"),
        ("opt -S %s | tee made", "it starts `tee`"),
        ("not not touch made", "it starts `not`"),
        ("env LD_PRELOAD=x.so opt %s", "it starts `env`"),
        ("LD_PRELOAD=x.so opt %s", "it starts"),
        ("opt -S %s; touch made", "`;` needs a shell"),
        ("opt -S %s && opt -S %s", "`&&` needs a shell"),
        ("opt -S %s & opt -S %s", "`&` needs a shell"),
        ("opt -S $(touch made) %s", "another file"),
        ("opt -S `touch made` %s", "another file"),
        ("opt -print-changed=diff -print-changed-diff-path=touch %s", "not known"),
        ("opt -exec-on-ir-change=touch %s", "not known"),
        ("opt -passes=view-cfg %s", "not known"),
        ("llc -view-isel-dags %s", "not known"),
        # Plugins.
        ("opt -load=./x.so %s", "not known"),
        ("opt --load ./x.so %s", "another file"),
        ("opt -load-pass-plugin=./x.so %s", "not known"),
        ("llc -load-pass-plugin=./x.so %s", "not known"),
        # Reading.
        ("opt -S secret.ll", "another file"),
        ("opt -S < secret.ll", "another file"),
        ("opt -S @flags %s", "another file"),
        ("opt -S %s | FileCheck secret.ll", "another file"),
        ("FileCheck %s --input-file=secret.ll", "not known"),
        ("opt -passes=sample-profile -sample-profile-file=secret.ll %s", "not known"),
        ("opt -passes='function(instcombine),pgo-instr-use' %s", "not known"),
        ("opt -S %s.other", "another file"),
        # Writing.
        ("opt -S %s -o made", "writes a file"),
        ("opt -S %s -o %s", "writes a file"),
        ("opt -S %s --o=made", "writes a file"),
        ("opt -S %s > made", "another file"),
        ("opt -S %s >> %s", "another file"),
        ("opt -S %s 2> made", "another file"),
        ("opt -S %s &> made", "another file"),
        ("opt -passes=dot-cfg %s", "not known"),
        ("opt -pass-remarks-output=made %s", "not known"),
        ("opt -ir-dump-directory=made -print-after-all %s", "not known"),
        ("llc -split-dwarf-output=made %s", "not known"),
        ("llc -amdgpu-module-splitting-print-module-dotcfg=made %s", "not known"),
        ("llc -amdgpu-some-later-flag=made %s", "not known"),
        ("opt -S %s | FileCheck %s -DFILE=%t", "substitution"),
    ],
)
def test_anything_else_is_refused_before_any_program_starts(stand_ins, command, reason):
    with pytest.raises(ToolchainError) as refusal:
        run(command, LlcOptions(str(stand_ins["llc"])))
    assert reason in str(refusal.value)
    assert [runs_of(each) for each in stand_ins.values()] == [[], [], []]
    assert [each.name for each in Path().iterdir()] == ["bin"]


def test_assembly_that_includes_a_file_is_refused(stand_ins):
    with pytest.raises(ToolchainError, match="include another file"):
        run("llc < %s", LlcOptions(str(stand_ins["llc"])), 'module asm ".include \\22secret\\22"\n')
    assert not runs_of(stand_ins["llc"])


def test_a_value_stays_part_of_its_flag_and_the_folder_holds_only_the_test(stand_ins):
    options = LlcOptions(str(stand_ins["llc"]))
    assert run("opt -mcpu @flags -mattr '-load=x.so' %s | FileCheck -check-prefix @more %s", options) == []
    assert runs_of(stand_ins["opt"]) == ["-mcpu=@flags -mattr=-load=x.so -S -o -"]
    assert runs_of(stand_ins["FileCheck"]) == ["-check-prefix=@more test.ll"]
    folder, *names = Path("bin/opt.folder").read_text().split()
    assert (names, Path(folder).exists()) == (["test.ll"], False)


def test_a_program_that_hangs_is_stopped(tmp_path):
    with pytest.raises(ToolchainError, match="stopped after"):
        run("llc < %s", LlcOptions(str(fake_llc(tmp_path / "llc")), timeout_seconds=1))


@pytest.fixture
def scripts(tmp_path):
    """Stand-ins for LLVM's scripts, which append their own name and first flag to the test."""
    folder = tmp_path / "utils"
    folder.mkdir()
    for name in ("update_test_checks.py", "update_llc_test_checks.py"):
        (folder / name).write_text(
            f"import sys\nopen(sys.argv[-1], 'a').write('; {name} ' + sys.argv[1])\n"
            "open(__file__ + '.ran', 'w')\n"
        )
    return folder


def regenerate(header, scripts, stand_ins):
    lines = split_lines(f"{header}\n{BODY}")
    return finish(regenerated(lines, scripts and str(scripts), LlcOptions(str(stand_ins["llc"]))))


@pytest.mark.parametrize(
    ("header", "ending"),
    [
        (f"; RUN: {FOLD}", "; update_test_checks.py --opt-binary"),
        ("; RUN: llc -mtriple=amdgcn < %s | FileCheck %s", "; update_llc_test_checks.py --llc-binary"),
    ],
)
def test_the_script_follows_from_the_run_lines(scripts, stand_ins, header, ending):
    assert regenerate(header, scripts, stand_ins) == f"{header}\n{BODY}{ending}"


@pytest.mark.parametrize(
    "header",
    [
        "; RUN: opt -S %s | sed s/a/b/ | FileCheck %s",
        "; RUN: opt -S -mcpu='$(touch made)' %s | FileCheck %s",
        "; RUN: opt -S -mcpu=`made` %s | FileCheck %s",
        f"; RUN: {FOLD}\n! RUN: touch made",
        f"; RUN: {FOLD}\n; UTC_ARGS: --opt-binary=./mine",
        f"; RUN: {FOLD}\n; UTC_ARGS: --tool touch",
        f"; NOTE: Assertions have been autogenerated by utils/update_mine.py\n; RUN: {FOLD}",
    ],
)
def test_the_scripts_never_see_what_they_would_give_to_a_shell(scripts, stand_ins, header):
    with pytest.raises(ToolchainError):
        regenerate(header, scripts, stand_ins)
    assert not list(scripts.glob("*.ran"))


@pytest.mark.parametrize("folder", [None, "utils"])
def test_only_the_users_own_full_path_names_the_scripts(scripts, stand_ins, folder):
    with pytest.raises(ToolchainError, match="updateScripts"):
        regenerate(f"; RUN: {FOLD}", folder, stand_ins)
