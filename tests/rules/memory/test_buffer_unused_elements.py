from random import Random

import pytest

from tests.support.engine import fixed
from tests.support.random_vectors import function_of, random_uses, split_functions
from tests.support.vector_model import observed, refines

RULE = "buffer-unused-elements"
# Only types that llc compiles.
LOADS = [
    *(("raw.buffer.load", *type) for type in [(4, "float"), (3, "i32"), (4, "half"), (8, "i16"), (2, "i64")]),
    *(("raw.buffer.load.format", *type) for type in [(4, "float"), (4, "half")]),
    *(("s.buffer.load", count, "i32") for count in (4, 8, 16)),
]


def load(intrinsic, type, offset="%at", name="%v"):
    soffset = "i32 0, " * intrinsic.startswith("raw.")
    return f"{name} = call {type} @llvm.amdgcn.{intrinsic}(<4 x i32> %buffer, i32 {offset}, {soffset}i32 0)"


def random_load(random):
    intrinsic, count, element = random.choice(LOADS)
    return [load(intrinsic, f"<{count} x {element}>"), *random_uses(random, count, element)]


@pytest.mark.parametrize("cpu", ["gfx900", "gfx1200"])
def test_users_see_the_same_bytes_and_the_loads_still_compile(cpu, llvm):
    random = Random(cpu)
    before = [function_of(random_load(random), number) for number in range(200)]
    text = fixed("".join(before) + "declare void @use(...)\n", RULE, mcpu=cpu)
    after = split_functions(text)
    for old, new in zip(before, after, strict=True):
        assert refines(observed(new), observed(old)), old + new
    assert sum(old != new for old, new in zip(before, after, strict=True)) > 100
    compiled = llvm.llc(text, cpu)
    assert compiled.returncode == 0, compiled.stderr


def test_a_vector_of_pointers_narrows_to_one_that_compiles(llvm):
    uses = ["%p = extractelement <2 x ptr addrspace(1)> %v, i32 1", "store i8 0, ptr addrspace(1) %p"]
    after = fixed(function_of([load("raw.buffer.load", "<2 x ptr addrspace(1)>", 16), *uses], 0), RULE)
    assert load("raw.buffer.load.p1", "ptr addrspace(1)", 24) in after
    assert "buffer_load_dwordx2" in llvm.llc(after, "gfx900").stdout


def test_a_cast_narrows_with_the_load_and_a_constant_offset_is_folded():
    before = [
        load("raw.buffer.load", "<4 x float>", 16),
        "%bits = bitcast <4 x float> %v to <4 x i32>",
        "%w = extractelement <4 x i32> %bits, i32 3",
        "call void (...) @use(i32 %w)",
    ]
    after = [
        load("raw.buffer.load.f32", "float", 28),
        "%bits = bitcast float %v to i32",
        "call void (...) @use(i32 %bits)",
    ]
    assert fixed(function_of(before, 0), RULE) == function_of(after, 0)


def test_the_vector_is_widened_again_for_a_user_that_needs_it():
    uses = [
        "%n = fneg <4 x float> %v",
        "%e = extractelement <4 x float> %n, i32 0",
        "call void (...) @use(float %e)",
    ]
    narrow = [
        load("raw.buffer.load.f32", "float", name="%v.narrow"),
        "%v = insertelement <4 x float> poison, float %v.narrow, i64 0",
    ]
    before = function_of([load("raw.buffer.load", "<4 x float>"), *uses], 0)
    assert fixed(before, RULE) == function_of([*narrow, *uses], 0)


@pytest.mark.parametrize(
    ("cpu", "policy", "skips"),
    [
        ("gfx900", 8, False),
        ("gfx900", 1, True),
        ("gfx1200", 8, True),
        ("gfx1200", 64, False),
        (None, 8, False),
    ],
)
def test_a_swizzled_load_keeps_its_offset(cpu, policy, skips):
    text = f"""define float @f(<4 x i32> inreg %b) {{
  %v = call <4 x float> @llvm.amdgcn.raw.buffer.load.v4f32(<4 x i32> %b, i32 0, i32 0, i32 {policy})
  %y = extractelement <4 x float> %v, i64 1
  ret float %y
}}
"""
    narrowed = "f32(<4 x i32> %b, i32 4," if skips else "v2f32(<4 x i32> %b, i32 0,"
    assert f"load.{narrowed}" in fixed(text, "buffer-unused-elements", mcpu=cpu)
