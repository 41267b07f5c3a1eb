"""Constant folds give the very bits that instcombine gives, apart from the corrections named here."""

from random import Random

import pytest

from tests.rules.math.samples import (
    edge_floats,
    module_of,
    printed_by_instcombine,
    random_float,
    returned_constants,
    typed,
)
from tests.support.engine import findings, fixed
from wavelens.ir.floats import BFLOAT, DOUBLE, FLOAT, HALF, FloatBits

RULES = ["constant-math", "constant-bit-field", "packing-of-halves", "undefined-operand"]
SUFFIXES = {HALF: "f16", BFLOAT: "bf16", FLOAT: "f32", DOUBLE: "f64"}


def unary_calls(name, random):
    for format, suffix in SUFFIXES.items():
        for x in [*edge_floats(format), *(random_float(format, random) for _ in range(40))]:
            if name == "frexp.exp":
                yield "i32", f"{name}.i32.{suffix}", [x]
            else:
                yield format.name, f"{name}.{suffix}", [x]


def float_calls(name, random, count, result="float"):
    for _ in range(250):
        operands = [random_float(FLOAT, random) for _ in range(count)]
        # Equal magnitudes decide a cube's face, and cancel in a sum.
        if random.random() < 0.3:
            operands[-1] = random.choice([operands[0], operands[0].negated(), operands[1]])
        yield result, name, operands


def calls_to(name, random):
    word = lambda: random.getrandbits(32)  # noqa: E731
    if name in ("fmul.legacy", "cvt.pkrtz"):
        return float_calls(name, random, 2, "float" if name == "fmul.legacy" else "<2 x half>")
    if name.startswith(("cube", "fma")):
        return float_calls(name, random, 3)
    if name == "trig.preop":
        xs = [
            *edge_floats(DOUBLE),
            *(FloatBits(DOUBLE, e << 52) for e in (1077, 1078, 1136, 1137, 1967, 1968)),
        ]
        operands = [[x, segment] for x in xs for segment in (0, 2, 20, 21)]
        operands += [[random_float(DOUBLE, random), random.randint(-40, 40)] for _ in range(300)]
        return [("double", f"{name}.f64", each) for each in operands]
    if name == "perm":
        selector = lambda: word() & random.choice([0x0F0F0F0F, 0x0F0F0F0F, 0xFFFFFFFF])  # noqa: E731
        return [("i32", name, [word(), word(), selector()]) for _ in range(100)]
    if name == "cvt.off.f32.i4":
        return [("float", name, [each]) for each in [*range(-1, 18), word()]]
    if name.startswith("s."):
        sparse = [0, -1, *(random.getrandbits(64) & random.getrandbits(64) for _ in range(40))]
        if name == "s.bitreplicate":
            return [("i64", name, [each % 2**32]) for each in sparse]
        return [(f"i{n}", f"{name}.i{n}", [f"i{n} {each % 2**n}"]) for each in sparse for n in (32, 64)]
    if name.endswith("bfe"):
        place = lambda: random.choice([0, 1, 31, 32, 63, 64, word(), word() % 64, word() % 16])  # noqa: E731
        return [
            (f"i{bits}", f"{name}.i{bits}", [f"i{bits} {random.getrandbits(bits)}", place(), place()])
            for bits in (32, 64) * 80
        ]
    return unary_calls(name, random)


def corrected(name, operands, llvm_result):
    """The right result, given LLVM's."""
    x = operands[0]
    if name == "rcp" and x.format == FLOAT and x.is_denormal:
        return FloatBits.infinity(FLOAT, x.is_negative)
    if name == "rcp" and x.format == FLOAT and llvm_result.is_denormal:
        return FloatBits.zero(FLOAT, x.is_negative)
    if name == "sin" and x.format != BFLOAT and x.is_either_zero:
        return x
    return llvm_result


def plain(constant):
    return getattr(constant, "value", constant)


@pytest.mark.parametrize(
    "name",
    [
        *("rcp", "log", "exp2", "frexp.mant", "frexp.exp", "fract", "sin", "cos", "trig.preop"),
        *("fmul.legacy", "fma.legacy", "cubeid", "cubema", "cubesc", "cubetc"),
        *("cvt.pkrtz", "cvt.off.f32.i4", "perm", "ubfe", "sbfe", "s.bitreplicate", "s.quadmask", "s.wqm"),
    ],
)
def test_folds_agree(name, llvm):
    calls = list(calls_to(name, Random(name)))
    asked = calls
    if name == "trig.preop":
        # LLVM 22 is wrong for a NaN, and right for the infinity that has the same exponent.
        infinity = FloatBits.infinity(DOUBLE)
        asked = [(result, callee, [infinity if x.is_nan else x, n]) for result, callee, (x, n) in calls]
    theirs = returned_constants(printed_by_instcombine(module_of(asked), llvm))
    ours = returned_constants(fixed(module_of(calls), RULES))
    assert sum(each is not None for each in theirs) >= 20
    differences = [
        (callee, *map(typed, operands), mine, other)
        for (_, callee, operands), mine, other in zip(calls, ours, theirs, strict=True)
        if plain(mine) != corrected(name, operands, plain(other))
    ]
    assert not differences


@pytest.mark.parametrize(
    ("name", "operand", "is_safe"),
    [
        ("rcp.f32", "float -1.0", True),
        ("rcp.f32", "float 2.0", False),
        ("rcp.f64", "double 0.0", True),
        ("rcp.f64", "double 2.0", False),
        ("rcp.f16", "half 3.0", True),
        ("sin.f32", "float 0.75", True),
        ("cos.f32", "float 0.125", False),
        ("sin.f32", "float -2.0", True),
        ("sin.f32", "float -0.5", False),
        ("cos.f32", "float 0.25", True),
        ("cos.f32", "float 0.75", False),
        ("frexp.mant.f32", "float 0x7FF0000000000000", False),
    ],
)
def test_only_results_that_the_hardware_gives_exactly_are_safe(name, operand, is_safe):
    [finding] = findings(module_of([(operand.split()[0], name, [operand])]), RULES)
    assert finding.fix.is_safe == is_safe


def test_shifts_extract_the_same_field(llvm):
    """The source is a constant that the rule cannot see, so instcombine evaluates the shifts."""
    calls = [*calls_to("ubfe", Random(1)), *calls_to("sbfe", Random(2))]
    hidden = "".join(
        module_of([(result, callee, [f"{result} %x", *place])])
        .replace("@f0", f"@f{number}")
        .replace("  %r =", f"  %x = add {source}, 0\n  %r =")
        for number, (result, callee, (source, *place)) in enumerate(calls)
    )
    shifted = fixed(hidden, RULES)
    assert "bfe" not in shifted
    expected = returned_constants(printed_by_instcombine(module_of(calls), llvm))
    assert returned_constants(printed_by_instcombine(shifted, llvm)) == expected
