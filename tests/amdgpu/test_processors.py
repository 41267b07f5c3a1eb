import pickle
import re
from typing import get_args

import pytest

from wavelens.amdgpu.catalogue.features import has_feature
from wavelens.amdgpu.catalogue.support import probed_processors
from wavelens.amdgpu.features import Feature
from wavelens.amdgpu.processors import (
    ALIASES,
    PLACEHOLDER_NAMES,
    PROCESSORS,
    find_processor,
    processor_of_triple,
)

FAMILIES = (
    "gfx600 gfx700 gfx803 gfx900 gfx908 gfx90a gfx942 gfx950 gfx9-4-generic gfx1010 gfx10-3-generic "
    "gfx1100 gfx1151 gfx1200 gfx1250"
)


@pytest.fixture(params=FAMILIES.split())
def processor(request):
    return PROCESSORS[request.param]


def test_every_name_that_llc_knows_is_known(llvm):
    listing = llvm.run("llc", "-mtriple=amdgcn", "-mcpu=help").stderr
    names = set(re.findall(r"Select the (\S+) processor", listing))
    assert {name for name in names if not find_processor(name)} == PLACEHOLDER_NAMES - {""}


@pytest.mark.parametrize("alias", ALIASES)
def test_an_alias_is_the_processor_that_llc_takes_it_for(llvm, alias):
    assert f'--{find_processor(alias).name}"' in llvm.llc("", alias).stdout


def test_target_ids_and_unknown_names():
    assert find_processor("gfx90a:sramecc+:xnack-").version == (9, 0, 10)
    assert find_processor("gfx1250-strict").name == "gfx1250"
    assert [find_processor(name) for name in ("gfx943", "GFX900", "", ":")] == [None] * 4


@pytest.mark.parametrize(
    ("triple", "name"),
    [
        ("amdgpu9.42-amd-amdhsa", "gfx942"),
        ("amdgpu9.0a-amd-amdhsa", "gfx90a"),
        ("amdgpu11.00--", "gfx1100"),
        ("amdgpu12.50", "gfx1250"),
        ("amdgpu12.50s-amd-amdhsa", "gfx1250"),
        ("amdgpu9-amd-amdhsa", "gfx9-generic"),
        ("amdgpu9.4-amd-amdhsa", "gfx9-4-generic"),
        ("amdgpu10-amd-amdpal", "gfx10-1-generic"),
        ("amdgpu12.5-amd-amdhsa", "gfx12-5-generic"),
        ("amdgpu7-amd-amdhsa", None),
        ("amdgpu9.99-amd-amdhsa", None),
        ("amdgpu-amd-amdhsa", None),
        ("amdgcn-amd-amdhsa", None),
        ("", None),
    ],
)
def test_triples(triple, name):
    assert processor_of_triple(triple) == PROCESSORS.get(name)


def test_instruction_features_match_the_assembler(llvm, processor):
    samples = [
        ("16-bit-insts" in processor.features, "v_add_f16 v0, v1, v2", "v_add_f16 v0.l, v1.l, v2.l"),
        (
            "gfx9-insts" in processor.features,
            "v_med3_f16 v0, v1, v2, v3",
            "v_med3_f16 v0.l, v1.l, v2.l, v3.l",
        ),
        (processor.has_dpp, "v_mov_b32 v0, v1 row_mirror"),
        (processor.has_dpp_wave_controls, "v_mov_b32 v0, v1 wave_shl:1"),
        (processor.has_row_share, "v_mov_b32 v0, v1 row_share:1", "v_mov_b32 v0, v1 row_newbcast:1"),
        (processor.has_row_xmask, "v_mov_b32 v0, v1 row_xmask:1"),
        ("dpp8" in processor.features, "v_mov_b32 v0, v1 dpp8:[0,1,2,3,4,5,6,7]"),
        (processor.has_permlane16, "v_permlanex16_b32 v0, v1, s0, s1"),
        (processor.has_permlane64, "v_permlane64_b32 v0, v1"),
        (processor.has_swizzle_rotate, "ds_swizzle_b32 v0, v1 offset:swizzle(ROTATE,0,1)"),
        (
            "image-insts" in processor.features,
            "image_load v0, v0, s[0:7] dmask:1",
            "image_load v0, v0, s[0:7] dmask:1 dim:SQ_RSRC_IMG_1D",
        ),
    ]
    lines = [line for _, *spellings in samples for line in spellings]
    errors = llvm.run("llvm-mc", "-triple=amdgcn", f"-mcpu={processor}", text="\n".join(lines)).stderr
    rejected = {lines[int(number) - 1] for number in re.findall(r":(\d+):\d+: error", errors)}
    for expected, *spellings in samples:
        assert expected == (not rejected.issuperset(spellings)), spellings


