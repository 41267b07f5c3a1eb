"""A waterfall warning is given exactly where llc emits the loop."""

import re
from itertools import product

import pytest

from tests.rules.hazard.descriptors import DECLARATIONS, descriptor_functions
from tests.support.compiling import by_name, compile_each
from tests.support.engine import findings, fixed

POINTER = "ptr addrspace(8)"
# Each call has a hole for each of its variable operands, named after the operand's type.
CALLS = [
    "float @llvm.amdgcn.raw.buffer.load({v4}, {i}, {i}, i32 0)",
    "float @llvm.amdgcn.raw.ptr.buffer.load({p}, {i}, {i}, i32 0)",
    "float @llvm.amdgcn.struct.buffer.load.format({v4}, {i}, {i}, {i}, i32 0)",
    "float @llvm.amdgcn.struct.ptr.tbuffer.load({p}, {i}, {i}, {i}, i32 22, i32 0)",
    "float @llvm.amdgcn.raw.ptr.buffer.atomic.swap(float 1.0, {p}, {i}, {i}, i32 0)",
    "void @llvm.amdgcn.raw.buffer.store({i}, {v4}, {i}, {i}, i32 0)",
    "float @llvm.amdgcn.s.buffer.load({v4}, {i}, i32 0)",
    "float @llvm.amdgcn.image.load.1d(i32 1, {i}, {v8}, i32 0, i32 0)",
    "void @llvm.amdgcn.image.store.1d(float 1.0, i32 1, {i}, {v8}, i32 0, i32 0)",
    "float @llvm.amdgcn.image.atomic.swap.1d(float 1.0, {i}, {v8}, i32 0, i32 0)",
    "float @llvm.amdgcn.image.sample.lz.1d(i32 1, float 0.5, {v8}, {v4}, i1 false, i32 0, i32 0)",
]
TYPES = {"i": "i32", "v4": "<4 x i32>", "v8": "<8 x i32>", "p": POINTER}


def kernels():
    """For each call, one with all operands uniform, and one for each operand with that one divergent."""
    for number, call in enumerate(CALLS):
        types = [TYPES[kind] for kind in re.findall(r"{(\w+)}", call)]
        arguments = "".join(f", {type} %a{at}" for at, type in enumerate(types))
        for divergent, own_type in enumerate([*types, "i32"]):
            operands = (f"{type} %{'own' if at == divergent else f'a{at}'}" for at, type in enumerate(types))
            use = "call " + re.sub(r"{\w+}", "{}", call).format(*operands)
            if not call.startswith("void"):
                use = f"%r = {use}\n  store float %r, ptr addrspace(1) %p"
            yield f"""define amdgpu_kernel void @f{number}_{divergent}(ptr addrspace(1) %p{arguments}) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr <8 x i32>, ptr addrspace(1) %p, i32 %id
  %own = load {own_type}, ptr addrspace(1) %slot
  {use}
  ret void
}}
"""


def with_loops(llvm, text, cpu):
    result = llvm.run("llc", "-mtriple=amdgcn-amd-amdpal", f"-mcpu={cpu}", "-o", "-", text=text)
    assert not result.returncode, result.stderr
    ends = re.findall(r"(?ms)^(\w+):.*?(s_cbranch_execnz|^\.Lfunc_end)", result.stdout)
    return {name for name, end in ends if end == "s_cbranch_execnz"}


@pytest.mark.parametrize("cpu", ["gfx900", "gfx1030", "gfx1100", "gfx1200"])
def test_each_kind_of_descriptor(cpu, llvm):
    text = "".join(kernels())
    found = findings(text, "waterfall-loop", mcpu=cpu)
    warned = {result.function for result in found}
    assert len(warned) >= len(CALLS)
    assert warned == with_loops(llvm, text, cpu)
    assert not with_loops(llvm, fixed(text, "waterfall-loop", mcpu=cpu), cpu)


GPUS = ("gfx942", "gfx1030", "gfx1100", "gfx1200")
HSA = "amdgcn-amd-amdhsa"


