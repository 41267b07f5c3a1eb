"""Addresses, merging, cures, and what is said when a cost is unknown."""

import math
import random
import re

import pytest

from tests.analysis.memory.kernels import access, costs_of, kernel, strided
from tests.support.engine import findings
from wavelens.analysis.lanes.flow import evaluator
from wavelens.analysis.memory.lines import lines_of
from wavelens.analysis.memory.reasons import assumptions_of, offsets_of, why_unknown

LOAD = access("load", 4)
BUFFER = (
    "%b = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace("
    "1) %g, i16 48, i64 4096, i32 0);"
)
POINTERS = (
    "%own = getelementptr i64, ptr addrspace(1) %g, i32 %id; "
    "%slot = getelementptr <4 x i32>, ptr addrspace(3) @lds, i32 %id;"
)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            f"%row = lshr i32 %id, 1; %swizzled = xor i32 %id, %row; %at = shl i32 %swizzled, 2; {LOAD}",
            [[0, 4, 12, 8]],
        ),
        (f"%odd = trunc i32 %id to i1; %at = select i1 %odd, i32 64, i32 8; {LOAD}", [[0, 56, 0, 56]]),
        (f"%row = mul i32 %id, %n; %at = shl i32 %row, 2; {LOAD}", [None]),
        (
            "%even = and i32 %id, 1; %on = icmp eq i32 %even, 1; %own = shl i32 %id, 3;"
            f"%at = select i1 %on, i32 %own, i32 -2147483648; {BUFFER}"
            "%x = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %b, i32 %at, i32 %n, i32 0)",
            [[None, 0, None, 16]],
        ),
        (
            f"{BUFFER} %x = call i32 @llvm.amdgcn.struct.ptr.buffer.atomic.add.i32"
            "(i32 1, ptr addrspace(8) %b, i32 %id, i32 4, i32 0, i32 0)",
            [[0, 48, 96, 144]],
        ),
        (
            (
                f"{POINTERS} call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %own, ptr addrspace("
                "3) @lds, i32 2, i32 0, i32 0)"
            ),
            [[0, 8, 16, 24], [0, 4, 8, 12]],
        ),
        (
            (
                f"{POINTERS} call void @llvm.amdgcn.global.load.async.to.lds.b64(ptr addrspace("
                "1) %own, ptr addrspace(3) %slot, i32 0, i32 0)"
            ),
            [[0, 8, 16, 24], [0, 16, 32, 48]],
        ),
        (
            f"{POINTERS} %x = call <4 x half> @llvm.amdgcn.ds.read.tr16.b64.v4f16(ptr addrspace(3) %slot)",
            [[0, 16, 32, 48]],
        ),
        (
            f"{POINTERS} %x = cmpxchg ptr addrspace(1) %own, i64 0, i64 1 monotonic monotonic",
            [[0, 8, 16, 24]],
        ),
    ],
)
def test_offsets_of_the_first_lanes(body, expected):
    costs, _ = costs_of(kernel(body), "gfx950")
    assert [(offsets := offsets_of(each)) and offsets[:4] for each in costs] == expected


def test_the_work_group_s_shape_lays_out_the_ids():
    text = kernel(f"%y = call i32 @llvm.amdgcn.workitem.id.y(); %at = shl i32 %y, 7; {LOAD}")
    [shaped], facts = costs_of(text, chosen_workgroup_size=(8, 8, 1))
    assert (shaped.cost.conflicts.degree, assumptions_of(shaped, facts)) == (4, [])
    [usual], facts = costs_of(text)
    assert usual.cost.conflicts.degree == 1
    assert "usual" in assumptions_of(usual, facts)[0]


def test_the_worst_wave_counts():
    body = f"%wave = lshr i32 %id, 6; %own = shl i32 %id, 2; %at = shl i32 %own, %wave; {LOAD}"
    [costed], _ = costs_of(kernel(body), chosen_workgroup_size=(256, 1, 1))
    assert (costed.cost.conflicts.degree, costed.cost.wave.number, offsets_of(costed)[1]) == (8, 3, 4)


def neighbours(type, count, alignment, between=""):
    """Stores side by side in each lane, with the alignment that each one's place gives it."""
    size = int(type[1:]) // 8
    steps = ["%p = getelementptr [64 x i8], ptr addrspace(3) @lds, i32 %id"]
    for at in range(count):
        own = min(alignment, at * size & -at * size or alignment)
        steps.append(f"%p{at} = getelementptr {type}, ptr addrspace(3) %p, i32 {at}")
        steps.append(
            f"%v{at} = trunc i128 %data{at % 2} to {type}; store {type} %v{at}, ptr addrspace("
            f"3) %p{at}, align {own}; {between}"
        )
    return kernel(";".join(steps), ", i128 %data0, i128 %data1")


