"""What the warnings say of llc's output is so."""

import re

import pytest

from scripts.catalogue.probes import probes_of
from tests.support.engine import findings, fixed
from tests.support.paragraphs import examples, llc
from wavelens.amdgpu.intrinsics import base_names
from wavelens.amdgpu.traits import traits_of
from wavelens.rules.registry import all_rules

HSA = 'target triple = "amdgcn-amd-amdhsa"\n'
EXCHANGE = f"""{HSA}define CONVENTION void @f(ptr addrspace(3) %first, ptr addrspace(1) %out) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) %first, i32 %id
  store i32 %id, ptr addrspace(3) %mine
  call void @llvm.amdgcn.s.barrier()
  %x = load i32, ptr addrspace(3) %first
  store i32 %x, ptr addrspace(1) %out
  ret void
}}"""


@pytest.mark.parametrize("cpu", ["gfx803", "gfx908", "gfx90a", "gfx950", "gfx1010", "gfx1100", "gfx1201"])
@pytest.mark.parametrize("fence", ["", 'fence syncscope("workgroup") release\n'])
@pytest.mark.parametrize("convention", ["amdgpu_kernel", "ccc"])
def test_a_barrier_is_reported_exactly_where_llc_does_not_wait(cpu, fence, convention, llvm):
    text = EXCHANGE.replace("CONVENTION", convention).replace("  call void", f"{fence}  call void")
    between = re.search(r"(?s)ds_(?:write|store)(.*?)s_barrier", llc(llvm, text, cpu).stdout)[1]
    waits = bool(re.search("lgkmcnt|dscnt", between))
    assert bool(findings(text, "barrier-without-fence", mcpu=cpu)) != waits


def test_a_cast_is_reported_exactly_where_llc_ignores_the_pointer(llvm):
    pairs = [(old, new) for old in range(7) for new in range(7) if old != new]
    functions = [
        f"""define amdgpu_kernel void @f{old}{new}(ptr addrspace({old}) %p) {{
  %q = addrspacecast ptr addrspace({old}) %p to ptr addrspace({new})
  store ptr addrspace({new}) %q, ptr addrspace(1) null
  ret void
}}
"""
        for old, new in pairs
    ]
    assembly = llc(llvm, HSA + "".join(functions), "gfx942").stdout
    bodies = re.findall(r"(?ms)^f\d+:(.*?)s_endpgm", assembly)
    for function, body in zip(functions, bodies, strict=True):
        assert bool(findings(function, "illegal-address-space-cast")) == ("s_load" not in body), function


def test_a_function_is_reported_exactly_where_llc_removes_it(llvm):
    for example in examples("miscompile/function-removed"):
        compiled = example.compiled(llvm)
        assert (compiled.returncode, "s_endpgm" not in compiled.stdout) == (0, example.is_marked), (
            example.text
        )


def test_a_range_of_one_wave_loses_its_barriers(llvm):
    text = EXCHANGE.replace(") {", ') "amdgpu-flat-work-group-size"="1,64" !reqd_work_group_size !0 {')
    text += "\n!0 = !{i32 128, i32 1, i32 1}"
    [found] = findings(text, "work-group-size-conflict", mcpu="gfx942")
    assert "deletes its barriers" in found.message
    assert "s_barrier" not in llc(llvm, text, "gfx942").stdout


def test_a_stale_attribute_switches_the_input_off(llvm):
    stale = "\n".join(
        each.text.replace("target triple", ";").replace("!0 =", ";")
        for each in examples("miscompile/stale-attribute")[:3]
    )
    for text, is_set_up in ((stale, False), (stale.replace('"amdgpu-no-dispatch-id"', ""), True)):
        assert f"user_sgpr_dispatch_id {is_set_up:d}" in llc(llvm, HSA + text, "gfx942").stdout
        assert bool(findings(HSA + text, "stale-attribute")) != is_set_up


def test_the_operations_among_lanes_are_convergent_in_llvm(llvm):
    probes = [next(probes_of(base), None) for base in base_names() if traits_of(base).is_cross_lane]
    declarations = [
        f"declare {each.result} @llvm.amdgcn.{each.base}({', '.join(map(str, each.types))})"
        for each in probes
        if each
    ]
    printed = llvm.opt("\n".join(declarations), "verify").stdout
    assert len(declarations) > 100
    assert printed.count("Function Attrs: convergent") == len(declarations)


def test_the_fix_keeps_the_optimiser_from_sinking_a_wrapper(llvm):
    text = f"""{HSA}define internal i32 @first(i32 %x) noinline nounwind willreturn memory(none) {{
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  ret i32 %r
}}
define i32 @f(i32 %x, i1 %c) convergent {{
  %r = call i32 @first(i32 %x)
  br i1 %c, label %used, label %unused
used:
  ret i32 %r
unused:
  ret i32 0
}}"""

    def is_sunk(module):
        return "@first" in llvm.opt(module, "sink").stdout.partition("used:")[2]

    assert is_sunk(text)
    assert not is_sunk(fixed(text, "missing-convergent", unsafe=False))


@pytest.mark.parametrize("folder", ["triton-3.6", "triton-3.9", "clang-22", "hip-costs"])
def test_correct_compiler_output_is_quiet(folder, corpus):
    rules = [name for name, rule in all_rules().items() if rule.family in ("backend", "miscompile")]
    for path in corpus.files(folder)[::3]:
        assert not findings(corpus.read(path), rules, mcpu=path.name.split(".")[1]), path


def test_the_release_of_a_contended_lock_comes_after_the_loop_that_waits_for_every_lane(llvm):
    [example] = [each for each in examples("miscompile/spin-lock-in-wave") if each.is_marked]
    assert re.search(r"(?s)ds_cmpst.*s_cbranch_execnz.*ds_store", example.compiled(llvm).stdout)
