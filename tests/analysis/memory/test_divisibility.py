"""In a Triton kernel, a narrow access names the value that keeps it narrow, in the author's words."""

import pytest

from tests.support.engine import findings
from wavelens.amdgpu.target import Claim, Origin
from wavelens.ir.kernel_names import KernelNames, SourceArgument

NAMES = ("x_ptr", "n_cols", "x_stride")
PROGRAM = "%4 = call i32 @llvm.amdgcn.workgroup.id.x()"
BY_STRIDE = f"{PROGRAM}\n%5 = mul i32 %4, %2"
LOADED = "%4 = load i32, ptr addrspace(1) %0\n%5 = add i32 %4, 0"


def row_load(start):
    """`tl.load(x_ptr + start + i, mask=i < n_cols)` as Triton writes it when each lane takes one element."""
    loads = "".join(
        f"""%i{at} = or disjoint i32 %id, {at * 256}
%on{at} = icmp slt i32 %i{at}, %1
%e{at} = add i32 %i{at}, %5
%a{at} = shl i32 %e{at}, 1
%o{at} = select i1 %on{at}, i32 %a{at}, i32 -2147483648
%x{at} = call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %b, i32 %o{at}, i32 0, i32 0)
"""
        for at in range(8)
    )
    return f"""define amdgpu_kernel void @k(ptr addrspace(1) inreg %0, i32 inreg %1, i32 inreg %2) #0 {{
{start}
%id = call i32 @llvm.amdgcn.workitem.id.x()
%b = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 0)
{loads}ret void
}}
attributes #0 = {{ "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,256" }}
"""  # noqa: E501


def reasons(start, lacking):
    arguments = tuple(SourceArgument(name, divisibility=1 if name in lacking else 16) for name in NAMES)
    claim = Claim(Origin.CACHE, kernel_names=KernelNames("k", arguments))
    found = findings(row_load(start), "narrow-accesses", cached_launch=claim)
    return [each.message.partition(", but ")[2] for each in found]


@pytest.mark.parametrize(
    ("start", "lacking", "reason"),
    [
        (BY_STRIDE, ["x_stride"], "`x_stride` is not known to be a multiple of 16;"),
        (BY_STRIDE, ["n_cols"], "`n_cols` is not known to be a multiple of 16;"),
        (BY_STRIDE, ["x_ptr"], "`x_ptr` is not known to be aligned to 16 bytes;"),
        (BY_STRIDE, ["n_cols", "x_stride"], "`x_stride` and `n_cols` are not known to be multiples of 16;"),
        (f"{PROGRAM}\n%5 = mul i32 %4, 4001", [], "the step from one program to the next is not known"),
    ],
)
def test_it_names_what_is_lacking_and_advises_no_promise(start, lacking, reason):
    [found] = reasons(start, lacking)
    assert (found.startswith(reason), "multiple_of" in found) == (True, False), found


@pytest.mark.parametrize(
    ("start", "lacking"), [(BY_STRIDE, []), (f"{PROGRAM}\n%5 = shl i32 %2, 4", ["x_stride"])]
)
def test_a_width_that_triton_chose_freely_is_not_reported(start, lacking):
    assert not reasons(start, lacking)


def test_a_promise_on_loaded_data_comes_only_after_making_it_true():
    [found] = reasons(LOADED, [])
    assert found.endswith("so that it is in every launch, and only then say so with `tl.multiple_of`")


def test_without_triton_s_record_it_does_not_blame_one_argument():
    [found] = findings(row_load(BY_STRIDE), "narrow-accesses")
    assert "not all of `%0`, `%2` and `%1` are known to be multiples of 16" in found.message
