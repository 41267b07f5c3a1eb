"""Values that LLVM calls uniform though the hardware can give lanes different results."""

import pytest

from tests.analysis.snippets import facts_of, kernel, use_of, verdict
from tests.support.engine import findings
from wavelens.analysis.uniformity.verdicts import Uniformity

PERMUTE = kernel("%r = call i32 @llvm.amdgcn.ds.bpermute(i32 %u, i32 %u)")
ONE_LANE = '"amdgpu-flat-work-group-size"="1,1"'
READ = "; %r = call i32 @llvm.amdgcn.readlane.i32(i32 %w, i32 5)"


@pytest.mark.parametrize(
    ("cpu", "wave_size", "expected"),
    [
        ("gfx942", 64, "uniform"),
        ("gfx1030", 64, "assumed"),
        ("gfx1100", 64, "assumed"),
        ("gfx1100", 32, "uniform"),
        ("gfx1200", 64, "uniform"),
        (None, None, "assumed"),
    ],
)
def test_bpermute_works_by_half_wave(cpu, wave_size, expected):
    assert verdict(facts_of(PERMUTE, cpu, wave_size)) == expected


@pytest.mark.parametrize(("name", "expected"), [("scale.pk8.f32.fp4", "assumed"), ("f32.fp8", "uniform")])
def test_scaled_conversions_read_other_lanes(name, expected):
    call = f"%r = call <8 x float> @llvm.amdgcn.cvt.{name}(i32 %u, i32 %u, i32 0)"
    assert verdict(facts_of(kernel(call), "gfx1250")) == expected


@pytest.mark.parametrize(("place", "expected"), [("loop", "uniform"), ("after", "divergent")])
def test_a_scalar_field_of_assembly_is_divergent_after_a_divergent_loop(place, expected):
    extract = {place: "%r = extractvalue {i32, i32} %both, 0;"}
    text = kernel(
        'br label %loop; loop:; %both = call {i32, i32} asm sideeffect "", "=s,=v"();'
        f"{extract.get('loop', '')} br i1 %d, label %after, label %loop; after:; {extract.get('after', '')}"
    )
    assert verdict(facts_of(text)) == expected


@pytest.mark.parametrize(
    ("writer", "is_uniform"),
    [
        ("%w = call i32 @llvm.amdgcn.writelane.i32(i32 1, i32 5, i32 2)", False),
        ('%w = call i32 asm "v_writelane_b32 $0, 1, 5", "=v"()', False),
        ("%w = add i32 %t, 1", True),
    ],
)
def test_one_work_item_does_not_hide_writes_to_other_lanes(writer, is_uniform):
    facts = facts_of(kernel(writer + READ, attributes=ONE_LANE))
    assert facts.get(Uniformity).is_uniform(use_of(facts, "w", "r")) == is_uniform


@pytest.mark.parametrize(("kind", "is_uniform"), [("sample", False), ("sample.lz", True)])
def test_no_fix_rests_on_implicit_derivatives(kind, is_uniform):
    sample = (
        f"%v = call float @llvm.amdgcn.image.{kind}.1d.f32.f32(i32 1, float 0.5, <8 x i32> zeroinitializer, "
        "<4 x i32> zeroinitializer, i1 false, i32 0, i32 0); %w = bitcast float %v to i32"
    )
    facts = facts_of(kernel(sample + READ))
    assert verdict(facts, "w") == "uniform"
    assert facts.get(Uniformity).is_uniform(use_of(facts, "w", "r")) == is_uniform


@pytest.mark.parametrize(("flags", "expected"), [(1 << 23, "divergent"), (0x27000, "uniform")])
def test_a_descriptor_can_add_the_lane_to_the_index(flags, expected):
    text = kernel(
        "%b = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1"
        f"(ptr addrspace(1) %p, i16 4, i64 256, i32 {flags});"
        "%r = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %b, i32 0, i32 0, i32 0)"
    )
    assert verdict(facts_of(text)) == expected


@pytest.mark.parametrize(
    "ending",
    ["call void @llvm.amdgcn.endpgm()", 'call void asm sideeffect "s_endpgm", ""()', "call void @leave()"],
)
def test_all_lanes_reach_a_barrier_before_the_wave_ends(ending):
    body = (
        "br i1 %d, label %spin, label %all; spin:; %go = load volatile i1, ptr addrspace(1) %p;"
        f"br i1 %go, label %all, label %spin; all:; call void @llvm.amdgcn.s.barrier(); {ending}"
    )
    text = kernel(body, after="declare void @leave()").replace("ret void", "unreachable")
    assert not findings(text, "divergent-barrier", mcpu="gfx1100")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("asm-field-after-loop", "s"),
        ("bpermute-halves", "b"),
        ("cvt-scale-half-waves", "v"),
        ("gfx13-scratch-cast", "f"),
        ("single-lane-writelane", "w"),
    ],
)
def test_cases(cases, name, value):
    analyzer = cases[f"wrong-fix/{name}"].analyzer()
    assert verdict(analyzer.facts_at(6), value) != "uniform"
    assert not [each for each in analyzer.results() if each.fix and each.fix.is_safe]


def test_the_case_of_a_barrier_before_endpgm(cases):
    assert not cases["wrong-finding/barrier-at-join-before-endpgm"].analyzer("divergent-barrier").results()
