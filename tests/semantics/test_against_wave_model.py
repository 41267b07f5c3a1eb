"""Each cross-lane operation against the wave model, with seeded operands, immediates and masks."""

import random

import numpy as np
import pytest

from tests.semantics.support import group_of, lanes_of, returned_by
from tests.support.ir import function_of
from tests.wave_model import random_masks, run
from tests.wave_model.cross_lane import INTRINSICS, REDUCTIONS
from wavelens.semantics.arrays.values import POISON, add_marks

DPP_CONTROLS = [*range(0, 0x100, 7), *range(0x101, 0x110), *range(0x111, 0x120), *range(0x121, 0x130)]
DPP_CONTROLS += [*range(0x150, 0x170), *[0x130, 0x134, 0x138, 0x13C, 0x140, 0x141, 0x142, 0x143] * 4]
ROW = "i32 %old, i32 %x, i32 %u, i32 {word}, i1 {bit}, i1 {other_bit}"
DPP = "i32 %x, i32 {control}, i32 {rows}, i32 {banks}, i1 {bit}"
# `%u` is uniform. `%i` is a lane, and `%address` four times one; either may lie past the wave.
CALLS = {
    "mbcnt.lo": ("i32", "i32 %x, i32 %old"),
    "mbcnt.hi": ("i32", "i32 %x, i32 %old"),
    "readfirstlane": ("i32", "i32 %x"),
    "readlane": ("i32", "i32 %x, i32 {lane}"),
    "writelane": ("i32", "i32 %u, i32 {lane}, i32 %old"),
    "ballot": ("i{wave}", "i1 %c"),
    "inverse.ballot": ("i1", "i{wave} {wave_word}"),
    "icmp": ("i{wave}", "i32 %x, i32 %old, i32 {integer_predicate}"),
    "fcmp": ("i{wave}", "float %f, float 2.0, i32 {float_predicate}"),
    "wqm.vote": ("i1", "i1 %c"),
    "set.inactive": ("i32", "i32 %x, i32 7"),
    "wave.shuffle": ("i32", "i32 %x, i32 %i"),
    "ds.bpermute": ("i32", "i32 %address, i32 %x"),
    "ds.permute": ("i32", "i32 %address, i32 %x"),
    "ds.swizzle": ("i32", "i32 %x, i32 {pattern}"),
    "update.dpp": ("i32", f"i32 %old, {DPP}"),
    "mov.dpp": ("i32", DPP),
    "mov.dpp8": ("i32", "i32 %x, i32 {selectors}"),
    "permlane16": ("i32", ROW),
    "permlanex16": ("i32", ROW),
    "permlane16.var": ("i32", "i32 %old, i32 %x, i32 %i, i1 {bit}, i1 {other_bit}"),
    "permlanex16.var": ("i32", "i32 %old, i32 %x, i32 %i, i1 {bit}, i1 {other_bit}"),
    "permlane64": ("i32", "i32 %x"),
    "wavefrontsize": ("i32", ""),
    **{
        f"wave.reduce.{name}": ("float", "float %f, i32 0") if name[0] == "f" else ("i32", "i32 %x, i32 0")
        for name in REDUCTIONS
    },
}


def test_every_operation_of_the_model_is_covered():
    assert {name for name in INTRINSICS if name not in CALLS and ".id" not in name} == set()


def random_call(name, rng, wave):
    result, operands = CALLS[name]
    swizzles = [
        rng.getrandbits(15),
        0x8000 | rng.getrandbits(8),
        0xC000 | rng.getrandbits(11),
        0xE000 | rng.getrandbits(5),
    ]
    text = (
        f"define {result} @f(i32 %x, i32 %old, i32 %i, i32 %address, i32 inreg %u, i1 %c, float %f) {{{{\n"
        f"%r = call {result} @llvm.amdgcn.{name}({operands})\nret {result} %r\n}}}}"
    )
    return text.format(
        wave=wave,
        wave_word=rng.getrandbits(wave),
        word=rng.getrandbits(32),
        lane=rng.randrange(wave + 8),
        bit=rng.choice(["true", "false"]),
        other_bit=rng.choice(["true", "false"]),
        control=rng.choice(DPP_CONTROLS),
        rows=rng.choice([15, rng.randrange(16)]),
        banks=rng.choice([15, rng.randrange(16)]),
        selectors=rng.getrandbits(24),
        pattern=rng.choice(swizzles),
        integer_predicate=rng.randrange(32, 42),
        float_predicate=rng.randrange(16),
    )


@pytest.mark.parametrize("name", CALLS)
def test_every_lane_agrees(name):
    rng, defined = random.Random(name), 0
    for cpu, wave in (("gfx942", 64), ("gfx1100", 64), ("gfx1100", 32), ("gfx1200", 64)):
        masks = random_masks(wave, rng.random())
        for mask in masks if "{" in CALLS[name][1] else masks[3::2]:
            text, draw = random_call(name, rng, wave), np.random.default_rng(rng.getrandbits(32))
            arguments = [
                *(draw.integers(limit, size=wave, dtype=np.uint32) for limit in (1 << 32, 1 << 32, 80, 320)),
                draw.integers(1 << 32, size=1, dtype=np.uint32),
                draw.random(wave) < 0.3,
                # Sums of these are exact in any order.
                draw.integers(-8, 8, size=wave).astype(np.float32),
            ]
            if rng.random() < 0.2:
                arguments[0] = add_marks(arguments[0], np.where(draw.random(wave) < 0.1, POISON, 0))
            given = [lanes_of(each, wave) for each in arguments]
            expected = run(text, None, given, wave, mask, permute_within_halves=cpu == "gfx1100").returned
            group = group_of(wave, mask)
            group.doubts_defined_reads = False
            lanes = lanes_of(returned_by(function_of(text), arguments, group, cpu), wave)
            assert {lane: lanes[lane] for lane in expected} == expected, (text, cpu, hex(mask))
            defined += sum(each is not None for each in expected.values())
    assert defined > 200
