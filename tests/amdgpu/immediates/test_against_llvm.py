"""Each decoder against what LLVM prints, or does, for the same number."""

import random
import re

import pytest

from wavelens.amdgpu.immediates import IS_FPCLASS, decode, find_message, has_dpp_control
from wavelens.amdgpu.processors import PROCESSORS

GENERATIONS = "gfx600 gfx700 gfx803 gfx900 gfx90a gfx942 gfx1010 gfx1030 gfx1100 gfx1200 gfx1250"
SIXTEEN_BITS = random.Random(1).sample(range(1 << 16), 1500)


@pytest.fixture(params=GENERATIONS.split())
def cpu(request):
    return PROCESSORS[request.param]


def label(*arguments):
    decoded = decode(*arguments)
    return decoded and decoded.label


def assembled(llvm, cpu, template, values):
    """Each value with the assembler's printing of the instruction that holds it."""
    text = "\n".join(template.format(value) for value in values)
    result = llvm.run("llvm-mc", "-triple=amdgcn", f"-mcpu={cpu}", text=text)
    lines = re.findall(r"^\t([a-z].*)", result.stdout, re.MULTILINE)
    return zip(values, lines, strict=True)


def compiled(llvm, cpu, functions, mnemonic):
    """The instructions that match `mnemonic`, for `functions` given as (parameters, body)."""
    text = "".join(
        f"define amdgpu_ps void @f{number}({parameters}) {{\n{body}\nret void\n}}\n"
        for number, (parameters, body) in enumerate(functions)
    )
    result = llvm.run("llc", "-mtriple=amdgcn", f"-mcpu={cpu}", text=text)
    assert result.returncode == 0, result.stderr
    return re.findall(rf"^\t((?:{mnemonic}).*)", result.stdout, re.MULTILINE)


def kept(type_, call):
    return f"%r = call {type_} @llvm.amdgcn.{call}\nstore volatile {type_} %r, ptr addrspace(1) poison"


def test_dpp_controls(llvm, cpu):
    controls = range(0x180)
    if not cpu.has_dpp:
        assert not any(has_dpp_control(control, cpu) for control in controls)
        return
    words = [f"0xfa,0x02,0x00,0x7e,0x01,{control & 255},{control >> 8},0xff" for control in controls]
    text = llvm.run("llvm-mc", "-triple=amdgcn", f"-mcpu={cpu}", "-disassemble", text="\n".join(words)).stdout
    for control, printed in zip(controls, re.findall(r"v1 +(.*) row_mask", text), strict=True):
        assert has_dpp_control(control, cpu) == ("/*" not in printed), control
        if "/*" not in printed:
            assert label("update.dpp", 2, control, cpu) == label("mov.dpp", 1, control, cpu) == printed


@pytest.mark.parametrize("name", ["gfx1030", "gfx1100", "gfx1200"])
def test_dpp8(llvm, name):
    values = random.Random(2).sample(range(1 << 24), 12)
    functions = [("i32 %x", kept("i32", f"mov.dpp8.i32(i32 %x, i32 {value})")) for value in values]
    for value, line in zip(values, compiled(llvm, name, functions, "v_mov_b32_dpp"), strict=True):
        assert line.endswith(label("mov.dpp8", 1, value, PROCESSORS[name]))


def test_swizzles(llvm, cpu):
    regular = [*range(1, 1024), *range(31, 1 << 15, 1024), *range(0x8000, 0x8100)]
    for value, line in assembled(llvm, cpu, "ds_swizzle_b32 v0, v1 offset:{}", regular + SIXTEEN_BITS):
        printed = line.partition("offset:")[2]
        assert label("ds.swizzle", 1, value, cpu) == (None if printed.isdigit() else printed)


def test_wait_counts(llvm, cpu):
    if cpu.is_gfx1250_family:
        pytest.skip("the assembler has no s_waitcnt for this processor")
    if cpu.major >= 12:
        # The assembler still prints the counts, but the hardware ignores them.
        assert {label("s.waitcnt", 0, value, cpu) for value in (0, 49279, 0xFFFF)} == {"everything"}
        return
    ((_, no_wait),) = assembled(llvm, cpu, "s_waitcnt {}", [0xFFFF])
    for value, line in assembled(llvm, cpu, "s_waitcnt {}", [0, 49279, 0xFFFF, *SIXTEEN_BITS]):
        assert label("s.waitcnt", 0, value, cpu) == ("no wait" if line == no_wait else line.partition(" ")[2])


