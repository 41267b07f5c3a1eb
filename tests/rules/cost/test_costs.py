"""Each cost that a rule reports shows in llc's output."""

import random
import re

import pytest

from scripts.catalogue.atomics import function_of
from tests.support.engine import findings, fixed
from tests.support.paragraphs import examples, llc
from wavelens.amdgpu.catalogue.atomics import Circumstance

HSA = 'target triple = "amdgcn-amd-amdhsa"\n'
COMPARE_AND_SWAP = re.compile("cmpswap|cmpst")
SHOWS_IN = {
    "atomic-cas-loop": COMPARE_AND_SWAP.search,
    "scratch-array": re.compile(r"(scratch|buffer)_load").search,
    "flat-pointer": re.compile("flat_(load|store)").search,
    "wide-division": lambda assembly: len(re.findall(r"(?m)^\t[sv]_", assembly)) > 100,
}


@pytest.mark.parametrize("rule", SHOWS_IN)
def test_a_fixture_is_marked_exactly_where_llc_pays(rule, llvm):
    for example in examples(f"cost/{rule}"):
        assert bool(SHOWS_IN[rule](example.compiled(llvm).stdout)) == example.is_marked, example.text


def test_a_stray_double_is_computed_in_double(llvm):
    [example] = [each for each in examples("cost/stray-double") if each.is_marked]
    assert "v_mul_f64" in example.compiled(llvm).stdout


@pytest.mark.parametrize(
    "cpu", ["gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1031", "gfx1151", "gfx1201"]
)
def test_random_atomics_are_loops_exactly_where_reported_and_the_fix_ends_them(cpu, llvm):
    rng = random.Random(cpu)
    kinds = [
        (operation, type) for operation in ("add", "or", "umax", "nand") for type in ("i16", "i32", "i64")
    ]
    kinds += [
        (operation, type)
        for operation in ("fadd", "fadd", "fmin")
        for type in ("float", "double", "<2 x half>")
    ]
    functions = [
        function_of(
            f"f{number}", (*rng.choice(kinds), rng.choice([0, 1, 1, 3])), Circumstance(rng.randrange(64))
        )
        for number in range(30)
    ]
    before = f"{HSA}{''.join(functions)}!0 = !{{}}\n"
    counts = []
    for text in (before, fixed(before, "atomic-cas-loop", mcpu=cpu)):
        bodies = re.findall(r"(?ms)^(f\d+):(.*?)^\.Lfunc_end", llc(llvm, text, cpu).stdout)
        loops = {name for name, body in bodies if COMPARE_AND_SWAP.search(body)}
        assert {each.function for each in findings(text, "atomic-cas-loop", mcpu=cpu)} == loops
        counts.append(len(loops))
    assert 0 < counts[1] <= counts[0] < len(functions)


@pytest.mark.parametrize(
    ("cpu", "atomics"),
    [
        ("gfx90a", {"atomic_add_sys", "atomic_max"}),
        ("gfx942", {"atomic_max"}),
        ("gfx1100", set()),
    ],
)
def test_the_planted_costs_are_found_and_no_others(cpu, atomics, corpus):
    text = corpus.read(corpus.root / f"hip-costs/costs.{cpu}.O3g.ll")
    assert {(each.rule.name, each.function) for each in findings(text, [*SHOWS_IN, "stray-double"])} == {
        *(("atomic-cas-loop", kernel) for kernel in atomics),
        ("scratch-array", "private_hist"),
        ("wide-division", "div64"),
        ("stray-double", "double_literal"),
        ("flat-pointer", "flat_ptr"),
    }


def test_an_atomic_that_the_optimiser_finds_to_be_in_lds_is_quiet(llvm):
    text = f"""{HSA}define void @f(ptr addrspace(3) %p, float %x) {{
  %flat = addrspacecast ptr addrspace(3) %p to ptr
  %old = atomicrmw fmax ptr %flat, float %x monotonic
  ret void
}}"""
    assert not findings(text, "atomic-cas-loop", mcpu="gfx942")
    assert "ds_max" in llc(llvm, llvm.opt(text, "infer-address-spaces").stdout, "gfx942").stdout


def test_a_packed_atomic_that_is_a_loop_names_the_type_that_is_not():
    text = f"""{HSA}define void @f(ptr addrspace(1) %p, <2 x bfloat> %x) {{
  %old = atomicrmw fadd ptr addrspace(1) %p, <2 x bfloat> %x syncscope("agent") monotonic
  ret void
}}"""
    [found] = findings(text, "atomic-cas-loop", mcpu="gfx1100")
    assert found.message.endswith("but gfx1100 has one for `float`")


@pytest.mark.parametrize(
    ("narrowing", "is_long"),
    [
        ("and <2 x i64> %{}, splat (i64 65535)", False),
        ("lshr <2 x i64> %{}, splat (i64 40)", False),
        ("lshr <2 x i64> %{}, splat (i64 8)", True),
    ],
)
def test_a_vector_division_is_reported_only_if_llc_makes_it_long(narrowing, is_long, llvm):
    text = f"""{HSA}define <2 x i64> @f(<2 x i64> %a, <2 x i64> %b) {{
  %x = {narrowing.format("a")}
  %y = {narrowing.format("b")}
  %q = udiv <2 x i64> %x, %y
  ret <2 x i64> %q
}}"""
    assert bool(findings(text, "wide-division", mcpu="gfx942")) == is_long
    assert SHOWS_IN["wide-division"](llc(llvm, text, "gfx942").stdout) == is_long
