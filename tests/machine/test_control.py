"""Barriers, limits, and the ways in which a run can end."""

import numpy as np
import pytest

from tests.machine.support import kernel, outcome_of, results
from wavelens.machine.endings import Ending
from wavelens.machine.launch import Buffer, Order

LDS = "@tile = addrspace(3) global [128 x i32] poison"
WRITE_OWN = """
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  store i32 %id, ptr addrspace(3) %own"""
READ_MIRROR = """
  %mirror = xor i32 %id, 127
  %other = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = load i32, ptr addrspace(3) %other"""
MIRRORED = list(range(127, -1, -1))
BARRIER = "\n  call void @llvm.amdgcn.s.barrier()"


@pytest.mark.parametrize("order", Order)
def test_barriers_match_by_count_and_not_by_line(order):
    body = f"""
  %is_first = icmp ult i32 %id, 64
  br i1 %is_first, label %early, label %late
early:{BARRIER}{BARRIER}
  br label %join
late:{BARRIER}
  %slot = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  store i32 %id, ptr addrspace(3) %slot{BARRIER}
  br label %join
join:
  %upper = or i32 %id, 64
  %other = getelementptr i32, ptr addrspace(3) @tile, i32 %upper
  %result = load i32, ptr addrspace(3) %other"""
    assert results(kernel(body, rest=LDS), order=order) == [*range(64, 128)] * 2


@pytest.mark.parametrize("order", Order)
def test_a_split_barrier(order):
    halves = (
        "\n  call void @llvm.amdgcn.s.barrier.signal(i32 -1)\n  call void @llvm.amdgcn.s.barrier.wait(i16 -1)"
    )
    assert (
        results(kernel(WRITE_OWN + halves + READ_MIRROR, rest=LDS), mcpu="gfx1201", order=order) == MIRRORED
    )


def test_a_race_shows_only_when_waves_run_one_at_a_time():
    text = kernel(WRITE_OWN + READ_MIRROR, rest=LDS)
    assert results(text) == MIRRORED
    assert results(text, order=Order.FIRST_TO_LAST)[:64] != MIRRORED[:64]
    assert results(text, order=Order.LAST_TO_FIRST)[64:] != MIRRORED[64:]


def test_a_barrier_does_not_wait_for_a_wave_that_has_ended():
    body = f"""
  %leaves = icmp ult i32 %id, 64
  br i1 %leaves, label %gone, label %stays
gone:
  ret void
stays:{BARRIER}
  %result = add i32 %id, 0"""
    assert results(kernel(body)) == [-1] * 64 + [*range(64, 128)]


SPIN_OR_WAIT = f"""
  %spins = icmp ult i32 %id, 64
  br i1 %spins, label %spin, label %wait
spin:
  %flag = load volatile i32, ptr addrspace(1) %signal
  %is_set = icmp ne i32 %flag, 0
  br i1 %is_set, label %wait, label %spin
wait:{BARRIER}
  store volatile i32 1, ptr addrspace(1) %signal
  %result = add i32 %id, 0"""


def test_a_deadlock_says_where_each_wave_stands():
    outcome = outcome_of(kernel(SPIN_OR_WAIT, "ptr addrspace(1) %signal"), np.zeros(1, np.int32), items=192)
    assert outcome.ending is Ending.NEVER_ENDS
    assert [(waves, place.block.name, doing) for waves, place, doing in outcome.standings] == [
        ((0,), "spin", "repeating a loop in which nothing changes"),
        ((1, 2), "wait", "waiting at a barrier"),
    ]
    assert outcome.steps < 2000


def test_a_wait_for_a_later_work_group_is_not_called_endless():
    outcome = outcome_of(
        kernel(SPIN_OR_WAIT, "ptr addrspace(1) %signal"), np.zeros(1, np.int32), grid=(2, 1, 1)
    )
    assert outcome.ending is Ending.NOT_MODELLED
    assert "another work-group" in outcome.reason


COUNTING = """
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %result, %loop ]
  %result = add i32 %count, 1
  %goes_on = icmp ult i32 %result, %limit
  br i1 %goes_on, label %loop, label %done
done:"""


def test_a_long_loop_ends_or_meets_the_step_limit():
    text = kernel(COUNTING, "i32 %limit")
    assert results(text, 1000) == [1000] * 128
    outcome = outcome_of(text, 1000, max_steps=500)
    assert outcome.ending is Ending.STEP_LIMIT
    assert [each.waves for each in outcome.standings] == [(0, 1)]


def test_a_loop_that_changes_only_memory_is_not_called_endless():
    body = """
  br label %loop
loop:
  %old = load i32, ptr addrspace(1) %counter
  %result = add i32 %old, 1
  store i32 %result, ptr addrspace(1) %counter
  %goes_on = icmp ult i32 %result, 500
  br i1 %goes_on, label %loop, label %done
done:"""
    assert results(kernel(body, "ptr addrspace(1) %counter"), Buffer(4)) == [500] * 128


@pytest.mark.parametrize(
    ("line", "ending", "reason"),
    [
        ("call void @llvm.trap()", Ending.TRAPPED, "llvm.trap"),
        ("call void @llvm.assume(i1 false)", Ending.BROKEN_ASSUMPTION, "llvm.assume"),
        ("call void @unknown()", Ending.NOT_MODELLED, "unknown"),
        ('call void asm sideeffect "v_mov_b32 v0, 0", ""()', Ending.NOT_MODELLED, "assembly"),
        ("%time = call i64 @llvm.amdgcn.s.memtime()", Ending.NOT_MODELLED, "s.memtime"),
        ("call void @llvm.amdgcn.s.setreg(i32 2049, i32 1)", Ending.NOT_MODELLED, "s.setreg"),
        ("%wrong = call float @forever()", Ending.NOT_MODELLED, "result type"),
        ("call void @forever()", Ending.MEMORY_LIMIT, "1000 deep"),
    ],
)
def test_a_run_stops_only_if_a_lane_gets_there(line, ending, reason):
    body = f"""
  %is_chosen = icmp eq i32 %id, %chosen
  br i1 %is_chosen, label %odd, label %done
odd:
  {line}
  br label %done
done:
  %result = add i32 %id, 0"""
    rest = "declare void @unknown()\ndefine void @forever() {\n  call void @forever()\n  ret void\n}"
    text = kernel(body, "i32 %chosen", rest)
    assert results(text, 999) == [*range(128)]
    outcome = outcome_of(text, 70)
    assert (outcome.ending, outcome.instruction.source_text.strip()) == (ending, line)
    assert reason in outcome.reason


def test_the_memory_limit(monkeypatch):
    monkeypatch.setattr("wavelens.machine.memory.storage.MAX_MEMORY_BYTES", 100_000)
    body = (
        "%far = getelementptr [4096 x i8], ptr addrspace(1) %big, i32 %id\nstore i8 1, ptr addrspace(1) %far"
    )
    text = kernel(f"{body}\n%result = add i32 0, 0", "ptr addrspace(1) %big")
    assert results(text, Buffer(20 << 30), items=64) == [0] * 64
    assert outcome_of(text, Buffer(20 << 30), items=256).ending is Ending.MEMORY_LIMIT
