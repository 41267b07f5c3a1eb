from random import Random

import pytest

from tests.support.engine import fixed
from tests.support.random_vectors import function_of, random_mask, split_functions
from tests.support.vector_model import observed, refines

RULE = "store-default-components"
SCALARS = ["%x", "%x", "%y", "0.0", "0.0", "-0.0", "1.0", "undef", "poison"]


def image_store(data, dmask):
    arguments = f"{data}, i32 {dmask}, i32 %at, <8 x i32> %image, i32 0, i32 0"
    return f"call void @llvm.amdgcn.image.store.1d({arguments})"


def random_store(random):
    lines = []
    data = "<4 x float> " + random.choice(["poison", "undef", "zeroinitializer", "%given"])
    for number in range(random.randint(0, 5)):
        lines.append(
            f"%v{number} = insertelement {data}, float {random.choice(SCALARS)}, i32 {random.randrange(4)}"
        )
        data = f"<4 x float> %v{number}"
    if random.random() < 0.4:
        length = random.randint(2, 4)
        lines.append(
            f"%mixed = shufflevector {data}, <4 x float> zeroinitializer, {random_mask(random, length, 5)}"
        )
        data = f"<{length} x float> %mixed"
    if random.random() < 0.2:
        lines.append(f"call void (...) @use({data})")
    if random.random() < 0.3:
        arguments = f"{data}, <4 x i32> %buffer, i32 %at, i32 0, i32 0"
        return [*lines, f"call void @llvm.amdgcn.raw.buffer.store.format({arguments})"]
    return [*lines, image_store(data, random.choice([3, 7, 15, random.randrange(16)]))]


@pytest.mark.parametrize(("cpu", "broadcasts"), [("gfx900", False), ("gfx1100", False), ("gfx1200", True)])
def test_the_hardware_writes_the_same_texel(cpu, broadcasts, llvm):
    random = Random(cpu)
    before = [function_of(random_store(random), number) for number in range(300)]
    text = fixed("".join(before) + "declare void @use(...)\n", RULE, mcpu=cpu)
    after = split_functions(text)
    for old, new in zip(before, after, strict=True):
        assert refines(observed(new, broadcasts), observed(old, broadcasts)), old + new
    assert sum(old != new for old, new in zip(before, after, strict=True)) > 100
    assert llvm.complaint(text) is None


def test_the_model_tells_wrong_trims_from_right_ones():
    def texel(data, dmask, broadcasts):
        return observed(function_of([image_store(data, dmask)], 0), broadcasts)

    pair = "<2 x float> <float 1.0, float 0.0>"
    assert refines(texel("float 1.0", 1, False), texel(pair, 3, False))
    assert not refines(texel("float 1.0", 1, True), texel(pair, 3, True))
    assert not refines(texel("float 1.0", 1, False), texel(pair, 10, False))


def test_a_chain_is_built_again_at_the_new_length():
    lines = [
        "%a = insertelement <4 x float> poison, float %x, i32 0",
        "%b = insertelement <4 x float> %a, float 1.0, i32 1",
        "%c = insertelement <4 x float> %b, float %y, i32 2",
        "%d = insertelement <4 x float> %c, float 0.0, i32 3",
        image_store("<4 x float> %d", 15),
    ]
    assert fixed(function_of(lines, 0), RULE, mcpu="gfx1030") == function_of(
        [
            "%data0 = insertelement <3 x float> <float poison, float 1.0, float poison>, float %x, i64 0",
            "%data2 = insertelement <3 x float> %data0, float %y, i64 2",
            image_store("<3 x float> %data2", 7).replace(".1d", ".1d.v3f32.i32.v8i32"),
        ],
        0,
    )


def test_the_removed_format_store_keeps_its_name_and_is_declared():
    def module(suffix, data):
        store = f"@llvm.amdgcn.buffer.store.format.{suffix}"
        call = f"call void {store}({data}, <4 x i32> %buffer, i32 %at, i32 0, i1 false, i1 false)"
        return function_of(
            [call], 0
        ), f"declare void {store}({data.partition('> ')[0]}>, <4 x i32>, i32, i32, i1, i1)\n"

    old, old_declaration = module("v4f32", "<4 x float> <float 1.0, float 2.0, float 0.0, float 0.0>")
    new, new_declaration = module("v2f32", "<2 x float> <float 1.0, float 2.0>")
    assert fixed(old + old_declaration, RULE, mcpu="gfx900") == new + old_declaration + new_declaration
