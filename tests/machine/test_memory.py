"""Buffers' range checks, copies to LDS, atomics, and what a kernel can learn of its launch."""

import numpy as np
import pytest

from tests.machine.support import kernel, outcome_of, results
from wavelens.machine.launch import Buffer

WORDS = np.arange(100, 356, dtype=np.int32)
DATA = "ptr addrspace(1) %data"
LDS = "@tile = addrspace(3) global [256 x i32] poison"


def descriptor(size, flags=0, stride=0):
    operands = f"{DATA}, i16 {stride}, i64 {size}, i32 {flags}"
    return f"""%buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc({operands})
%offset = shl i32 %id, 2
"""


def buffer_load(offset="%offset", scalar_offset=0):
    operands = f"ptr addrspace(8) %buffer, i32 {offset}, i32 {scalar_offset}, i32 0"
    return f"%result = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32({operands})"


@pytest.mark.parametrize(
    ("mcpu", "flags", "admitted"),
    [("gfx942", 0, 3), ("gfx1100", 3 << 28, 3), ("gfx1100", 2 << 28, 5), ("gfx1250", 0, 3)],
)
def test_a_load_past_the_descriptors_size_gives_zero(mcpu, flags, admitted):
    loaded = results(kernel(descriptor(12, flags) + buffer_load(), DATA), WORDS, items=5, mcpu=mcpu)
    assert loaded == [*WORDS[:admitted], *[0] * (5 - admitted)]


def test_the_scalar_offset_is_not_checked():
    text = kernel(descriptor(8) + buffer_load(scalar_offset=40), DATA)
    assert results(text, WORDS, items=3) == [110, 111, 0]


def test_a_store_past_the_descriptors_size_is_dropped():
    operands = "i32 7, ptr addrspace(8) %buffer, i32 %offset, i32 0, i32 0"
    store = f"call void @llvm.amdgcn.raw.ptr.buffer.store.i32({operands})"
    outcome = outcome_of(kernel(f"{descriptor(8)}{store}\n%result = add i32 0, 0", DATA), WORDS, items=4)
    assert outcome.arrays[1][0][:4].tolist() == [7, 7, 102, 103]
    assert WORDS[0] == 100


def test_a_structured_load_has_its_index_checked():
    operands = "ptr addrspace(8) %buffer, i32 %id, i32 4, i32 0, i32 0"
    load = f"%result = call i32 @llvm.amdgcn.struct.ptr.buffer.load.i32({operands})"
    assert results(kernel(descriptor(2, stride=16) + load, DATA), WORDS, items=3) == [101, 105, 0]


def test_a_fat_pointer():
    body = """%fat = addrspacecast ptr addrspace(8) %buffer to ptr addrspace(7)
%own = getelementptr i32, ptr addrspace(7) %fat, i32 %id
%result = load i32, ptr addrspace(7) %own"""
    assert results(kernel(descriptor(8) + body, DATA), WORDS, items=3) == [100, 101, 0]


@pytest.mark.parametrize(("left", "landed"), [(2, 0), (1, 100), (0, 100 + 101)])
def test_a_copy_to_lds_lands_only_at_its_wait(left, landed):
    def copy(number):
        return f"""
%to{number} = getelementptr i32, ptr addrspace(3) @tile, i32 {64 * number}
store i32 0, ptr addrspace(3) %to{number}
%from{number} = getelementptr i32, {DATA}, i32 {number}
call void @llvm.amdgcn.global.load.async.lds(ptr addrspace(1) %from{number},
  ptr addrspace(3) %to{number}, i32 4, i32 0, i32 0)
call void @llvm.amdgcn.asyncmark()"""

    body = f"""{copy(0)}{copy(1)}
call void @llvm.amdgcn.wait.asyncmark(i16 {left})
%first = load i32, ptr addrspace(3) %to0
%second = load i32, ptr addrspace(3) %to1
%result = add i32 %first, %second"""
    assert results(kernel(body, DATA, LDS), WORDS, items=1, mcpu="gfx950") == [landed]


