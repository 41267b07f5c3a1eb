import re

import pytest

from tests.wave_model import Unsupported, run

OLD = 7


def lanes(call, wave_size=64, mask=-1, type="i32", **options):
    """What each lane gets from one intrinsic. Lane n holds n in %lane and 100 + n in %v."""
    text = f"""define {type} @f(i32 %lane) {{
      %v = add i32 %lane, 100
      %next = add i32 %lane, 1
      %address = mul i32 %next, 4
      %odd = trunc i32 %lane to i1
      %filled = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v, i32 9)
      %r = call {type} @llvm.amdgcn.{call}
      ret {type} %r
    }}"""
    return run(text, arguments=[range(wave_size)], wave_size=wave_size, mask=mask, **options).returned


def dpp(control, rows=15, banks=15, bound_ctrl="false"):
    return f"update.dpp.i32(i32 {OLD}, i32 %v, i32 {control}, i32 {rows}, i32 {banks}, i1 {bound_ctrl})"


def assembled(llvm, cpu, lines):
    result = llvm.run("llvm-mc", "-triple=amdgcn", f"-mcpu={cpu}", "-show-encoding", text="\n".join(lines))
    assert not result.returncode, result.stderr
    return [
        bytes.fromhex(re.sub("0x|,", "", found)) for found in re.findall(r"encoding: \[(.*)\]", result.stdout)
    ]


# The lanes that lanes 0, 5, 15, 16 and 63 read; None past an edge.
DPP_CONTROLS = {
    "gfx900": {
        "quad_perm:[3,0,2,1]": [3, 4, 13, 19, 61],
        "row_shl:2": [2, 7, None, 18, None],
        "row_shr:2": [None, 3, 13, None, 61],
        "row_ror:2": [14, 3, 13, 30, 61],
        "wave_shl:1": [1, 6, 16, 17, None],
        "wave_rol:1": [1, 6, 16, 17, 0],
        "wave_shr:1": [None, 4, 14, 15, 62],
        "wave_ror:1": [63, 4, 14, 15, 62],
        "row_mirror": [15, 10, 0, 31, 48],
        "row_half_mirror": [7, 2, 8, 23, 56],
        "row_bcast:15": [None, None, None, 15, 47],
        "row_bcast:31": [None, None, None, None, 31],
    },
    "gfx1030": {"row_share:3": [3, 3, 3, 19, 51], "row_xmask:6": [6, 3, 9, 22, 57]},
}
SWIZZLES = {
    "QUAD_PERM,3,0,2,1": [3, 4, 13, 19, 61],
    "SWAP,16": [16, 21, 31, 0, 47],
    "REVERSE,8": [7, 2, 8, 23, 56],
    "BROADCAST,16,2": [2, 2, 2, 18, 50],
    'BITMASK_PERM,"01pip"': [10, 15, 13, 10, 45],
    "ROTATE,0,3": [3, 8, 18, 19, 34],
    "ROTATE,1,3": [29, 2, 12, 13, 60],
    "FFT,0": [0, 20, 30, 1, 63],
    "FFT,16": [0, 10, 15, 16, 63],
}


def sources(call):
    result = lanes(call)
    return [None if result[lane] == OLD else result[lane] - 100 for lane in (0, 5, 15, 16, 63)]


@pytest.mark.parametrize("cpu", DPP_CONTROLS)
def test_dpp_controls_as_the_assembler_encodes_them(llvm, cpu):
    controls = DPP_CONTROLS[cpu]
    codes = assembled(llvm, cpu, [f"v_mov_b32_dpp v0, v1 {name}" for name in controls])
    found = [sources(dpp(int.from_bytes(code[5:7], "little") & 0x1FF)) for code in codes]
    assert dict(zip(controls, found, strict=True)) == controls


def test_swizzles_as_the_assembler_encodes_them(llvm):
    codes = assembled(llvm, "gfx900", [f"ds_swizzle_b32 v0, v1 offset:swizzle({name})" for name in SWIZZLES])
    found = [sources(f"ds.swizzle(i32 %v, i32 {int.from_bytes(code[:2], 'little')})") for code in codes]
    assert dict(zip(SWIZZLES, found, strict=True)) == SWIZZLES


def test_dpp_masks_keep_the_old_value_even_with_bound_ctrl():
    result = lanes(dpp(0x112, rows=0b0100, banks=0b1001, bound_ctrl="true"))
    written = {lane: value for lane, value in result.items() if value != OLD}
    assert written == {32: 0, 33: 0, 34: 132, 35: 133, 44: 142, 45: 143, 46: 144, 47: 145}


def test_reserved_dpp_control():
    with pytest.raises(Unsupported, match="DPP control 0x100"):
        lanes(dpp(0x100))


