"""Joining the steps that move elements changes no element, and no mark."""

import random

import pytest

from tests.machine.support import facts_of
from wavelens.engine.steps import finish
from wavelens.machine.launch import Launch
from wavelens.machine.program import Program
from wavelens.machine.recording import Recorder
from wavelens.machine.running import run


def random_moves(seed):
    rng = random.Random(seed)
    lines = [
        "%id = call i32 @llvm.amdgcn.workitem.id.x()",
        "%splat = insertelement <8 x i32> %v, i32 %id, i32 0",
    ]
    lines.append("%rising = add <8 x i32> %splat, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>")
    scalars, vectors = ["%id", "9"], {8: ["%rising", "%v", "poison"], 2: ["poison", "<i32 5, i32 undef>"]}
    for number in range(40):
        count, name = rng.choice([2, 8]), f"%m{number}"
        first, second = (f"<{count} x i32> {rng.choice(vectors[count][-4:])}" for _ in range(2))
        kind = rng.choice(["extract", "insert", "insert", "shuffle"])
        if kind == "extract":
            lines.append(f"{name} = extractelement {first}, i32 {rng.randrange(count)}")
            scalars.append(name)
            continue
        if kind == "insert":
            lines.append(
                f"{name} = insertelement {first}, i32 {rng.choice(scalars)}, i32 {rng.randrange(count)}"
            )
        else:
            places, start, count = 2 * count, rng.randrange(count), rng.choice([2, 8])
            picks = [rng.choice([(start + n) % places] * 6 + [0, "poison"]) for n in range(count)]
            mask = ", ".join(f"i32 {pick}" for pick in picks)
            lines.append(f"{name} = shufflevector {first}, {second}, <{count} x i32> <{mask}>")
        vectors[count].append(name)
        if rng.random() < 0.3:
            lines.append(f"%used{number} = bitcast <{count} x i32> {name} to <{count} x i32>")
    lines.append(f"%used = bitcast i32 {scalars[-1]} to i32")
    return "define amdgpu_kernel void @k(<8 x i32> %v) {\n" + "\n".join(lines) + "\nret void\n}\n"


@pytest.mark.parametrize("seed", range(25))
def test_fused_steps_equal_single_ones(seed):
    facts = facts_of(random_moves(seed))
    uses = [each for each in facts.function.instructions if each.opcode == "bitcast"]

    def shown(watch):
        recorder = Recorder(watch)
        finish(run(Program(facts), Launch((tuple(range(100, 108)),), (3, 1, 1), 64), [recorder]))
        return [recorder.values(each, recorder.passes(each, 0)[0], 0) for each in uses]

    # A step that is watched stays as it is.
    assert shown(uses.__contains__) == shown(lambda _: True)