@pytest.mark.parametrize(
    ("update", "combine"),
    [
        ("add", lambda old, own: old + own),
        ("xchg", lambda old, own: own),
        ("nand", lambda old, own: ~(old & own)),
        ("max", max),
        ("uinc_wrap", lambda old, own: 0 if old >= own else old + 1),
    ],
)
def test_lanes_that_update_one_place_take_turns(update, combine):
    body = f"""%which = urem i32 %id, 3
%slot = getelementptr i32, {DATA}, i32 %which
%result = atomicrmw {update} ptr addrspace(1) %slot, i32 %id monotonic"""
    memory, found = [5, 40, 2], []
    outcome = outcome_of(kernel(body, DATA), np.array(memory, np.int32), items=100)
    for item in range(100):
        found.append(memory[item % 3])
        memory[item % 3] = combine(memory[item % 3], item)
    assert [outcome.arrays[place][0].tolist() for place in (0, 1)] == [found, memory]


def test_the_far_end_of_a_huge_buffer():
    body = f"""%far = getelementptr i8, {DATA}, i64 19999999996
store i32 77, ptr addrspace(1) %far
%result = load i32, ptr addrspace(1) %far"""
    assert results(kernel(body, DATA), Buffer(20 * 10**9), items=1) == [77]


def test_an_array_keeps_its_strides():
    body = f"%own = getelementptr i32, {DATA}, i32 %id\n%result = load i32, ptr addrspace(1) %own"
    assert results(kernel(body, DATA), np.asfortranarray(WORDS[:4].reshape(2, 2)), items=4) == [
        100,
        102,
        101,
        103,
    ]


def test_an_array_that_is_given_twice_is_one_allocation():
    text = kernel(
        f"store i32 5, {DATA}\n%result = load i32, ptr addrspace(1) %alias",
        f"{DATA}, ptr addrspace(1) %alias",
    )
    assert results(text, WORDS, WORDS, items=1) == [5]
    assert results(text, WORDS, WORDS.copy(), items=1) == [100]


@pytest.mark.parametrize(
    ("packet", "offset", "type", "expected"),
    [
        ("implicitarg", 4, "i32", 3),
        ("implicitarg", 12, "i16", 5),
        ("implicitarg", 64, "i16", 2),
        ("dispatch", 4, "i16", 5),
        ("dispatch", 12, "i32", 10),
        ("kernarg.segment", 8, "i16", 321),
    ],
)
def test_what_the_runtime_fills_in(packet, offset, type, expected):
    body = f"""%packet = call ptr addrspace(4) @llvm.amdgcn.{packet}.ptr()
%field = getelementptr i8, ptr addrspace(4) %packet, i32 {offset}
%value = load {type}, ptr addrspace(4) %field
%wide = zext {type} %value to i64
%result = trunc i64 %wide to i32"""
    assert results(kernel(body, "i16 %n"), 321, items=5, grid=(2, 3, 1)) == [expected] * 5


def test_a_host_call_stops_the_run_and_is_no_null_pointer():
    body = """%packet = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
%field = getelementptr i8, ptr addrspace(4) %packet, i32 80
%calls = load ptr addrspace(1), ptr addrspace(4) %field
%result = load i32, ptr addrspace(1) %calls"""
    assert "`printf`" in outcome_of(kernel(body)).reason


def test_a_variable_with_an_initialiser_that_points_to_another():
    rest = """@words = addrspace(1) global { i8, [2 x i32] } { i8 1, [2 x i32] [i32 20, i32 30] }
@last = addrspace(4) constant ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @words, i64 8)"""
    body = """%pointer = load ptr addrspace(1), ptr addrspace(4) @last
%result = load i32, ptr addrspace(1) %pointer"""
    assert results(kernel(body, rest=rest), items=1) == [30]


def test_overlapping_and_masked_moves():
    body = f"""%next = getelementptr i32, {DATA}, i32 1
call void @llvm.memmove(ptr addrspace(1) %next, {DATA}, i32 160, i1 false)
call void @llvm.masked.store(<2 x i32> <i32 1, i32 2>, {DATA}, <2 x i1> <i1 true, i1 false>)
%result = add i32 0, 0"""
    assert outcome_of(kernel(body, DATA), WORDS, items=1).arrays[1][0][:42].tolist() == [
        1,
        *range(100, 140),
        141,
    ]