def test_messages(llvm, cpu):
    for value, line in assembled(llvm, cpu, "s_sendmsg {}", range(1024)):
        printed = re.search(r"sendmsg\((MSG_.*)\)", line)
        assert label("s.sendmsg", 0, value, cpu) == (printed and printed[1]), value


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("gfx600", {15}),
        ("gfx803", {4, 15}),
        ("gfx900", {4, 5, 6, 7, 8, 10, 15}),
        ("gfx1030", {4, 5, 6, 7, 8, 10, 11, 15}),
        ("gfx1100", {3, 5, 6}),
        ("gfx1200", {3}),
        ("gfx1250", {3, 10}),
    ],
)
def test_messages_that_ignore_m0(name, ids):
    messages = [find_message(value, PROCESSORS[name]) for value in range(256)]
    assert {message.id for message in messages if message and message.ignores_m0} == ids


def test_hardware_registers(llvm, cpu):
    named = 0
    for value, line in assembled(llvm, cpu, "s_getreg_b32 s0, {}", [*range(0xF800, 0xF840), *SIXTEEN_BITS]):
        ours, printed = label("s.getreg", 0, value, cpu), line.partition(", ")[2]
        named += "HW_REG" in ours
        assert ours == (printed if "HW_REG" in ours else re.sub(r"HW_REG_\w+", str(value & 63), printed))
    assert named > 100


@pytest.mark.parametrize(
    ("base", "call"),
    [
        ("raw.ptr.buffer.load", kept("i32", "{}.i32(ptr addrspace(8) %p, i32 0, i32 0, i32 {})")),
        (
            "raw.ptr.buffer.store",
            "call void @llvm.amdgcn.{}.i32(i32 0, ptr addrspace(8) %p, i32 0, i32 0, i32 {})",
        ),
        (
            "raw.ptr.buffer.atomic.add",
            "call i32 @llvm.amdgcn.{}.i32(i32 1, ptr addrspace(8) %p, i32 0, i32 0, i32 {})",
        ),
    ],
    ids=["load", "store", "atomic"],
)
def test_cache_policies(llvm, cpu, base, call):
    policies = range(64)
    functions = [
        (
            "ptr addrspace(8) inreg %p",
            "\n".join(call.format(base, each).replace("%r", f"%r{each}") for each in policies),
        )
    ]
    lines = compiled(llvm, cpu, functions, r"buffer_\w+ v\d+, off, s\[0:3\]")
    index = 3 if base.endswith("load") else 4
    for policy, line in zip(policies, lines, strict=True):
        printed = re.sub(r"th:(TH_ATOMIC_)?0x", "th:", re.sub(r"(th|scope):(?!0x|TH_ATOMIC_0x)", "", line))
        # The swizzle bit steers the compiler and is not printed.
        ours = [word for word in (label(base, index, policy, cpu) or "").split() if word != "swz"]
        assert ours == printed.split()[5:], policy


def test_class_masks(llvm):
    masks = range(1, 1024)
    text = "".join(f"declare void @f{mask}(float nofpclass({mask}))\n" for mask in masks)
    printed = re.findall(r"nofpclass\((.*?)\)", llvm.opt(text, "verify").stdout)
    for mask, names in zip(masks, printed, strict=True):
        assert label(IS_FPCLASS, 1, mask, None) == label("class", 1, mask, None) == names.replace(" ", "|")


