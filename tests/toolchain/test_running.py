"""Which llc runs, with which flags, and for how long."""

import os
import sys
from pathlib import Path

import pytest

from tests.support.engine import analyzer_of
from tests.support.programs import descendants, fake_llc, is_alive, runs_of, until
from wavelens.engine.steps import finish
from wavelens.toolchain.compiling import compile_document
from wavelens.toolchain.errors import ToolchainError
from wavelens.toolchain.llc import Llc
from wavelens.toolchain.llc_options import LlcOptions

KERNEL = "; wavelens: mcpu=gfx942\ndefine void @f() {\n  ret void\n}\n"


@pytest.fixture(autouse=True)
def kernel(wavelens):
    Path("a.ll").write_text(KERNEL)


def identified(options):
    llc = Llc(options)
    finish(llc.identify())
    return llc.version


def test_nothing_runs_unless_asked(wavelens, monkeypatch):
    llc = fake_llc("bin/llc", "exit")
    monkeypatch.setenv("PATH", str(llc.parent))
    for command in (["check"], ["check", "--select", "all", "--fix"], ["explain", "a.ll:3"]):
        assert wavelens(*command).status == 0
    assert runs_of(llc) == []


def test_no_setting_comment_or_run_line_chooses_the_program_or_names_a_file(wavelens, monkeypatch):
    own, other = fake_llc("bin/llc", "exit"), fake_llc("llc", "exit")
    fake_llc("bin/llc-21", "exit")
    monkeypatch.setenv("PATH", os.pathsep.join((".", "", str(own.parent))))
    Path("wavelens.toml").write_text(f'llc = "{other}"\nllc-flags = ["-O0"]\nllvm-version = 21\n')
    Path("a.ll").write_text(
        f"; RUN: {other} -O0 -mtriple=amdgcn--amdpal,-extra -mcpu=gfx90a:-extra -mattr=+xnack,/extra -o extra"
        " -load=extra.so -amdgpu-split-module-print-dotcfg=extra @extra\n"
        f"; wavelens: llc={other} llvm-version=21\ndefine void @f() {{\n  ret void\n}}\n"
    )
    ran = wavelens("check", "--compile")
    assert "`llc`: llc is chosen only by a flag, your editor's user settings or PATH" in ran.err
    assert runs_of(own) == ["-mtriple=amdgcn-amd-amdpal -mcpu=gfx90a -o - -O0 -mattr=+xnack"] * 2
    assert runs_of(other) == []


def test_a_newer_llc_beside_the_plain_one_is_preferred_but_the_order_of_path_holds(monkeypatch):
    for name, version in {"a/llc": 14, "a/llc-9": 9, "a/llc-20": 20, "b/llc": 19, "c/llc-23": 23}.items():
        fake_llc(name, version=f"{version}.0")
    for order, expected in (("abc", "20.0"), ("bca", "19.0"), ("cab", "23.0")):
        monkeypatch.setenv("PATH", os.pathsep.join(map(os.path.abspath, order)))
        assert identified(LlcOptions()) == expected
    assert identified(LlcOptions("llc")) == "14.0"
    with pytest.raises(ToolchainError, match="must be absolute"):
        identified(LlcOptions("a/llc"))


def test_rocms_llc_is_found_after_those_on_path(monkeypatch):
    fake_llc("rocm/llvm/bin/llc", version="20.0")
    monkeypatch.setenv("ROCM_PATH", os.path.abspath("rocm"))
    monkeypatch.setenv("PATH", "")
    assert identified(LlcOptions()) == "20.0"
    monkeypatch.setenv("PATH", str(fake_llc("bin/llc", version="19.0").parent))
    assert identified(LlcOptions()) == "19.0"


def test_a_missing_llc_gets_one_message_for_all_the_files(wavelens, monkeypatch):
    monkeypatch.setenv("PATH", "")
    Path("b.ll").write_text(KERNEL)
    ran = wavelens("check", "--compile")
    [message] = ran.err.splitlines()
    assert (ran.status, "found no llc on PATH or in ROCm's folder; name" in message) == (2, True)
    assert "there is no program" in wavelens("isa", "a.ll", "--llc", "./gone").err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("#!/bin/sh\necho hello", "does not answer --version as llc does"),
        ("#!/bin/sh\necho LLVM version 22.1.0 Registered Targets: x86", "built without AMDGPU"),
        ("not a program", "could not run"),
    ],
    ids=range(3),
)
def test_a_program_that_will_not_do_is_named(wavelens, content, message):
    fake_llc("llc").write_text(content)
    ran = wavelens("isa", "a.ll", "--llc", "./llc")
    assert (ran.status, message in ran.err) == (2, True)


def test_a_crash_is_an_error_with_advice(wavelens):
    ran = wavelens("check", "--compile", "--llc", fake_llc("llc", "kill -SEGV $$"))
    assert "a.ll:2:1: error[compiler-error]: llc 22.1.0: crashed with SIGSEGV. A crash is a bug in" in ran.out
    assert sorted(os.listdir()) == ["a.ll", "llc", "llc.log"]


def test_a_timeout_ends_llc_and_says_how_to_allow_more(wavelens):
    before = descendants()
    ran = wavelens("check", "--compile", "--llc", fake_llc("llc"), "--llc-timeout", "1")
    assert (ran.status, descendants()) == (2, before)
    assert "a.ll: not compiled: llc was stopped after 1 s; allow it longer with --llc-timeout" in ran.err


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps memory")
def test_the_real_llc_is_held_to_the_cap_on_memory(wavelens, llc):
    ran = wavelens("isa", "a.ll", "--llc", llc.path, "--llc-memory", "40")
    assert (ran.status, "llc needs more than 40 MB; allow it more" in ran.err) == (2, True)


def test_closing_the_steps_ends_llc_and_whatever_it_started():
    before = descendants()
    steps = compile_document(
        analyzer_of(KERNEL), LlcOptions(str(fake_llc("llc", "sleep 600 & touch $$.up; wait")))
    )
    until(lambda: next(steps) or len(list(Path().glob("*.up"))) == 2)
    started = [each for each in descendants() if each not in before]
    assert len(started) == 6
    steps.close()
    until(lambda: not any(map(is_alive, started)))
