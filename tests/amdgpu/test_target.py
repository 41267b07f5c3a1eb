import pytest

from tests.support.engine import findings
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.settings import Settings

ATTRIBUTE = 'attributes #0 = { "target-cpu"="gfx900" }\n'
COMMENT = "; wavelens: mcpu=gfx1030\n"
TRIPLE = 'target triple = "amdgpu9.42-amd-amdhsa"\n'
RUN = "; RUN: llc -mtriple=amdgcn -mcpu=gfx1100 < %s | FileCheck %s\n"


def target(prelude, **settings):
    analyzer = Analyzer(f"{prelude}define void @f() #0 {{\n  ret void\n}}\n", Settings(**settings))
    return analyzer.facts_at(prelude.count("\n")).target


@pytest.mark.parametrize(
    ("prelude", "chosen", "expected"),
    [
        (RUN + TRIPLE + COMMENT + ATTRIBUTE, "gfx1010", "gfx900, wave64 from the function's attributes"),
        (RUN + TRIPLE + COMMENT, "gfx1010", "gfx1010, wave32 from your choice"),
        (RUN + TRIPLE + COMMENT, None, "gfx1030, wave32 from a wavelens comment"),
        (RUN + TRIPLE, None, "gfx942, wave64 from the target triple"),
        (RUN, None, "gfx1100, wave32 from a RUN line"),
        ("", None, "gfx1200, wave32 from the configured default"),
    ],
)
def test_first_source_wins_and_is_named(prelude, chosen, expected):
    found = target(prelude, chosen_mcpu=chosen, mcpu="gfx1200")
    assert f"{found} {found.provenance}" == expected


@pytest.mark.parametrize(
    ("prelude", "expected"),
    [
        ("", "unknown GPU"),
        ("; wavelens: wave-size=64\n", "unknown GPU, wave64"),
        ("; wavelens: mcpu=gfx942 wave-size=32\n", "gfx942, wave64"),
        ("; wavelens: mcpu=gfx9999\n" + RUN, "unknown GPU"),
        ("; RUN: opt -mtriple=amdgcn -S %s\n" + RUN, "gfx1100, wave32"),
        (
            "; RUN: llc -march=amdgcn \\\n; RUN:   -mcpu gfx1010 -mattr=-wavefrontsize32,+wavefrontsize64\n",
            "gfx1010, wave64",
        ),
        (RUN + "; RUN: llc -mcpu=gfx1010 -mattr=+wavefrontsize64\n", "gfx1100, wave32"),
        (
            "; RUN: llc -mtriple=r600 -mcpu=redwood\n; RUN: llc -mtriple=amdgcn -mcpu=tonga\n",
            "gfx802, wave64",
        ),
        (RUN + 'attributes #0 = { "target-features"="+dpp,+wavefrontsize64" }\n', "gfx1100, wave64"),
        ('target triple = "x86_64-unknown-linux-gnu"\n', "not AMDGPU"),
        ("; RUN: llc -mtriple=r600 -mcpu=redwood\n", "not AMDGPU"),
    ],
)
def test_resolution(prelude, expected):
    assert str(target(prelude)) == expected


def test_another_target_gets_syntax_checks_but_no_gpu_rules():
    text = """target triple = "nvptx64"
define i32 @f() {
  %x = call i32 @llvm.amdgcn.readlane.i32(i32 1, i32 0)
  ret i32
}"""
    assert [each.rule.name for each in findings(text)] == ["syntax-error"]


BALLOT = """define amdgpu_ps i1 @f(i1 inreg %c) {
  %mask = call i32 @llvm.amdgcn.ballot.i32(i1 %c)
  %any = icmp ne i32 %mask, 0
  ret i1 %any
}
"""


def test_a_fix_that_is_wrong_for_another_run_line_is_unsafe():
    [portable] = findings(RUN + "; RUN: llc -mcpu=gfx1200\n" + BALLOT, "uniform-ballot")
    assert portable.fix.is_safe
    [narrow] = findings(RUN + "; RUN: llc -mcpu=gfx900\n" + BALLOT, "uniform-ballot")
    assert not narrow.fix.is_safe
    assert "gfx900" in narrow.fix.title