def test_dmask_components_are_those_that_instcombine_keeps(llvm):
    cases = [(dmask, element) for dmask in range(1, 16) for element in range(dmask.bit_count())]
    text = "".join(
        f"""define float @f{dmask}_{element}(<8 x i32> %r) {{
          %v = call <4 x float> @llvm.amdgcn.image.load.1d(i32 {dmask}, i32 0, <8 x i32> %r, i32 0, i32 0)
          %e = extractelement <4 x float> %v, i32 {element}
          ret float %e
        }}\n"""
        for dmask, element in cases
    )
    narrowed = re.findall(r"call float \S+\(i32 (\d+)", llvm.opt(text, "instcombine", "gfx900").stdout)
    for (dmask, element), single in zip(cases, narrowed, strict=True):
        assert label("image.load.1d", 0, dmask, None)[element] == "xyzw"[int(single).bit_length() - 1]


SCHEDULED = {
    "VALU": ("v_xor", "%a = xor i32 %i, 77", "i32"),
    "SALU": ("s_mul", "%a = mul i32 %s, 77", "i32"),
    "MFMA": (
        "v_mfma",
        "%a = call double @llvm.amdgcn.mfma.f64.4x4x4f64"
        "(double %d, double %d, double 0.0, i32 0, i32 0, i32 0)",
        "double",
    ),
    "VMEM_READ": ("global_load", "%a = load i32, ptr addrspace(1) %g", "i32"),
    "VMEM_WRITE": ("global_store", "store i32 %i, ptr addrspace(1) %g", None),
    "DS_READ": ("ds_read", "%a = load i32, ptr addrspace(3) %l", "i32"),
    "DS_WRITE": ("ds_write", "store i32 %i, ptr addrspace(3) %l", None),
}


@pytest.mark.parametrize("kind", SCHEDULED)
def test_scheduling_masks_move_the_instructions_that_they_name(llvm, kind):
    """LLVM prints these masks as bare numbers, so the order of two groups is the oracle."""
    masks = {label("sched.group.barrier", 0, 1 << bit, None): 1 << bit for bit in range(11)}
    mnemonic, instruction, type_ = SCHEDULED[kind]

    def function(*order):
        groups = [
            f"call void @llvm.amdgcn.sched.group.barrier(i32 {masks[each]}, i32 1, i32 0)" for each in order
        ]
        uses = ["float %t"] + ([f"{type_} %a"] if type_ else [])
        body = [
            instruction,
            "%t = call float @llvm.amdgcn.rcp.f32(float %f)",
            *groups,
            *(f'call void asm sideeffect "", "v"({use})' for use in uses),
        ]
        return (
            "i32 inreg %s, i32 %i, float %f, double %d, ptr addrspace(1) %g, ptr addrspace(3) %l",
            "\n".join(body),
        )

    lines = compiled(llvm, "gfx942", [function(kind, "TRANS"), function("TRANS", kind)], f"{mnemonic}|v_rcp")
    assert [line.startswith("v_rcp") for line in lines] == [False, True, True, False]


def test_matrix_formats(llvm):
    base = "wmma.scale.f32.16x16x128.f8f6f4"
    cases = [(1, 2, 1, 1), (3, 4, 2, 2), (4, 0, 0, 3), (0, 0, 0, 0)]
    call = (
        base + "(i32 {0}, <16 x i32> %m, i32 {1}, <16 x i32> %m, i16 {3}, <8 x float> %c, "
        "i32 0, i32 {2}, i32 %s, i32 0, i32 {2}, i32 %s, i1 false, i1 false)"
    )
    functions = [
        ("<16 x i32> %m, <8 x float> %c, i32 %s", kept("<8 x float>", call.format(*case))) for case in cases
    ]
    for (a, b, scale, modifier), line in zip(
        cases, compiled(llvm, "gfx1250", functions, "v_wmma"), strict=True
    ):
        printed = dict(re.findall(r"matrix_(\w+)_fmt:MATRIX\w*_FMT_(\w+)", line))
        # The assembler leaves out the defaults.
        assert label(base, 0, a, None) == printed.get("a", "FP8").lower()
        assert label(base, 2, b, None) == printed.get("b", "FP8").lower()
        assert (
            label(base, 7, scale, None)
            == label(base, 10, scale, None)
            == printed.get("a_scale", "E8").lower()
        )
        ours = label(base, 4, modifier, None) or ""
        assert ("-" in ours, "|" in ours) == ("neg_lo:[0,0,1]" in line, "neg_hi:[0,0,1]" in line)
