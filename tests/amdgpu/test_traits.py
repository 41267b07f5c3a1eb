import re

import pytest

from wavelens.amdgpu.intrinsics import base_names
from wavelens.amdgpu.traits import UNKNOWN, MemoryEffect, traits_of

# These are convergent only to keep their place, or to keep their operands in scalar registers.
NOT_AMONG_LANES = (
    r".*(wwm|wqm)|set\.inactive.*|init\..*|call\.whole\.wave|cs\.chain|endpgm|unreachable|inverse\.ballot"
    r"|s\.(bitreplicate|quadmask)|permlane\.idx\.gen|iglp\.opt|sched\..*|wave\.barrier|ds\.gws\.(init|sema).*"
    r"|s\.barrier\.(init|join|leave)|s\.(get|wakeup)\..*barrier.*|s\.wakeup\.barrier|ds\.atomic\..*barrier.*"
    r"|cluster\.load\..*|.*\.load\.monitor\..*|cooperative\.atomic\..*|tensor\..*|image\.(sample|gather4)\..*"
)


def test_no_convergent_intrinsic_is_overlooked():
    convergent = (name for name in base_names() if traits_of(name).is_convergent)
    left = (name for name in convergent if not traits_of(name).is_cross_lane)
    assert [name for name in left if not re.fullmatch(NOT_AMONG_LANES, name)] == []


@pytest.mark.parametrize(
    "name", ["permlane.xor", "permlane.bcast", "ds.read.tr16.b64", "wmma.f64.16x16x4.f64"]
)
def test_later_lane_operations_are_cross_lane(name):
    assert traits_of(name).is_cross_lane


@pytest.mark.parametrize("name", ["mbcnt.lo", "interp.p1", "image.sample.lz.2d", "s.wqm", "llvm.fabs", None])
def test_others_are_not(name):
    assert not traits_of(name).is_cross_lane


def test_an_unknown_name_may_do_anything_to_memory():
    assert traits_of("llvm.not.yet") is UNKNOWN
    assert UNKNOWN.memory is MemoryEffect.WRITES


CALLS = {
    "permlane.xor": "i32 @llvm.amdgcn.permlane.xor(i32 %x, i32 1, i32 8)",
    "wave.reduce.add": "i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %x, i32 0)",
    "ds.append": "i32 @llvm.amdgcn.ds.append.p3(ptr addrspace(3) null, i1 false)",
    "s.getreg": "i32 @llvm.amdgcn.s.getreg(i32 1)",
    "s.barrier.signal.isfirst": "i1 @llvm.amdgcn.s.barrier.signal.isfirst(i32 -1)",
    "perm": "i32 @llvm.amdgcn.perm(i32 %x, i32 %x, i32 %x)",
    "llvm.readcyclecounter": "i64 @llvm.readcyclecounter()",
    "llvm.umax": "i32 @llvm.umax.i32(i32 %x, i32 1)",
}


def test_the_pure_ones_are_those_that_opt_deletes_when_unused(llvm):
    body = "\n".join(f"call {call}" for call in CALLS.values())
    text = llvm.opt(f"define void @f(i32 %x) {{\n{body}\nret void\n}}", "dce", "gfx1250").stdout
    deleted = {name for name, call in CALLS.items() if f"call {call}" not in text}
    assert deleted == {name for name in CALLS if traits_of(name).is_pure}
