"""A barrier is reported only if its condition really splits a wave. The oracle tries every work-item."""

import pytest

from tests.support.engine import findings

# The instructions that lead from %id to the condition, and the same in Python. %base is the work-group's
# first work-item, and %count is any number.
CONDITIONS = [
    ("icmp ult i32 %id, 256", lambda id: id < 256),
    ("icmp ult i32 %id, 32", lambda id: id < 32),
    ("icmp ult i32 %id, 100", lambda id: id < 100),
    ("icmp ugt i32 %id, 255", lambda id: id > 255),
    ("icmp ugt i32 %id, 256", lambda id: id > 256),
    ("icmp sgt i32 128, %id", lambda id: id < 128),
    ("icmp ule i32 128, %id", lambda id: id >= 128),
    ("icmp ult i32 128, %id", lambda id: id > 128),
    ("icmp eq i32 %id, 0", lambda id: id == 0),
    ("icmp ult i32 %id, %count", lambda id: id < 77),
    ("shl i32 %count, 6; icmp ult i32 %1, %id", lambda id: id > 192),
    ("shl i32 %count, 6; icmp ult i32 %id, %1", lambda id: id < 192),
    ("udiv i32 %id, 64; icmp eq i32 %1, 2", lambda id: id // 64 == 2),
    ("sdiv i32 %id, 256; icmp ne i32 %1, 0", lambda id: id // 256 != 0),
    ("udiv i32 %id, 192; icmp eq i32 %1, 1", lambda id: id // 192 == 1),
    ("udiv i32 %id, 48; icmp eq i32 %1, 1", lambda id: id // 48 == 1),
    ("lshr i32 %id, 6; icmp eq i32 %1, %count", lambda id: id >> 6 == 3),
    ("lshr i32 %id, 5; trunc i32 %1 to i1", lambda id: id >> 5 & 1),
    ("and i32 %id, 64; icmp eq i32 %1, 0", lambda id: id & 64 == 0),
    ("and i32 %id, 63; icmp eq i32 %1, 0", lambda id: id & 63 == 0),
    ("and i32 %id, 448; icmp eq i32 %1, 256", lambda id: id & 448 == 256),
    ("and i32 %id, 511; lshr i32 %1, 8; icmp eq i32 %2, 0", lambda id: (id & 511) >> 8 == 0),
    ("urem i32 %id, 128; icmp ult i32 %1, 64", lambda id: id % 128 < 64),
    ("zext i32 %id to i64; lshr i64 %1, 7; icmp eq i64 %2, 0", lambda id: id >> 7 == 0),
    ("add i32 %base, %id; lshr i32 %1, 6; icmp ult i32 %2, %count", lambda id: (512 + id) >> 6 < 11),
    ("add i32 %base, %id; icmp ult i32 %1, %count", lambda id: 512 + id < 600),
    ("add i32 %id, -128; icmp ult i32 %1, 64", lambda id: 0 <= id - 128 < 64),
    ("add i32 %id, 1; icmp ult i32 %1, 64", lambda id: id + 1 < 64),
    ("shl i32 %id, 2; icmp ult i32 %1, 1024", lambda id: id << 2 < 1024),
    ("mul i32 %id, 4; icmp ult i32 %1, 128", lambda id: id * 4 < 128),
    ("and i32 %id, 31; sub i32 %id, %1; icmp eq i32 %2, 0", lambda id: id - (id & 31) == 0),
    ("and i32 %id, 63; sub i32 %id, %1; icmp eq i32 %2, 0", lambda id: id - (id & 63) == 0),
    ("icmp ult i32 %id, 64; icmp ugt i32 %id, 127; or i1 %1, %2", lambda id: not 64 <= id < 128),
    ("icmp ult i32 %id, 64; icmp eq i32 %id, 70; or i1 %1, %2", lambda id: id < 64 or id == 70),
]


def kernel(operations, axis="x", size=""):
    steps = operations.split("; ")
    lines = "".join(f"  %{number} = {step}\n" for number, step in enumerate(steps, 1))
    return f"""define amdgpu_kernel void @f(i32 %base, i32 %count) {size} {{
  %id = call i32 @llvm.amdgcn.workitem.id.{axis}()
{lines}  br i1 %{len(steps)}, label %then, label %done
then:
  call void @llvm.amdgcn.s.barrier()
  br label %done
done:
  ret void
}}
"""


@pytest.mark.parametrize("wave_size", [32, 64])
@pytest.mark.parametrize(("operations", "condition"), CONDITIONS, ids=[each[0] for each in CONDITIONS])
def test_a_barrier_is_reported_if_a_wave_splits(operations, condition, wave_size):
    waves = (range(first, first + wave_size) for first in range(0, 1024, wave_size))
    splits = any(len({bool(condition(id)) for id in wave}) > 1 for wave in waves)
    assert (
        bool(findings(kernel(operations), "divergent-barrier", mcpu="gfx1100", wave_size=wave_size)) == splits
    )


@pytest.mark.parametrize(
    ("operations", "axis", "size", "splits"),
    [
        ("icmp eq i32 %id, 0", "y", None, False),
        ("icmp eq i32 %id, 0", "y", (16, 16), True),
        ("icmp eq i32 %id, 0", "y", (64, 4), False),
        ("icmp ult i32 %id, 64", "x", (96, 2), True),
        ("icmp ult i32 %id, 64", "x", (192, 2), False),
    ],
)
def test_a_required_size_settles_the_layout(operations, axis, size, splits):
    required = f"!reqd_work_group_size !{{i32 {size[0]}, i32 {size[1]}, i32 1}}" if size else ""
    assert bool(findings(kernel(operations, axis, required), "divergent-barrier", mcpu="gfx942")) == splits


def test_with_no_wave_size_only_what_splits_both_is_reported():
    assert not findings(kernel("icmp ult i32 %id, 32"), "divergent-barrier")
    assert findings(kernel("icmp ult i32 %id, 16"), "divergent-barrier")


def test_the_notes_lead_from_the_branch_to_the_source():
    (result,) = findings(kernel("and i32 %id, 1; icmp eq i32 %1, 0"), "divergent-barrier")
    assert [note.span.line for note in result.notes] == [4, 3, 2, 1]