def test_an_explicit_choice_sets_the_run_lines_aside():
    [chosen] = findings(RUN + "; RUN: llc -mcpu=gfx900\n" + BALLOT, "uniform-ballot", mcpu="gfx1100")
    assert chosen.fix.is_safe


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("%clang -target amdgcn-amd-amdhsa -mcpu=gfx1100 -mwavefrontsize64 -S %s", "gfx1100, wave64"),
        ("%clang -mcpu=gfx1100 -mwavefrontsize64 -mno-wavefrontsize64 %s", "gfx1100, wave32"),
        ("%clang -mcpu=gfx900 -mcpu=gfx1030 %s", "gfx1030, wave32"),
        ("%clang_cc1 -triple amdgcn -target-cpu gfx1010 -target-feature +wavefrontsize64", "gfx1010, wave64"),
        ("%clang -mcpu=gfx1201 -Xclang -target-feature -Xclang +wavefrontsize64", "gfx1201, wave64"),
        ("%clang --target=x86_64-linux --offload-arch=gfx90a:xnack+,gfx1100 %s", "gfx90a, wave64"),
        ("%clang_cc1 -aux-triple x86_64 -aux-target-cpu znver2 -triple amdgcn", "unknown GPU"),
        ("%clang --target=amdgcn-amd-amdhsa -march=gfx942", "gfx942, wave64"),
        ("ld.lld -plugin-opt=mcpu=gfx1030 %t.o", "gfx1030, wave32"),
        ("%clang_cc1 -triple nvptx64 -target-cpu sm_90", "not AMDGPU"),
    ],
)
def test_clang_flags_on_a_run_line(command, expected):
    assert str(target(f"; RUN: {command}\n")) == expected


def test_each_offloaded_gpu_is_a_target():
    found = target("; RUN: %clang --offload-arch=gfx90a --offload-arch=gfx1100 %s\n")
    assert list(map(str, found.alternatives)) == ["gfx1100, wave32"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"chosen_mcpu": "gfx942", "chosen_wave_size": 64}, 32),
        ({"chosen_mcpu": "gfx1030", "chosen_wave_size": 64}, 32),
        ({"mcpu": "gfx942", "wave_size": 64}, 32),
        ({"chosen_mcpu": "gfx1100", "chosen_wave_size": 64}, 64),
        ({"chosen_wave_size": 64}, 64),
    ],
)
def test_an_outranked_pick_takes_its_wave_size_with_it(settings, expected):
    assert target('attributes #0 = { "target-cpu"="gfx1100" }\n', **settings).wave_size == expected


@pytest.mark.parametrize(
    ("run", "cpu", "features", "expected"),
    [
        ("", "gfx1100", "", True),
        ("", "gfx1100", "+dpp,-a16", False),
        ("", "gfx1100", "-a16,+a16", True),
        ("", "gfx803", "+a16", True),
        ("", "", "", None),
        ("", "", "+a16", True),
        ("; RUN: llc -mattr=-a16\n", "gfx1100", "+a16", False),
    ],
)
def test_features_override_the_processors_defaults(run, cpu, features, expected):
    attributes = f'attributes #0 = {{ "target-cpu"="{cpu}" "target-features"="{features}" }}\n'
    assert target(run + attributes).has("a16") is expected


def test_run_lines_that_differ_in_a_feature_are_different_targets():
    found = target(RUN + "; RUN: llc -mcpu=gfx1100 -mattr=-g16\n; RUN: llc -mcpu=gfx1100 -mattr=+g16\n")
    assert [each.has("g16") for each in (found, *found.alternatives)] == [True, False]


def test_gfx13_has_globally_addressable_scratch():
    assert target("", chosen_mcpu="gfx1310").has("globally-addressable-scratch")


def test_a_comment_gives_the_workgroup_size():
    assert target("; wavelens: workgroup-size=16,8 mcpu=gfx942\n").workgroup_size == (16, 8, 1)
    assert target("; wavelens: workgroup-size=0\n").workgroup_size is None


@pytest.mark.parametrize(
    ("prelude", "expected"),
    [
        ("", None),
        (TRIPLE, "amdgpu9.42-amd-amdhsa"),
        (TRIPLE + "; RUN: llc -march=amdgcn\n", "amdgpu9.42-amd-amdhsa"),
        (TRIPLE + "; RUN: llc -mtriple=amdgcn\n", "amdgcn--"),
        ("; RUN: opt -mtriple=amdgcn\n; RUN: llc -mtriple=amdgcn--amdpal -mcpu=gfx900\n", "amdgcn--amdpal"),
    ],
)
def test_the_triple_is_the_one_that_llc_would_use(prelude, expected):
    assert target(prelude).triple == expected


def test_the_flag_outranks_the_comment_and_the_setting_for_the_workgroup_size():
    comment, setting = "; wavelens: workgroup-size=128\n", {"workgroup_size": (64, 1, 1)}
    assert target("", **setting).workgroup_size == (64, 1, 1)
    assert target(comment, **setting).workgroup_size == (128, 1, 1)
    assert target(comment, chosen_workgroup_size=(8, 8, 4), **setting).workgroup_size == (8, 8, 4)