def test_generated_descriptors(llvm, capsys):
    """The warnings match llc's loops, and each fix removes the loop. docs/registers.md has the figures."""
    warned, looping, still_looping, fix_count = set(), set(), [], 0
    for seed, cpu in enumerate(GPUS, 100):
        functions = descriptor_functions(250, seed, has_images=cpu != "gfx942")
        text = "".join(functions.values()) + DECLARATIONS
        outcomes = compile_each(llvm, functions, cpu, DECLARATIONS, HSA)
        assert not [each.error for each in outcomes.values() if each.error]
        looping |= {(cpu, name) for name, each in outcomes.items() if each.waterfall_loops}
        found = findings(text, "waterfall-loop", mcpu=cpu)
        warned |= {(cpu, result.function) for result in found}
        fixable = {result.function: functions[result.function] for result in found[::3] if result.fix}
        after = by_name(fixed("".join(fixable.values()) + DECLARATIONS, "waterfall-loop", mcpu=cpu))
        outcomes = compile_each(llvm, after, cpu, DECLARATIONS, HSA)
        still_looping += [after[name] for name, each in outcomes.items() if any(each)]
        fix_count += len(after)
    precision, recall = (len(warned & looping) / len(each) for each in (warned, looping))
    with capsys.disabled():
        print(f"\n{len(looping)} loops, {len(warned)} warnings, {len(warned & looping)} in common")
        print(f"precision {precision:.1%}, recall {recall:.1%}; {fix_count} fixes compiled")
    assert precision >= 0.98
    assert recall >= 0.95
    assert fix_count > 100
    assert not still_looping, "".join(still_looping)


def test_an_offset_by_wave_still_loops(llvm):
    text = f"""define amdgpu_kernel void @f({POINTER} %buffer) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = and i32 %id, -64
  call void @llvm.amdgcn.raw.ptr.buffer.store(i32 0, {POINTER} %buffer, i32 0, i32 %wave, i32 0)
  ret void
}}
"""
    warned = {result.function for result in findings(text, "waterfall-loop", mcpu="gfx942")}
    assert warned == with_loops(llvm, text, "gfx942") == {"f"}


@pytest.mark.parametrize("convention", ["amdgpu_ps", "amdgpu_cs", "amdgpu_gfx", "fastcc"])
def test_the_message_says_where_llc_fails_on_an_offset(convention, llvm):
    text = f"""define {convention} void @f(<4 x i32> inreg %buffer, i32 %offset) {{
  call void @llvm.amdgcn.raw.buffer.store(i32 0, <4 x i32> %buffer, i32 0, i32 %offset, i32 0)
  ret void
}}
"""
    (result,) = findings(text, "waterfall-loop")
    compiled = llvm.run("llc", "-mtriple=amdgcn-amd-amdpal", "-mcpu=gfx1100", "-o", "-", text=text)
    assert ("fails" in result.message) == bool(compiled.returncode)


def test_a_long_chain_is_shortened_in_the_middle():
    steps = "".join(f"  %v{at + 1} = add i32 %v{at}, 1\n" for at in range(30))
    store = "call void @llvm.amdgcn.raw.buffer.store(i32 0, <4 x i32> poison, i32 0, i32 %v30, i32 0)"
    (result,) = findings(
        f"define amdgpu_ps void @f(i32 %v0) {{\n{steps}  {store}\n  ret void\n}}\n", "waterfall-loop"
    )
    assert [note.span.line for note in result.notes] == [30, 29, 28, 27, 26, 3, 2, 1, 0]
    assert result.notes[4].message.endswith("and so on for 22 more steps")


BY_WAVE = f"""define amdgpu_kernel void @f(ptr addrspace(1) %rows, ptr addrspace(1) %out) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %id, 6
  %slot = getelementptr ptr addrspace(1), ptr addrspace(1) %rows, i32 %wave
  %row = load ptr addrspace(1), ptr addrspace(1) %slot
  %d = call {POINTER} @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %row, i16 0, i64 64, i32 0)
  %x = call i32 @llvm.amdgcn.raw.ptr.buffer.load({POINTER} %d, i32 %id, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store(i32 %x, {POINTER} %d, i32 %id, i32 64, i32 0)
  ret void
}}
"""