@pytest.mark.parametrize(
    ("call", "source", "if_inactive"),
    [
        ("readlane.i32(i32 %v, i32 67)", 3, None),
        ("readlane.i32(i32 %filled, i32 3)", 3, 9),
        ("wave.shuffle.i32(i32 %v, i32 %next)", 18, None),
        ("ds.bpermute(i32 %address, i32 %v)", 18, 0),
        ("ds.permute(i32 %address, i32 %v)", 16, 0),
        ("ds.swizzle(i32 %v, i32 1055)", 16, 0),
        (dpp(0x101), 18, OLD),
        (dpp(0x101, bound_ctrl="true"), 18, 0),
        ("mov.dpp.i32(i32 %v, i32 257, i32 15, i32 15, i1 false)", 18, None),
        (f"mov.dpp8.i32(i32 %v, i32 {0o76543250})", 21, 0),
        ("permlane16.i32(i32 7, i32 %v, i32 160, i32 0, i1 false, i1 false)", 26, OLD),
        ("permlane16.i32(i32 7, i32 %v, i32 160, i32 0, i1 false, i1 true)", 26, 0),
        ("permlanex16.i32(i32 7, i32 %v, i32 160, i32 0, i1 true, i1 true)", 10, None),
        ("permlanex16.i32(i32 7, i32 %filled, i32 160, i32 0, i1 true, i1 false)", 10, 9),
        ("permlane16.var(i32 7, i32 %v, i32 %next, i1 false, i1 false)", 18, OLD),
        ("permlanex16.var(i32 7, i32 %v, i32 %next, i1 false, i1 true)", 2, 0),
        ("permlane64.i32(i32 %v)", 49, None),
    ],
)
def test_what_lane_17_reads(call, source, if_inactive):
    assert lanes(call)[17] == 100 + source
    assert lanes(call, mask=~(1 << source))[17] == if_inactive


def test_edges():
    rotate = "ds.bpermute(i32 %address, i32 %v)"
    assert [lanes(rotate)[n] for n in (31, 63)] == [132, 100]
    assert [lanes(rotate, permute_within_halves=True)[n] for n in (31, 63)] == [100, 132]
    assert lanes("wave.shuffle.i32(i32 %v, i32 %next)", 32)[31] == 100
    assert lanes("ds.permute(i32 8, i32 %v)", mask=0b11110) == {1: 0, 2: 104, 3: 0, 4: 0}
    assert lanes("permlane16.i32(i32 7, i32 %v, i32 0, i32 48, i1 false, i1 false)")[41] == 135
    assert lanes("permlane64.i32(i32 %v)", 32)[5] == 105


@pytest.mark.parametrize(
    ("type", "call", "expected"),
    [
        ("i32", "readfirstlane.i32(i32 %v)", [101] * 4),
        ("i32", "readlane.i32(i32 %v, i32 %lane)", [None] * 4),
        ("i32", "writelane.i32(i32 5, i32 2, i32 %v)", [101, 5, 104, 141]),
        ("i32", "wavefrontsize()", [64] * 4),
        ("i32", "mbcnt.lo(i32 -1, i32 0)", [1, 2, 4, 32]),
        ("i32", "mbcnt.lo(i32 10, i32 20)", [20, 21, 22, 22]),
        ("i32", "mbcnt.hi(i32 -1, i32 0)", [0, 0, 0, 9]),
        ("i64", "ballot.i64(i1 %odd)", [2 | 1 << 41] * 4),
        ("i32", "ballot.i32(i1 %odd)", [2] * 4),
        ("i1", f"inverse.ballot.i64(i64 {4 | 1 << 41})", [0, 1, 0, 1]),
        ("i64", "icmp.i64.i32(i32 %lane, i32 4, i32 36)", [6] * 4),
        ("i64", "fcmp.i64.f32(float 1.0, float 2.0, i32 4)", [0b10110 | 1 << 41] * 4),
        ("i1", "wqm.vote(i1 %odd)", [1, 1, 0, 1]),
        ("i32", "wave.reduce.add.i32(i32 5, i32 0)", [20] * 4),
        ("i32", "wave.reduce.sub.i32(i32 %lane, i32 0)", [2**32 - 48] * 4),
        ("i32", "wave.reduce.umax.i32(i32 %v, i32 0)", [141] * 4),
        ("float", "wave.reduce.fadd.f32(float 0.5, i32 0)", [0x40000000] * 4),
    ],
)
def test_under_a_partial_mask(type, call, expected):
    assert lanes(call, mask=0b10110 | 1 << 41, type=type) == dict(zip([1, 2, 4, 41], expected, strict=True))


def test_ids_follow_the_shape_of_the_group():
    ids = [lanes(f"workitem.id.{axis}()", 32, shape=(5, 4, 2), wave_index=1) for axis in "xyz"]
    assert [list(axis.values()) for axis in ids] == [[2, 3, 4, 0, 1, 2, 3, 4], [2] * 3 + [3] * 5, [1] * 8]
    assert lanes("workgroup.id.y()", mask=1, group_id=(4, 5, 6)) == {0: 5}
