"""The backend can select the calls that the fixes write. Shuffle patterns are compiled with their table."""

import pytest

from tests.support.engine import fixed
from tests.support.lanes import function_text

ANY_GPU = [
    ["%a = zext i1 %bit to i32", "%r = call i32 @@readfirstlane.i32(i32 %a)"],
    ["%a = ptrtoint ptr addrspace(3) %shared to i32", "%r = call i32 @@readlane.i32(i32 %a, i32 %u)"],
    ["%a = trunc i64 %wide to i32", "%r = call i32 @@readlane.i32(i32 %a, i32 %u)"],
    ["%r = call i32 @@wave.shuffle.i32(i32 %x, i32 %u)"],
    ["%r = call i32 @@writelane.i32(i32 %u, i32 65, i32 %x)"],
    ["%a = call i64 @@icmp.i64.i32(i32 1, i32 1, i32 32)", "%r = trunc i64 %a to i32"],
]
FROM_GFX8 = [
    ["%a = bitcast <2 x half> %pair to i32", "%r = call i32 @@readfirstlane.i32(i32 %a)"],
    ["%r = call i32 @@ds.bpermute(i32 %u, i32 %x)"],
    ["%r = call i32 @@update.dpp.i32(i32 0, i32 %x, i32 273, i32 15, i32 15, i1 true)"],
    [
        "%a = call <2 x half> @@readfirstlane.v2f16(<2 x half> %pair)",
        "%b = extractelement <2 x half> %a, i32 1",
        "%r = fptosi half %b to i32",
    ],
]
FROM_GFX11 = [
    ["%a = bitcast <2 x half> %pair to i32", "%r = call i32 @@permlane64.i32(i32 %a)"],
    ["%r = call i32 @@permlanex16.i32(i32 %x, i32 %x, i32 -1, i32 -1, i1 true, i1 false)"],
]
PARAMETERS = "i32 inreg %u, i32 %x, i1 %bit, i64 %wide, <2 x half> %pair, ptr addrspace(3) %shared"


@pytest.mark.parametrize(
    ("cpu", "size", "cases"),
    [
        ("gfx700", 64, ANY_GPU),
        *((cpu, 64, ANY_GPU + FROM_GFX8) for cpu in ("gfx803", "gfx900", "gfx942")),
        ("gfx1030", 32, ANY_GPU + FROM_GFX8),
        *((cpu, 32, ANY_GPU + FROM_GFX8 + FROM_GFX11) for cpu in ("gfx1100", "gfx1250")),
        ("gfx1200", 64, ANY_GPU + FROM_GFX8 + FROM_GFX11),
    ],
)
def test_results_compile(cpu, size, cases, llvm):
    results = []
    for number, lines in enumerate(cases):
        before = function_text(f"i32 @f{number}({PARAMETERS})", [*lines, "ret i32 %r"], cpu, size)
        results.append(fixed(before))
        assert results[-1] != before
    compiled = llvm.llc("".join(results), cpu, size)
    assert compiled.returncode == 0, compiled.stderr
