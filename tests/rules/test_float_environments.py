"""Whether a fix is safe can depend on the function's denormal modes, on the GPU and on fast-math flags."""

import pytest

from tests.support.engine import findings, fixed
from tests.support.lanes import function_text

KEEP = ""
FLUSH = '"denormal-fp-math"="preserve-sign,preserve-sign"'
FLUSH_FLOATS = '"denormal-fp-math-f32"="preserve-sign,preserve-sign"'
FLUSH_RESULTS = '"denormal-fp-math"="preserve-sign,ieee"'
DYNAMIC = '"denormal-fp-math"="dynamic,dynamic"'
MODES = (KEEP, FLUSH, FLUSH_FLOATS, FLUSH_RESULTS, DYNAMIC)
KEEP_HALVES = {KEEP, FLUSH_FLOATS}

PARAMETERS = (
    "half %h, half nofpclass(sub) %normal.h, float %x, float nofpclass(sub) %normal, "
    "<8 x i32> inreg %image, <4 x i32> inreg %sampler"
)
SAMPLER = "<8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0"
LOAD = "float @@image.load.1d(i32 1, i32 0, <8 x i32> %image, i32 0, i32 0)"
WIDE = "%w = fpext half %h to float"
RCP = "%r = call contract float @@rcp.f32(float %w)"
ROOT = "%w = call contract float @llvm.sqrt.f32(float {}), !fpmath !{{float 2.5}}"
PACK = "%r = call <2 x half> @@cvt.pkrtz(float %w, float 1.0)"


def text_of(lines, mode=KEEP, cpu="gfx1030"):
    return function_text(f"void @f({PARAMETERS}) {mode}", [*lines, "ret void"], cpu)


@pytest.mark.parametrize(
    ("rule", "lines", "cpu", "safe_in"),
    [
        ("packing-of-halves", [WIDE, PACK], "gfx900", KEEP_HALVES),
        ("packing-of-halves", ["%w = fpext half %normal.h to float", PACK], "gfx900", MODES),
        ("reciprocal-of-sqrt", [ROOT.format("%x"), RCP], "gfx942", {FLUSH, FLUSH_FLOATS}),
        ("reciprocal-of-sqrt", [ROOT.format("%normal"), RCP], "gfx942", MODES),
        ("reciprocal-of-sqrt", ["%w = call contract float @@sqrt.f32(float %x)", RCP], "gfx942", MODES),
        ("reciprocal-of-sqrt", ["%w = call fast float @llvm.sqrt.f32(float %x)", RCP], "gfx942", MODES),
        ("image-d16-result", [f"%w = call {LOAD}", "%r = fptrunc float %w to half"], "gfx900", KEEP_HALVES),
        (
            "image-a16-address",
            [WIDE, f"%r = call float @@image.sample.1d(i32 1, float %w, {SAMPLER})"],
            "gfx900",
            KEEP_HALVES,
        ),
        (
            "image-a16-address",
            [f"%r = call float @@image.sample.1d(i32 1, float 0x3E70000000000000, {SAMPLER})"],
            "gfx900",
            (),
        ),
        (
            "image-g16-gradients",
            [WIDE, f"%r = call float @@image.sample.d.1d(i32 1, float %w, float %w, float %x, {SAMPLER})"],
            "gfx1030",
            KEEP_HALVES,
        ),
        (
            "reducible-fmed3",
            ["%r = call float @@fmed3.f32(float 0x7FF4000000000000, float 1.0, float %x)"],
            "gfx900",
            {KEEP},
        ),
        *(
            (
                "reducible-fmed3",
                ["%r = call nnan float @@fmed3.f32(float %x, float 1.0, float 0x7FF0000000000000)"],
                cpu,
                safe_in,
            )
            for cpu, safe_in in (("gfx803", {KEEP}), ("gfx900", MODES))
        ),
    ],
)
def test_a_fix_is_safe_only_in_the_modes_that_keep_its_denormals(rule, lines, cpu, safe_in):
    fixes = {mode: findings(text_of(lines, mode, cpu), rule)[0].fix for mode in MODES}
    assert {mode for mode, fix in fixes.items() if fix.is_safe} == set(safe_in)


def test_llc_scales_a_denormal_root_just_where_the_fix_is_unsafe(llvm):
    for mode in MODES:
        text = text_of([ROOT.format("%x"), RCP, "store float %r, ptr addrspace(1) null"], mode, "gfx942")
        [found] = findings(text, "reciprocal-of-sqrt")
        assert found.fix.is_safe == ("v_ldexp" not in llvm.llc(text, "gfx942").stdout), mode


@pytest.mark.parametrize(
    ("flags", "kept"),
    [("ninf", ""), ("nnan ninf nsz", "nnan nsz "), ("fast", "reassoc nnan nsz arcp contract afn ")],
)
def test_a_narrowed_result_may_be_infinite(flags, kept):
    text = text_of([f"%w = call {flags} {LOAD}", "%r = fptrunc float %w to half"])
    assert f"%w = call {kept}half @" in fixed(text, "image-d16-result", unsafe=False)


@pytest.mark.parametrize(
    ("cpu", "titles"),
    [
        ("gfx1100", ["Replace with 0x7FFC000000000000"]),
        ("gfx1170", []),
        ("gfx1200", ["Replace with 1.000000e+00"]),
        ("gfx1250", ["Replace with 1.000000e+00"]),
        (None, []),
    ],
)
def test_a_signalling_nan_in_a_median_goes_by_generation(cpu, titles):
    text = text_of(["%r = call float @@fmed3.f32(float 1.0, float 2.0, float 0x7FF4000000000000)"], cpu=cpu)
    assert [each.fix.title for each in findings(text, "reducible-fmed3")] == titles


@pytest.mark.parametrize(("level", "is_safe"), [("0.0", True), ("-0.0", True), ("-1.0", False)])
def test_only_a_level_of_zero_is_safely_dropped(level, is_safe):
    text = text_of([f"%r = call float @@image.sample.l.1d(i32 1, float %x, float {level}, {SAMPLER})"])
    assert [each.fix.is_safe for each in findings(text, "image-zero-lod")] == [is_safe]
