"""Operations that no oracle in the other tests knows, against NumPy, `math`, or the layouts' formulas."""

import math
import random

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.comparing.support import compare_modules, function
from tests.semantics.support import call, group_of, lanes_of
from wavelens.ir.floats import FORMATS, FloatBits
from wavelens.semantics import floats
from wavelens.semantics.arrays.forms import FLOAT_DTYPES
from wavelens.semantics.arrays.transposes import transposed
from wavelens.semantics.arrays.values import POISON, add_marks, as_bits
from wavelens.semantics.errors import NotModelled

MODIFIERS = ("i32 0",) * 3


def in_lanes(matrix, lanes, count, place):
    """`place` gives the row and the column that a lane's element holds."""
    return matrix[place(*np.ogrid[:lanes, :count])]


def matrices(side, depth):
    rng = np.random.default_rng(side * depth)
    return [rng.integers(-4, 5, size=shape) for shape in ((side, depth), (depth, side), (side, side))]


# From a lane and an element, to k in A and B, and to the row in C and D.
LAYOUTS = {
    ("mfma.f32.32x32x8f16", "gfx942", 64, 32, 8): (
        lambda n, e: 4 * (n // 32) + e,
        lambda n, e: 8 * (e // 4) + 4 * (n // 32) + e % 4,
    ),
    ("mfma.f32.16x16x32.f16", "gfx950", 64, 16, 32): (
        lambda n, e: 8 * (n // 16) + e,
        lambda n, e: 4 * (n // 16) + e,
    ),
    ("wmma.f32.16x16x16.f16", "gfx1100", 32, 16, 16): (lambda n, e: e, lambda n, e: 2 * e + n // 16),
    ("wmma.f32.16x16x16.f16", "gfx1100", 64, 16, 16): (lambda n, e: e, lambda n, e: 4 * e + n // 16),
    ("wmma.f32.16x16x16.f16", "gfx1200", 32, 16, 16): (
        lambda n, e: 8 * (e // 4) + 4 * (n // 16) + e % 4,
        lambda n, e: 8 * (n // 16) + e,
    ),
    ("wmma.f32.16x16x16.f16", "gfx1200", 64, 16, 16): (
        lambda n, e: 4 * (n // 16) + e,
        lambda n, e: np.array([0, 8, 4, 12])[n // 16] + e,
    ),
}


@pytest.mark.parametrize(("name", "cpu", "lanes", "side", "depth"), LAYOUTS)
def test_a_matrix_product(name, cpu, lanes, side, depth):
    k_of, row_of = LAYOUTS[name, cpu, lanes, side, depth]
    a, b, c = matrices(side, depth)
    held, results = depth if cpu == "gfx1100" else side * depth // lanes, side * side // lanes
    halves, sums = f"<{held} x half>", f"<{results} x float>"
    operands = [
        (halves, in_lanes(a, lanes, held, lambda n, e: (n % side, k_of(n, e))).astype(np.float16)),
        (halves, in_lanes(b, lanes, held, lambda n, e: (k_of(n, e), n % side)).astype(np.float16)),
        (sums, in_lanes(c, lanes, results, lambda n, e: (row_of(n, e), n % side)).astype(np.float32)),
        *(MODIFIERS if "mfma" in name else ()),
    ]
    expected = in_lanes(a @ b + c, lanes, results, lambda n, e: (row_of(n, e), n % side))
    assert_array_equal(call(sums, f"@@{name}", *operands, group=group_of(lanes), cpu=cpu), expected)
    with pytest.raises(NotModelled, match="inactive"):
        call(sums, f"@@{name}", *operands, group=group_of(lanes, 5), cpu=cpu)


def test_poison_in_a_matrix_spoils_only_its_row():
    ones, marks = np.ones((64, 4), np.float16), np.zeros((64, 4), np.int32)
    marks[18, 1] = POISON
    operands = ("<4 x half>", add_marks(ones, marks)), ("<4 x half>", ones), "<4 x float> zeroinitializer"
    result = call("<4 x float>", "@@mfma.f32.16x16x16f16", *operands, *MODIFIERS)
    assert np.argwhere(result.marks).tolist() == [[lane, 2] for lane in range(16)]


def test_a_transposing_load():
    loaded = np.arange(64 * 4, dtype=np.uint16).reshape(64, 4)
    expected = in_lanes(loaded, 64, 4, lambda n, e: (n // 16 * 16 + 4 * e + n % 16 // 4, n % 4))
    assert_array_equal(transposed("ds.read.tr16.b64", group_of(), loaded), expected)


@pytest.mark.parametrize(
    ("cpu", "name", "dtype"),
    [
        ("gfx942", "fp8", ml_dtypes.float8_e4m3fnuz),
        ("gfx942", "bf8", ml_dtypes.float8_e5m2fnuz),
        ("gfx950", "fp8", ml_dtypes.float8_e4m3fn),
        ("gfx1200", "bf8", ml_dtypes.float8_e5m2),
    ],
)
def test_every_8_bit_float_there_and_back(cpu, name, dtype):
    codes = np.arange(256, dtype=np.uint32)
    expected, options = (
        codes.astype(np.uint8).view(dtype).astype(np.float32),
        {"group": group_of(waves=4), "cpu": cpu},
    )
    numbers = call("float", f"@@cvt.f32.{name}", ("i32", codes << 16), "i32 2", **options)
    assert_array_equal(numbers, expected)
    packed = call(
        "i32", f"@@cvt.pk.{name}.f32", "float 0.0", ("float", numbers), "i32 7", "i1 true", **options
    )
    is_number = ~np.isnan(expected)
    assert_array_equal(packed[is_number], (codes << 24 | 7)[is_number])


def test_the_mode_that_saturates_overflow():
    group = group_of()
    group.clamps_overflow = np.arange(64) < 3
    numbers = ("float", np.resize(np.float32([1e6, -1e6, np.inf]), 64))
    packed = call(
        "i32", "@@cvt.pk.fp8.f32", numbers, "float 0.0", "i32 0", "i1 false", group=group, cpu="gfx950"
    )
    assert packed[:4].tolist() == [0x7E, 0xFE, 0x7F, 0x7F]
    large = ("half", np.resize(np.float16([6e4, -6e4, np.inf]), 64))
    sums = call("half", "@llvm.fma", large, "half 2.0", "half 0.0", group=group)
    assert sums[:4].tolist() == [65504, -65504, np.inf, np.inf]


@pytest.mark.parametrize("type", ["half", "float"])
@pytest.mark.parametrize("name", ["rcp", "log", "exp2", "frexp.mant", "fract", "sin", "cos"])
def test_arrays_give_what_constant_folding_does(name, type):
    format, rng = FORMATS[type], random.Random(name)
    edges = [0, 1, format.infinity_bits, FloatBits.quiet_nan(format).bits, 1 << format.fraction_bits]
    sizes = [
        *edges,
        *(FloatBits.from_fraction(format, n).bits - (2 << format.fraction_bits) for n in range(1, 12)),
    ]
    sizes += [rng.randrange(format.infinity_bits) for _ in range(32 - len(sizes))]
    patterns = [size | sign for size in sizes for sign in (0, format.sign_bit)]
    values = np.array(patterns, f"u{format.width // 8}").view(FLOAT_DTYPES[type])
    compared = 0
    for pattern, got in zip(patterns, as_bits(call(type, f"@@{name}", (type, values))).tolist(), strict=True):
        if (expected := floats.INTRINSICS[name](FloatBits(format, pattern))) is None:
            continue
        compared += 1
        if isinstance(expected, floats.Approximate):
            assert float(FloatBits(format, got).value) == pytest.approx(float(expected.value.value), rel=1e-3)
        else:
            assert got == expected.bits or (expected.is_nan and FloatBits(format, got).is_nan), hex(pattern)
    assert compared >= 6


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("erf", math.erf),
        ("tgamma", math.gamma),
        ("rsqrt", lambda x: x**-0.5),
        ("sinpi", lambda x: math.sin(x * math.pi)),
        ("log1p", math.log1p),
        ("ceil", math.ceil),
    ],
)
def test_a_declared_library_function(name, reference):
    values, group = np.linspace(0.1, 4.9, 64), group_of()
    result = call("double", f"@__ocml_{name}_f64", ("double", values), group=group)
    assert_allclose(result, list(map(reference, values)), rtol=1e-12, atol=1e-14)
    assert bool(group.approximations) == (name != "ceil")


def test_a_library_scan():
    values = np.arange(64, dtype=np.uint32)
    assert_array_equal(
        call("i32", "@__ockl_wfscan_add_u32", ("i32", values), "i1 false"), values.cumsum() - values
    )


def test_swaps_between_rows_and_halves():
    first = np.arange(64, dtype=np.uint32)
    operands = ("i32", first), ("i32", first + 100), "i1 false", "i1 false"
    a, b = call("{ i32, i32 }", "@@permlane32.swap", *operands, cpu="gfx950")
    assert (a.tolist(), b.tolist()) == ([*range(32), *range(100, 132)], [*range(32, 64), *range(132, 164)])
    a, b = call("{ i32, i32 }", "@@permlane16.swap", *operands, cpu="gfx950")
    assert (a[::16].tolist(), b[::16].tolist()) == ([0, 100, 32, 132], [16, 116, 48, 148])


def test_a_constrained_operation_is_the_plain_one_unless_it_rounds_otherwise():
    def added(rounding):
        modes = f'metadata !"round.{rounding}"', 'metadata !"fpexcept.strict"'
        return call("float", "@llvm.experimental.constrained.fadd.f32", "float 1.0", "float 2.0", *modes)

    assert added("dynamic").tolist() == [3]
    with pytest.raises(NotModelled, match="directed rounding"):
        added("upward")


def test_vectors_woven_and_taken_apart():
    woven = call(
        "<4 x i8>", "@llvm.vector.interleave2", "<2 x i8> <i8 1, i8 2>", "<2 x i8> <i8 poison, i8 4>"
    )
    assert lanes_of(woven) == [(1, None, 2, 4)]
    strands = call("{ <2 x i8>, <2 x i8> }", "@llvm.vector.deinterleave2", ("<4 x i8>", woven))
    assert [lanes_of(each) for each in strands] == [[(1, 2)], [(None, 4)]]


def test_the_branches_that_llc_annotates_go_the_same_way(llvm):
    text = function(
        "i32 (i32 noundef %x)",
        """e:;;%odd = trunc i32 %x to i1;;%n = and i32 %x, 7;;br i1 %odd, label %loop, label %other
        loop:;;%i = phi i32 [0, %e], [%j, %loop];;%j = add i32 %i, 3;;%more = icmp ult i32 %i, %n
        br i1 %more, label %loop, label %end
        other:;;%first = call i32 @@readfirstlane(i32 %x);;br label %end
        end:;;%r = phi i32 [%j, %loop], [%first, %other];;ret i32 %r""",
    )
    annotated = llvm.opt(text, "structurizecfg,si-annotate-control-flow", "gfx900").stdout
    assert all(f"amdgcn.{name}." in annotated for name in ("if", "else", "loop", "if.break"))
    [comparison] = compare_modules(text, annotated, runs=8)
    assert (comparison.runs, comparison.counterexample) == (8, None)