COMBINED = """
define i32 @size() {
  %size = call i32 @llvm.amdgcn.wavefrontsize()
  ret i32 %size
}
define void @zero(<4 x i32> %r, float %x) {
  %v = insertelement <2 x float> zeroinitializer, float %x, i32 0
  call void @llvm.amdgcn.raw.buffer.store.format(<2 x float> %v, <4 x i32> %r, i32 0, i32 0, i32 0)
  ret void
}
define void @broadcast(<4 x i32> %r) {
  call void @llvm.amdgcn.raw.buffer.store.format(<2 x half> splat (half 1.0), <4 x i32> %r, i32 0, i32 0,
                                                 i32 0)
  ret void
}
define half @d16(<8 x i32> %r, i32 %s) {
  %v = call float @llvm.amdgcn.image.load.1d(i32 1, i32 %s, <8 x i32> %r, i32 0, i32 0)
  %h = fptrunc float %v to half
  ret half %h
}
define float @a16(<8 x i32> %r, i16 %s) {
  %w = zext i16 %s to i32
  %v = call float @llvm.amdgcn.image.load.1d(i32 1, i32 %w, <8 x i32> %r, i32 0, i32 0)
  ret float %v
}
define float @g16(<8 x i32> %r, <4 x i32> %p, half %g, float %s) {
  %w = fpext half %g to float
  %v = call float @llvm.amdgcn.image.sample.d.1d(i32 1, float %w, float %w, float %s, <8 x i32> %r,
                                                 <4 x i32> %p, i1 false, i32 0, i32 0)
  ret float %v
}
define float @ieee(float %x, float %y) "amdgpu-ieee"="false" {
  %v = call float @llvm.amdgcn.fmed3(float 0x7FF8000000000000, float %x, float %y)
  ret float %v
}
"""


def test_combine_features_match_instcombine(llvm, processor):
    text = llvm.opt(COMBINED, "instcombine", processor.name).stdout
    assert f"ret i32 {processor.default_wave_size}" in text
    assert ("default-component-zero" in processor.features) == ("store.format.f32(" in text)
    assert ("default-component-broadcast" in processor.features) == ("store.format.f16(" in text)
    assert ("16-bit-insts" in processor.features) == ("image.load.1d.f16" in text)
    assert ("a16" in processor.features) == ("image.load.1d.f32.i16" in text)
    assert ("g16" in processor.features) == ("image.sample.d.1d.f32.f16.f32" in text)
    assert processor.has_ieee_mode_switch == ("minimumnum" in text)


def test_globally_addressable_scratch_matches_the_uniformity_analysis(llvm, processor):
    text = """define amdgpu_kernel void @f(ptr addrspace(5) %p) {
      %flat = addrspacecast ptr addrspace(5) %p to ptr
      ret void
    }"""
    report = llvm.opt(text, "print<uniformity>", processor.name).stderr
    assert ("globally-addressable-scratch" in processor.features) == ("DIVERGENT" in report)


# LLVM's own `a16` leaves out gfx9, which has the same addresses as `r128-a16`. The inliner, which the table
# comes from, ignores `cumode`.
@pytest.mark.parametrize("feature", sorted({*get_args(Feature)} - {"a16", "cumode"}))
def test_each_record_has_the_features_that_llvm_gives_it(feature):
    for each in probed_processors():
        assert has_feature(each, feature) == (feature in each.features), each


def test_scalar_floats_begin_within_gfx11():
    assert [has_feature(PROCESSORS[name], "salu-float") for name in ("gfx1103", "gfx1150")] == [False, True]


def test_a_processor_is_still_itself_in_another_process(processor):
    assert pickle.loads(pickle.dumps(processor)) is processor