@pytest.mark.parametrize("rules", [["waterfall-loop"], ["waterfall-loop", "hidden-uniform"]])
def test_loops_from_one_hidden_uniform_are_cured_by_one_read(rules, llvm):
    found = findings(BY_WAVE, rules, mcpu="gfx942")
    assert len(found) == len(rules) + 1
    assert all("`%wave` is the same in every lane in the usual launch" in each.message for each in found)
    after = fixed(BY_WAVE, rules, mcpu="gfx942")
    assert len(re.findall("call .*readfirstlane", after)) == 1
    assert (with_loops(llvm, BY_WAVE, "gfx942"), with_loops(llvm, after, "gfx942")) == ({"f"}, set())


def through_a_pointer(pointer="ptr", before="", index="1", alignment=16, after=""):
    return f"""define amdgpu_kernel void @f(ptr addrspace(1) %table, ptr addrspace(1) %out) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  {before}
  %p = load {pointer}, ptr addrspace(1) %table
  %at = getelementptr <4 x i32>, {pointer} %p, i32 {index}
  %d = load <4 x i32>, {pointer} %at, align {alignment}
  %x = call i32 @llvm.amdgcn.raw.buffer.load(<4 x i32> %d, i32 %id, i32 0, i32 0)
  store i32 %x, ptr addrspace(1) %out
  {after}
  ret void
}}
"""


VARIATIONS = ({}, {"before": "store i32 1, ptr addrspace(1) %out"}, {"index": "%id"})


@pytest.mark.parametrize(
    ("variation", "cpu"),
    [*product(VARIATIONS, ("gfx900", "gfx1100", "gfx1200")), ({"alignment": 1}, "gfx1100")],
)
def test_a_flat_pointer_is_blamed_exactly_where_a_constant_one_ends_the_loop(variation, cpu, llvm):
    text = through_a_pointer(**variation)
    [warning, *others] = findings(text, ["waterfall-loop", "flat-pointer"], mcpu=cpu)[::-1]
    assert with_loops(llvm, text, cpu)
    is_cured = not with_loops(llvm, through_a_pointer("ptr addrspace(4)", **variation), cpu)
    assert ("load it as `ptr addrspace(4)`" in warning.message) == is_cured
    assert [each.rule.name for each in others] == ([] if is_cured else ["flat-pointer"])


def test_a_flat_pointer_with_other_accesses_keeps_its_own_finding():
    found = findings(through_a_pointer(after="store i32 %x, ptr %p"), ["waterfall-loop", "flat-pointer"])
    assert [each.rule.name for each in found] == ["flat-pointer", "waterfall-loop"]


@pytest.mark.parametrize("system", ["amdhsa", "amdpal", "mesa3d"])
@pytest.mark.parametrize("cpu", ["gfx1100", "gfx1200", "gfx1250"])
def test_an_unaligned_load_of_a_descriptor(system, cpu, llvm):
    kinds = product((1, 4), (1, 2, 4), ("", '"target-features"="-unaligned-access-mode"'))
    functions = {
        f"f{at}": f"""define amdgpu_kernel void @f{at}(ptr addrspace({space}) %p) {mode} {{
  %d = load <4 x i32>, ptr addrspace({space}) %p, align {alignment}
  call void @llvm.amdgcn.raw.buffer.store(i32 0, <4 x i32> %d, i32 0, i32 0, i32 0)
  ret void
}}
"""
        for at, (space, alignment, mode) in enumerate(kinds)
    }
    triple = f"amdgcn-amd-{system}"
    found = findings(
        f'target triple = "{triple}"\n' + "".join(functions.values()), "waterfall-loop", mcpu=cpu
    )
    outcomes = compile_each(llvm, functions, cpu, triple=triple)
    assert {each.function for each in found} == {name for name in outcomes if outcomes[name].waterfall_loops}
