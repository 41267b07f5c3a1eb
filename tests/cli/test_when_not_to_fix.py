"""`--fix` leaves lit tests alone, and any file whose target is in doubt."""

import json
from pathlib import Path

import pytest

from tests.support.engine import fixed
from tests.support.samples import TENSOR_COPY

LANE_NUMBER = """\
define amdgpu_kernel void @lane(ptr addrspace(1) %out) #0 {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  store i32 %lane, ptr addrspace(1) %out
  ret void
}
"""
EXCERPT = LANE_NUMBER.replace("ret void", "ret void, !dbg !7")
GROUP = "attributes #0 = { nounwind }\n"
WAVE_64 = {"target": {"backend": "hip", "arch": "gfx1100", "warp_size": 64}, "num_warps": 1, "shared": 0}


@pytest.mark.parametrize("mode", ["--fix", "--diff"])
@pytest.mark.parametrize(
    "run_line",
    [
        "; RUN: opt -S %s | FileCheck %s",
        "; RUN: opt -S %s \\\n; RUN:   | %FileCheck %s",
        "; RUN: opt -S %s -o %t\n; RUN: /usr/bin/FileCheck-22 %s <%t",
    ],
)
def test_a_lit_test_is_left_alone_unless_asked_for(wavelens, mode, run_line):
    text = f"{run_line}\n; CHECK: tensor.load.to.lds(\n{TENSOR_COPY}"
    Path("a.ll").write_text(text)
    ran = wavelens("check", mode)
    assert (ran.status, Path("a.ll").read_text()) == (0, text)
    assert "+++" not in ran.out
    assert "can be fixed" not in ran.out
    assert "a.ll: not fixed, because it is a lit test" in ran.err
    assert wavelens("check", "--fix", "--fix-tests").err == ""
    assert Path("a.ll").read_text() == fixed(text) != text


def test_the_setting_fixes_tests_too(wavelens, cases):
    text = cases["lit/fix-erases-test-subject"].text
    Path("a.ll").write_text(text)
    assert wavelens("check", "--diff").out == ""
    Path("wavelens.toml").write_text("fix-tests = true\n")
    assert "+  call void @llvm.amdgcn.tensor.load.to.lds.d2(" in wavelens("check", "--diff").out


def test_a_run_line_without_filecheck_makes_no_such_test(wavelens):
    Path("a.ll").write_text(f"; RUN: llc < %s\n; FileCheck is not used.\n{TENSOR_COPY}")
    assert "+++" in wavelens("check", "--diff").out


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"k.json": json.dumps(WAVE_64)[:50]}, "settings could not all be read"),
        ({"k.json": ""}, "settings could not all be read"),
        ({"wavelens.toml": "wave_size = 64"}, "no such setting"),
        ({"k.llir": f"; wavelens: wave-size=46\n{LANE_NUMBER}{GROUP}"}, "comment on line 1"),
        ({"k.llir": f"; wavelens: wavesize=64\n{LANE_NUMBER}{GROUP}"}, "comment on line 1"),
        ({"k.llir": f"{LANE_NUMBER}{GROUP[:-1]} ; wavelens: wave-size=64\n"}, "comment on line 7"),
        ({"k.llir": f'{LANE_NUMBER}attributes #0 = {{ "target-features"="+wavefr'}, "does not parse"),
        ({"k.llir": f"target triple = amdgpu9.42-amd\n{LANE_NUMBER}{GROUP}"}, "triple does not parse"),
        ({"k.llir": f'target triple = "amdgpu9.99-amd-amdhsa"\n{LANE_NUMBER}{GROUP}'}, "names no known GPU"),
        ({"k.llir": EXCERPT}, "attributes of `@lane` are missing"),
    ],
)
def test_a_fault_in_what_names_the_target_blocks_fixing(wavelens, files, reason):
    Path("k.llir").write_text(LANE_NUMBER + GROUP)
    assert "-  %lane = call" in wavelens("check", "--diff", "--mcpu", "gfx1100").out
    for name, text in files.items():
        Path(name).write_text(text)
    before = Path("k.llir").read_text()
    ran = wavelens("check", "--fix", "--mcpu", "gfx1100")
    assert (ran.status, Path("k.llir").read_text()) == (2, before)
    assert reason in ran.err
    assert "can be fixed" not in wavelens("check", "--mcpu", "gfx1100").out


def test_a_misspelt_gpu_does_not_leave_the_wave_size_to_the_settings(wavelens):
    Path("wavelens.toml").write_text("wave-size = 32\n")
    Path("a.ll").write_text(f"; wavelens: mcpu=gfx9042\n{LANE_NUMBER}{GROUP}")
    assert "not fixed, because `gfx9042` is not a known GPU" in wavelens("check", "--fix").err


def test_an_excerpt_is_fixed_once_its_wave_size_is_chosen(wavelens):
    Path("a.ll").write_text(EXCERPT)
    assert "-  %lane = call" in wavelens("check", "--diff", "--mcpu", "gfx1100", "--wave-size", "32").out


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("k.amdgcn", "s_endpgm\n", ".llir file that Triton wrote beside it"),
        ("k.ttgir", "module {\n}\n", ".llir file that Triton wrote beside it"),
        ("k.txt", "\ts_endpgm\n\t.amdgpu_metadata\n---\namdhsa.kernels:\n", "holds no LLVM IR"),
    ],
)
def test_a_file_that_is_not_ir_is_an_error_with_one_message(wavelens, name, text, advice):
    Path(name).write_text(text)
    ran = wavelens("check", name)
    [message] = ran.err.splitlines()
    assert (ran.status, ran.out, advice in message) == (2, "", True)


@pytest.mark.parametrize(("name", "advice"), [("k.py", ".llir"), ("k.hip", "-emit-llvm")])
def test_a_command_that_reads_only_ir_says_how_to_get_it(wavelens, name, advice):
    Path(name).write_text("x = 1;\n")
    ran = wavelens("uniformity", name)
    [message] = ran.err.splitlines()
    assert (ran.status, advice in message) == (2, True)


def test_a_folder_with_no_ir_is_an_error(wavelens):
    Path("k.amdgcn").write_text("s_endpgm\n")
    ran = wavelens("check")
    [message] = ran.err.splitlines()
    assert (ran.status, ran.out, "holds no .ll or .llir file" in message) == (2, "", True)
