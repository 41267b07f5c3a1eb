"""Joining the steps that move elements changes no element, and no mark."""

import random

import pytest

from tests.machine.support import facts_of, kernel, results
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


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 2, 1, 3), (3, 0, 1, 2)])
@pytest.mark.parametrize("passes", ["add i32 0, 3", "and i32 %id, 3"])
def test_a_vector_that_goes_round_a_loop_as_its_elements(order, passes):
    """Lanes may leave in different passes, and the elements may come back in other places."""
    lines = [
        f"%passes = {passes}",
        "br label %loop",
        "loop:",
        "%pass = phi i32 [ 0, %entry ], [ %next, %loop ]",
    ]
    lines += [f"%in{at} = phi i32 [ %id, %entry ], [ %out{order[at]}, %loop ]" for at in range(4)]
    lines += [
        f"%v{at} = insertelement <4 x i32> {f'%v{at - 1}' if at else 'poison'}, i32 %in{at}, i32 {at}"
        for at in range(4)
    ]
    lines += ["%grown = mul <4 x i32> %v3, <i32 2, i32 3, i32 5, i32 7>"]
    lines += [f"%out{at} = extractelement <4 x i32> %grown, i32 {at}" for at in range(4)]
    lines += ["%next = add i32 %pass, 1", "%again = icmp ult i32 %pass, %passes"]
    lines += ["br i1 %again, label %loop, label %done", "done:"]
    lines += ["%low = sub i32 %out0, %out1", "%high = xor i32 %out2, %out3", "%result = add i32 %low, %high"]

    def expected(item):
        elements = [item] * 4
        for _ in range(1 + (item % 4 if "%id" in passes else 3)):
            grown = [each * factor for each, factor in zip(elements, (2, 3, 5, 7), strict=True)]
            elements = [grown[at] for at in order]
        return (grown[0] - grown[1] + (grown[2] ^ grown[3])) % 2**32

    assert [each % 2**32 for each in results(kernel("\n".join(lines)))] == list(map(expected, range(128)))
