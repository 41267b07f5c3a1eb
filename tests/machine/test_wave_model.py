"""The machine agrees with the wave model, which shares no code with it, on seeded random kernels."""

import random

import numpy as np
import pytest

from tests import wave_model
from tests.machine.support import facts_of
from tests.wave_model.random_cfg import random_kernel
from wavelens.engine.steps import finish
from wavelens.machine.launch import Launch, Order
from wavelens.machine.listener import Listener
from wavelens.machine.program import Program
from wavelens.machine.running import run
from wavelens.semantics.arrays.values import data_of, in_every_lane


class History(Listener):
    """Every value that each name had in each work-item, in order."""

    def __init__(self):
        self.values = {}

    def group_started(self, group):
        self.group = group

    def watches(self, instruction):
        return instruction.name is not None

    def computed(self, instruction, operands, result):
        numbers = in_every_lane(data_of(result), self.group.size).tolist()
        for item in self.group.lanes.indices.tolist():
            self.values.setdefault((instruction.text, item), []).append(int(numbers[item]))
        return result


def modelled(text, numbers, wave_size, items, mask):
    stores, history = np.full(items, 7, np.uint32), {}
    for first in range(0, items, wave_size):

        def observe(_, name, by_lane, first=first):
            for lane, value in by_lane.items():
                history.setdefault((name, first + lane), []).append(value)

        setup = {"shape": (items, 1, 1), "wave_index": first // wave_size, "observe": observe}
        for store in wave_model.run(text, None, [0, *numbers], wave_size, mask >> first, **setup).stores:
            stores[store.address // 4] = store.value
    return stores, history


@pytest.mark.parametrize("seed", range(60))
def test_random_control_flow(seed):
    """`readfirstlane` makes the values depend on where the lanes reconverge."""
    rng, is_irreducible = random.Random(seed), seed % 3 == 0
    text = random_kernel(seed, irreducible=is_irreducible)
    if is_irreducible:
        # LLVM leaves open where lanes meet in a loop with several entries.
        text = text.replace("call i32 @llvm.amdgcn.readfirstlane.i32(", "call i32 @llvm.bswap.i32(")
        text += "declare i32 @llvm.bswap.i32(i32)\n"
    wave_size, items = rng.choice([32, 64]), rng.randint(40, 100)
    mask = rng.choice([-1, rng.getrandbits(items) | 1]) & (1 << items) - 1
    numbers = rng.randrange(8), rng.randrange(8)
    stores, values = modelled(text, numbers, wave_size, items, mask)
    program, history = Program(facts_of(text, "gfx1100", wave_size)), History()
    for order in Order:
        arguments = np.full(items, 7, np.uint32), *numbers
        launch = Launch(arguments, (items, 1, 1), wave_size, exec_mask=mask, order=order)
        outcome = finish(run(program, launch, [history] if order is Order.TOGETHER else []))
        np.testing.assert_array_equal(outcome.arrays[0][0], stores)
    compared = [
        key for key in values if not key[0].startswith(("%slot", "%out")) and key[0] not in ("%u", "%w")
    ]
    assert compared
    assert {key: history.values[key] for key in compared} == {key: values[key] for key in compared}
