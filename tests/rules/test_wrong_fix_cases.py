"""Each case in `wrong-fix` once got a safe fix that was wrong. Its header says what is right."""

import pytest

from tests.support.compiling import error_of, to_object, waterfall_loops
from tests.support.engine import findings, fixed

# What the text must hold after the safe fixes. None stands for all of it, unchanged.
EXPECTED = {
    "asm-field-after-loop": ["readlane.i32(i32 %s, i32 3)"],
    "bfloat-store-3": None,
    "bpermute-halves": ["readlane.i32(i32 %b, i32 1)"],
    "cvt-scale-half-waves": ["readlane.f32(float %e, i32 16)"],
    "d16-keeps-ninf": ["%v = call half @"],
    "dmask-high-bits": ["v2f32.i32.v8i32(i32 5, "],
    "fmed3-snan-gfx12": ["ret float 1.000000e+00", "@llvm.minimumnum.f32(float %x, float %y)"],
    "gfx13-scratch-cast": None,
    "hoist-adds-waterfall": ["%n = fmul float %x, 2.0", "readfirstlane.f32(float %n)"],
    "hoist-breaks-soffset": None,
    "musttail-copied": ["= tail call i32 @llvm.amdgcn.ballot.i32", "= tail call nsz float @llvm.amdgcn.sin"],
    "pkrtz-flushed-half": None,
    "rsq-flushes-denormal": None,
    "run-line-mwavefrontsize64": ["ret i32 64"],
    "sin-negative-zero": ["ret float -0.0"],
    "single-lane-writelane": ["readlane.i32(i32 %w, i32 5)"],
}


def test_every_case_is_listed(cases):
    assert [case.name for case in cases.folder("wrong-fix")] == [f"wrong-fix/{name}" for name in EXPECTED]


@pytest.mark.parametrize("name", EXPECTED)
def test_the_safe_fixes_give_the_headers_result(name, cases, llvm):
    case = cases[f"wrong-fix/{name}"]
    after = fixed(case.text, unsafe=False, mcpu=case.mcpu)
    if EXPECTED[name] is None:
        assert after == case.text
        return
    code = after[after.index("\ndefine") :]
    assert [each for each in EXPECTED[name] if each not in code] == []
    assert llvm.complaint(after) is None
    flags = ("-mtriple=amdgcn-mesa-mesa3d", f"-mcpu={case.mcpu or 'gfx1100'}")
    old, new = (to_object(llvm, text, *flags) for text in (case.text, after))
    assert error_of(old) or (error_of(new), waterfall_loops(new)) == (None, waterfall_loops(old))


@pytest.mark.parametrize("name", ["hoist-adds-waterfall", "hoist-breaks-soffset"])
def test_a_hoist_into_the_vector_unit_is_offered_as_unsafe(name, cases):
    case = cases[f"wrong-fix/{name}"]
    [found] = findings(fixed(case.text, unsafe=False, mcpu=case.mcpu), "hoistable-lane-read", mcpu=case.mcpu)
    assert "waterfall" in found.fix.risk
