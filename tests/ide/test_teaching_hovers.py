import pytest

from tests.support.cursor import at_cursor, with_cursor
from wavelens.amdgpu.catalogue import lookup
from wavelens.amdgpu.intrinsics import base_names
from wavelens.amdgpu.target import Target
from wavelens.ide.hover import glossary, hover_at
from wavelens.ide.hover.matrices import describe_matrices

TEXT = """\
@lds = addrspace(3) global i32 poison ; in addrspace(5)
declare <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float, float, <32 x float>, i32, i32, i32)
define amdgpu_kernel void @f(ptr addrspace(7) %acquire, ptr addrspace(77) %p, <16 x half> %h) #0 {
release:
  %a = atomicrmw fadd ptr addrspace(3) @lds, float 1.0 syncscope("agent-one-as") monotonic,
      !amdgpu.no.fine.grained.memory !0
  fence seq_cst
  fence syncscope("[device](x)") acq_rel
  %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %h, <16 x half> %h, <8 x float> poison)
  ret void
}
attributes #0 = { "amdgpu-no-workitem-id-y" "amdgpu-waves-per-eu"="2,4" "other"="amdgpu-ieee" }
!0 = !{}
"""


def hover(needle, text=TEXT):
    analyzer, *cursor = at_cursor(with_cursor(text, needle), mcpu="gfx1100", rules="syntax-error")
    found = hover_at(analyzer, "file:///a.ll", *cursor)
    return found and found.markdown


@pytest.mark.parametrize(
    ("needle", "words"),
    [
        ("addrs‸pace(3) global", "local (LDS)**, with 32-bit pointers"),
        ("addrspace(‸7)", "buffer fat pointer**, with 160-bit pointers"),
        ("amdgpu_‸kernel", "are all uniform"),
        ("agent‸-one-as", "all threads on this GPU"),
        ("sync‸scope", "only the address space that it accesses"),
        ("[dev‸ice]", "`[device](x)`\n\nAMDGPU has no such scope"),
        ("mono‸tonic", "C++'s `relaxed`, and enough for a counter."),
        ("seq_‸cst", "With no `syncscope`"),
        ("no.fine‸.grained", "compare-and-swap loop"),
        ("amdgpu-no-‸workitem", "need the work-item id in Y"),
        ('"2,‸4"', "`amdgpu-waves-per-eu` = `2,4`"),
        ("@llvm.amdgcn.m‸fma", "2 such products at once, and each of its 64 lanes holds 32 of"),
        ("@llvm.amdgcn.w‸mma", "| A | 16 × 16 | `f16` |"),
        ("@llvm.amdgcn.w‸mma", "one such product, and each of its 32 lanes holds 8 of"),
    ],
)
def test_what_it_says(needle, words):
    assert words in hover(needle)


@pytest.mark.parametrize("needle", ["in addrs‸pace(5)", "addrspace(7‸7)", '"amdgpu-‸ieee"'])
def test_comments_and_unknown_terms_get_none(needle):
    assert hover(needle) is None


@pytest.mark.parametrize("needle", ["%acq‸uire", "rel‸ease:"])
def test_a_name_is_not_a_term(needle):
    assert "Ordering" not in hover(needle)


def test_another_target_has_other_address_spaces():
    assert hover("addrs‸pace(3)", f'target triple = "nvptx64"\n{TEXT}') is None


def test_every_matrix_intrinsic_has_its_shape():
    for base in base_names():
        is_matrix = "A * B" in (lookup(base).summary or "")
        assert bool(list(describe_matrices(base, None, Target()))) == is_matrix, base


def test_llvm_knows_the_scopes_and_conventions(llvm):
    scopes = [*glossary.SYNC_SCOPES, "one-as", *(f"{each}-one-as" for each in glossary.SYNC_SCOPES if each)]
    fences = "".join(f'  fence syncscope("{each}") acquire\n' for each in scopes)
    assert llvm.llc(f"define void @f() {{\n{fences}  ret void\n}}", "gfx942").stderr == ""
    assert (
        llvm.complaint("".join(f"declare {each} void @{each}(i1)\n" for each in glossary.CALLING_CONVENTIONS))
        is None
    )