@pytest.mark.parametrize(
    ("type", "count", "alignment", "between"),
    [
        *[("i32", 4, alignment, "") for alignment in (4, 8, 16)],
        *[("i16", 2, alignment, "") for alignment in (4,)],
        ("i32", 2, 8, ""),
        ("i32", 3, 16, ""),
        ("i64", 2, 8, ""),
        ("i32", 8, 16, ""),
        ("i32", 4, 16, 'fence syncscope("workgroup") release'),
    ],
)
def test_neighbours_are_merged_as_llc_merges_them(llvm, type, count, alignment, between):
    text = neighbours(type, count, alignment, between)
    emitted = {int(bits) // 8 for bits in re.findall(r"ds_write2?_b(\d+)", llvm.llc(text, "gfx942").stdout)}
    assert {piece.size for each in costs_of(text)[0] for piece in each.machine.pieces} == emitted


@pytest.mark.parametrize(
    ("cpu", "settings", "body", "reason"),
    [
        ("gfx942", {}, f"{POINTERS} %at = load i32, ptr addrspace(1) %own; {LOAD}", "loaded data"),
        ("gfx942", {}, f"%at = call i32 @outside(); {LOAD}", "%at, whose lanes are not known"),
        ("gfx942", {}, f"%at = xor i32 %id, %n; {LOAD}", "`xor`"),
        ("gfx942", {}, f"%at = mul i32 %id, %n; {LOAD}", "only at run time"),
        ("gfx1030", {}, f"%at = shl i32 %id, 2; {LOAD}", "not known how gfx1030"),
        ("gfx1100", {"wave_size": 64}, f"%at = shl i32 %id, 2; {LOAD}", "in wave64"),
        ("gfx950", {}, f"%half = and i32 %id, 32; %at = shl i32 %half, 3; {LOAD}", "disagree"),
        (None, {}, f"%at = shl i32 %id, 2; {LOAD}", "GPU is not known"),
    ],
)
def test_an_unknown_cost_has_a_reason(cpu, settings, body, reason):
    costs, facts = costs_of(kernel(body), cpu, **settings)
    assert costs[-1].cost.degrees.published is None
    assert reason in why_unknown(costs[-1], facts)


def test_past_the_work_limit_the_answer_is_unknown(monkeypatch):
    monkeypatch.setattr(evaluator, "MOST_NODES", 10)
    chain = ";".join(f"%v{at + 1} = add i32 %v{at}, 4" for at in range(20))
    [costed], facts = costs_of(kernel(f"%v0 = shl i32 %id, 7; {chain}; %at = add i32 %v20, 0; {LOAD}"))
    assert offsets_of(costed) is None
    assert "too large" in why_unknown(costed, facts)


def test_a_guess_is_named():
    assert any("guess" in each for each in strided("gfx1100", "store", 4, 128).guesses)
    assert not strided("gfx1100", "load", 4, 128).guesses


COLUMN = (
    "%x = and i32 %id, 31; %down = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %x; "
    "%a = load i32, ptr addrspace(3) %down;"
)


@pytest.mark.parametrize(
    ("other", "after", "cure"),
    [
        ("", "", "pad each row from 128 to 132 bytes to remove it"),
        # A wide access must stay aligned, so rows can only move by its width.
        (
            f"%at = shl i32 %id, 4; {access('store', 16)}",
            "",
            "pad each row from 128 to 144 bytes to make it 4-way",
        ),
        # Any padding or swizzle of these rows would make the lanes of an anti-diagonal or a diagonal meet.
        (
            "%at = mul i32 %x, 124;"
            + access("store", 4)
            + "; %q = getelementptr [33 x i32], ptr addrspace(3) @lds, i32 %x;"
            "store i32 0, ptr addrspace(3) %q",
            "",
            None,
        ),
        ("%at = load i32, ptr addrspace(3) %down;" + access("store", 4), "", None),
        ("call void @outside(ptr addrspace(3) @lds)", "", None),
        ("", "define void @other() {\nstore i32 0, ptr addrspace(3) @lds\nret void\n}", None),
    ],
)
def test_a_cure_is_named_only_if_it_harms_no_access(other, after, cure):
    [result] = findings(kernel(COLUMN + other, after=after), "lds-bank-conflict", mcpu="gfx1100")
    assert (result.message.partition("; ")[2] or None) == cure


@pytest.mark.parametrize("seed", range(20))
def test_lines_are_those_of_the_bytes_one_by_one(seed):
    rng = random.Random(seed)
    size, reach = rng.choice([1, 4, 6, 16]), rng.choice([40, 400, 40_000])
    addresses = [
        rng.randrange(-reach, reach) if lane < 2 or rng.random() < 0.8 else None for lane in range(64)
    ]
    rows = [rng.randrange(3) for _ in addresses]
    pairs = (pair for pair in zip(rows, addresses, strict=True) if pair[1] is not None)
    touched = {(row, start + at) for row, start in pairs for at in range(size)}
    lines = {(row, byte // 128) for row, byte in touched}
    assert lines_of(addresses, rows, size, 128) == (len(lines), math.ceil(len(touched) / 128))
