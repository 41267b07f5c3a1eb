"""Seeded random programs keep every lane's results through fix-all."""

import random
import re

import pytest

from tests.support.engine import fixed
from tests.support.lanes import fixed_alike, function_text
from tests.wave_model import assert_same_lanes, random_masks
from tests.wave_model.random_cfg import random_kernel

UNIFORM_FOLDS = ["uniform-lane-read", "uniform-shuffle-index", "uniform-ballot", "uniform-readfirstlane"]
PROBES = [
    ["%P = call i32 @@readfirstlane.i32(i32 %V)"],
    ["%P = call i32 @@wave.shuffle.i32(i32 %V, i32 %tid)"],
    ["%P = call i32 @@wave.shuffle.i32(i32 %tid, i32 %V)"],
    [
        "%P.active = call i64 @@ballot.i64(i1 true)",
        "%P.first = call i64 @llvm.cttz.i64(i64 %P.active, i1 true)",
        "%P.lane = trunc i64 %P.first to i32",
        "%P = call i32 @@readlane.i32(i32 %V, i32 %P.lane)",
    ],
    [
        "%P.odd = trunc i32 %V to i1",
        "%P.votes = call i64 @@ballot.i64(i1 %P.odd)",
        "%P.none = icmp eq i64 %P.votes, 0",
        "%P = zext i1 %P.none to i32",
    ],
]


def with_probes(kernel, rng):
    """After each computed value, reads one of its operands across lanes and passes the result out."""

    def probed(match):
        name, operand = match.groups()
        lines = [*rng.choice(PROBES), "call void @observe(i32 %P)"]
        text = "".join(f"\n  {line}" for line in lines).replace("@@", "@llvm.amdgcn.")
        return match[0] + text.replace("%P", f"{name}.probe").replace("%V", operand)

    return re.sub(r"(%(?:v|trips)\d+) = \w+ i32 (%\w+),.*", probed, kernel) + "declare void @observe(i32)\n"


@pytest.mark.parametrize("seed", range(16))
def test_uniform_folds_in_random_control_flow(seed):
    before = with_probes(random_kernel(seed, irreducible=seed % 4 == 3), random.Random(seed))
    after = fixed(before, UNIFORM_FOLDS)
    assert after != before
    assert_same_lanes(before, after, 32, seed, masks=random_masks(32, seed)[2:7])


def random_chain(rng):
    lines, value = ["%scalar = xor i32 %u, 5"], "%x"
    for n in range(rng.randint(1, 5)):
        if rng.random() < 0.3:
            out, back, type = rng.choice(
                [("zext", "trunc", "i64"), ("trunc", "sext", "i16"), ("bitcast", "bitcast", "float")]
            )
            lines += [f"%c{n} = {out} i32 {value} to {type}", f"%t{n} = {back} {type} %c{n} to i32"]
        else:
            opcode = rng.choice(["add", "sub", "mul nsw", "shl", "ashr", "xor", "udiv", "srem"])
            operands = [value, rng.choice(["3", "%u", "%scalar"])]
            # A random divisor or shift would leave little that is defined.
            operands = [value, "3"] if opcode in ("udiv", "srem", "shl", "ashr") else rng.sample(operands, 2)
            lines.append(f"%t{n} = {opcode} i32 {', '.join(operands)}")
        value = f"%t{n}"
    lines.append(f"%last = add i32 {value}, 1")
    read = rng.choice(["readfirstlane.i32(i32 %last)", "readlane.i32(i32 %last, i32 %u)"])
    return [*lines, f"%r = call i32 @@{read}", "ret i32 %r"]


@pytest.mark.parametrize("seed", range(30))
def test_hoisting_through_random_chains(seed):
    text = function_text("i32 @f(i32 %x, i32 inreg %u)", random_chain(random.Random(seed)), "gfx1100")
    fixed_alike(text, "hoistable-lane-read", 32, seed)


@pytest.mark.parametrize("size", [32, 64])
def test_random_lane_indices(size):
    rng = random.Random(size)
    lines = []
    for n in range(40):
        value = "%u"
        for step in range(3):
            opcode = rng.choice(["and", "or", "xor", "add", "sub"])
            operands = [value, str(rng.choice([31, 63, 255, 32, 64, 96, -32, -64, 1, 30]))]
            value = f"%i{n}.{step}"
            lines.append(f"{value} = {opcode} i32 {', '.join(rng.sample(operands, 2))}")
        lines += [
            f"%r{n} = call i32 @@writelane.i32(i32 -1, i32 {value}, i32 %x)",
            f"call void @observe(i32 %r{n})",
        ]
    text = function_text("void @f(i32 %x, i32 inreg %u)", [*lines, "ret void"], "gfx1030", size)
    fixed_alike(text, "unused-lane-index-bits", size)
