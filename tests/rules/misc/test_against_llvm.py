import re
from itertools import product

import pytest

from tests.rules.math.samples import module_of, printed_by_instcombine, returned_constants
from tests.support.engine import findings, fixed
from wavelens.ir.constants import Undef, zero

SIGNATURES = {
    **{
        f"{name}.f32": ("float", "float")
        for name in ("rcp", "sqrt", "rsq", "tanh", "log", "exp2", "frexp.mant")
    },
    "frexp.exp.i32.f32": ("i32", "float"),
    "cvt.off.f32.i4": ("float", "i32"),
    **dict.fromkeys(("ubfe.i32", "sbfe.i32"), ("i32", "i32", "i32", "i32")),
    **dict.fromkeys(("is.shared", "is.private"), ("i1", "ptr")),
    "prng.b32": ("i32", "i32"),
    **dict.fromkeys(("cvt.pknorm.i16", "cvt.pknorm.u16"), ("<2 x i16>", "float", "float")),
    **dict.fromkeys(("cvt.pk.i16", "cvt.pk.u16"), ("<2 x i16>", "i32", "i32")),
    "class.f32": ("i1", "float", "i32"),
    "trig.preop.f64": ("double", "double", "i32"),
    "fmul.legacy": ("float", "float", "float"),
    "fma.legacy": ("float", "float", "float", "float"),
    "make.buffer.rsrc.p8.p0": ("ptr addrspace(8)", "ptr", "i16", "i64", "i32"),
}


def test_undefined_operands_give_what_instcombine_gives(llvm):
    calls = [
        (result, name, [f"{type} {kind or '%' + type}" for type, kind in zip(types, kinds, strict=True)])
        for name, (result, *types) in SIGNATURES.items()
        for kinds in product(("poison", "undef", None), repeat=len(types))
    ]
    text = module_of(
        calls, ", ".join(f"{each} %{each}" for each in ("float", "double", "i16", "i32", "i64", "ptr"))
    )
    ours = returned_constants(fixed(text, "undefined-operand"))
    theirs = returned_constants(printed_by_instcombine(text, llvm))
    for call, mine, other in zip(calls, ours, theirs, strict=True):
        _, name, operands = call
        kinds = {each.split()[1] for each in operands}
        is_too_free = name.startswith(("frexp", "ubfe", "sbfe")) and isinstance(other, Undef)
        is_corrected = name.startswith("trig") and "undef" in kinds and "poison" not in kinds
        assert mine == (zero(mine.type) if is_too_free or is_corrected else other), call


def test_exports_lose_the_sources_that_instcombine_drops(llvm):
    sources = "float %x, float %x, float %x, float %x, i1 true"
    packed = "<2 x half> %h, <2 x half> %h, i1 true"
    forms = {
        "f32": f"{sources}, i1 true",
        "row.f32": f"{sources}, i32 0",
        "compr.v2f16": f"{packed}, i1 true",
    }
    body = "".join(
        f"  call void @llvm.amdgcn.exp.{form}(i32 0, i32 {mask}, {rest})\n"
        for form, rest in forms.items()
        for mask in range(16)
    )
    text = f"define void @f(float %x, <2 x half> %h) {{\n{body}  ret void\n}}\n"
    calls = re.compile(r"call void .*\)").findall
    assert calls(fixed(text, "disabled-export-source")) == calls(printed_by_instcombine(text, llvm))


@pytest.mark.parametrize(
    ("cpu", "ids"),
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
def test_m0_goes_only_for_messages_that_ignore_it(cpu, ids, llvm):
    body = "".join(f"  call void @llvm.amdgcn.s.sendmsg(i32 {each}, i32 %x)\n" for each in range(16))
    text = f"define amdgpu_gs void @f(i32 inreg %x) {{\n{body}  ret void\n}}\n"
    assert {each.span.line - 1 for each in findings(text, "unused-message-m0", mcpu=cpu)} == ids
    assert llvm.llc(fixed(text, "unused-message-m0", mcpu=cpu), cpu).stdout.count("s_sendmsg ") == 16
