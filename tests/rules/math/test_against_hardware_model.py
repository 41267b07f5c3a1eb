"""Runs functions before and after their fixes on a small model of the instructions."""

import math
import struct
from itertools import product
from random import Random

import pytest

from tests.rules.math.samples import module_of
from tests.support.engine import findings, fixed
from tests.support.ir import functions_of
from wavelens.ir.constants import FloatConstant, Undef

FMED3_RULES = ["reducible-fmed3", "fmed3-operand-order", "widened-fmed3"]
QUIET, SIGNALLING = "quiet", "signalling"
NANS = (QUIET, SIGNALLING)
NUMBERS = [-math.inf, -2.0, -0.0, 0.0, 0.5, math.inf]
SPELLINGS = {QUIET: "0x7FF8000000000000", SIGNALLING: "0x7FF4000000000000"}


def literal(value):
    return "float " + (SPELLINGS.get(value) or f"0x{struct.pack('>d', value).hex()}")


def rank(number):
    return number, math.copysign(1, number)


def extreme(pick, a, b, ieee):
    if ieee and SIGNALLING in (a, b):
        return QUIET
    return b if a in NANS else a if b in NANS else pick(a, b, key=rank)


def median(a, b, c, ieee):
    if any(each in NANS for each in (a, b, c)):
        return extreme(min, extreme(min, a, b, ieee), c, ieee)
    return extreme(max, extreme(min, a, b, ieee), extreme(min, extreme(max, a, b, ieee), c, ieee), ieee)


def multiply(a, b):
    result = math.nan if a in NANS or b in NANS else a * b
    return QUIET if math.isnan(result) else result


def run(function, inputs, ieee, quiets):
    """`quiets` is a choice that LLVM leaves open: whether minnum and maxnum take every NaN as quiet."""
    values = dict(zip(function.arguments, inputs, strict=True))

    def read(value):
        if isinstance(value, FloatConstant):
            bits = value.value
            if bits.is_nan:
                return SIGNALLING if bits.is_signaling else QUIET
            return math.copysign(bits.value if bits.is_finite else math.inf, -bits.is_negative or 1)
        return QUIET if isinstance(value, Undef) else values[value]

    operations = {
        "fmed3": lambda a, b, c: median(a, b, c, ieee),
        "minnum": lambda a, b: extreme(min, a, b, ieee and not quiets),
        "maxnum": lambda a, b: extreme(max, a, b, ieee and not quiets),
        "minimumnum": lambda a, b: extreme(min, a, b, False),
        "maximumnum": lambda a, b: extreme(max, a, b, False),
        "fmul": multiply,
        "legacy": lambda a, b: 0.0 if 0 in (a, b) else multiply(a, b),
        "fabs": lambda a: a if a in NANS else abs(a),
        "fpext": lambda a: QUIET if a in NANS else a,
        "ret": lambda a: a,
    }
    for each in function.instructions:
        words = (getattr(each, "callee_name", None) or each.opcode).split(".")
        operation = next(operations[word] for word in reversed(words) if word in operations)
        values[each] = result = operation(*(read(operand.value) for operand in each.operands))
    return "NaN" if result in NANS else repr(result)


def mismatches(before, after, inputs, ieee, seen=str):
    return [
        (int(old.name[1:]), given)
        for old, new in zip(functions_of(before), functions_of(after), strict=True)
        if [each.statement.text for each in old.instructions]
        != [each.statement.text for each in new.instructions]
        for given in inputs
        for quiets in (True, False)
        if seen(run(old, given, ieee, quiets)) != seen(run(new, given, ieee, quiets))
    ]


def medians():
    """Every placement of constants and variables that has at most one constant, and a sample of the rest."""
    constants = [*map(literal, [*NUMBERS, *NANS]), "float undef"]
    every = [list(each) for each in product([None, *constants], repeat=3)]
    with_more = [each for each in every if each.count(None) < 2]
    chosen = [each for each in every if each.count(None) == 2] + Random(3).sample(with_more, 150)
    for operands in chosen:
        variables = iter(["float %x", "float %y"])
        yield "float", "fmed3.f32", [each or next(variables) for each in operands]


@pytest.mark.parametrize("flags", ["", "nnan"])
@pytest.mark.parametrize(
    ("attributes", "modes"),
    [
        ('"target-cpu"="gfx900"', [True]),
        ('"target-cpu"="gfx900" "amdgpu-ieee"="false"', [False]),
        ('"target-cpu"="gfx1200"', [False]),
        ("", [True, False]),
        ('"amdgpu-ieee"="false"', [True, False]),
        ('"target-cpu"="gfx900" #7', [True, False]),
    ],
)
def test_fmed3_keeps_its_results(attributes, modes, flags):
    calls = list(medians())
    before = module_of(calls, "float %x, float %y", attributes, flags)
    safely, wholly = (fixed(before, FMED3_RULES, unsafe) for unsafe in (False, True))
    assert wholly.count("fmed3") <= safely.count("fmed3") < 0.8 * len(calls)
    for ieee in modes:
        for after, nans in ((safely, NANS), (wholly, [QUIET])):
            inputs = list(product(NUMBERS if flags else [*NUMBERS, *nans], repeat=2))
            assert not mismatches(before, after, inputs, ieee)


def test_the_model_sees_the_mistakes_of_llvm_22(llvm):
    wrong = [
        ["float %x", "float %y", literal(QUIET)],
        [literal(-1.0), literal(-0.0), literal(0.0)],
        ["float %x", literal(1.0), literal(-math.inf)],
    ]
    before = module_of(
        [("float", "fmed3.f32", each) for each in wrong], "float %x, float %y", '"amdgpu-ieee"="false"'
    )
    inputs = list(product([*NUMBERS, QUIET], repeat=2))
    by_llvm = llvm.opt(before, "instcombine", "gfx900").stdout
    assert {number for number, _ in mismatches(before, by_llvm, inputs, False)} == {0, 1, 2}
    assert not mismatches(before, fixed(before, FMED3_RULES, mcpu="gfx900"), inputs, False)


WIDENED = """
  %wide.x = fpext half %x to float
  %wide.y = fpext half %y to float
  %size = call float @llvm.fabs.f32(float %wide.y)
  %r = call float @llvm.amdgcn.fmed3.f32(float %wide.x, float 1.0, float %size)"""
WITH_NAN = f"%r = call float @llvm.amdgcn.fmed3.f32(float %x, float %y, {literal(QUIET)})"


@pytest.mark.parametrize(("type", "body"), [("half", WIDENED), ("float", WITH_NAN)], ids=["widened", "nan"])
@pytest.mark.parametrize("ieee", [True, False])
@pytest.mark.parametrize("excluded", ["", "nofpclass(snan)"])
def test_a_fix_is_unsafe_just_where_a_signalling_nan_tells(type, body, ieee, excluded):
    parameters = f"{type} nofpclass(snan) %x, {type} {excluded} %y"
    before = (
        f'define float @f0({parameters}) "amdgpu-ieee"="{str(ieee).lower()}" {{\n{body}\n ret float %r\n}}'
    )
    [found] = findings(before, FMED3_RULES[::2], mcpu="gfx900")
    after = fixed(before, found.rule.name, mcpu="gfx900")
    quiet = [*NUMBERS, QUIET]
    wrong = mismatches(before, after, list(product(quiet, quiet if excluded else [*quiet, SIGNALLING])), ieee)
    assert all(SIGNALLING in given for _, given in wrong)
    assert found.fix.is_safe == (not wrong) == bool(excluded or not ieee)


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        (19, "Replace with llvm.minnum (unsafe: a signalling NaN gives another result)"),
        (20, "Replace with llvm.minimumnum"),
    ],
)
def test_minimumnum_needs_llvm_20(version, expected):
    call = ("float", "fmed3.f32", ["float %x", "float %y", literal(QUIET)])
    text = module_of([call], "float %x, float %y", '"amdgpu-ieee"="false"')
    assert [each.fix.title for each in findings(text, FMED3_RULES, mcpu="gfx900", llvm_version=version)] == [
        expected
    ]


@pytest.mark.parametrize("flags", ["", "nsz"])
@pytest.mark.parametrize(
    ("excluded", "values"),
    [
        ("", [*NUMBERS, QUIET]),
        ("nofpclass(zero)", [-math.inf, -2.0, 0.5, QUIET]),
        ("nofpclass(pzero)", [-math.inf, -2.0, -0.0, QUIET]),
        ("nofpclass(nan pinf ninf)", [-2.0, -0.0, 0.0, 0.5]),
    ],
)
def test_legacy_products_keep_their_results(flags, excluded, values):
    factors = ["float %y", *map(literal, [*NUMBERS, QUIET])]
    calls = [("float", "fmul.legacy", ["float %x", each]) for each in factors]
    before = module_of(calls, f"float {excluded} %x, float {excluded} %y", flags=flags)
    after = fixed(before, "needless-legacy-multiply")
    assert after != before
    seen = (lambda result: result.replace("-0.0", "0.0")) if flags else str
    assert not mismatches(before, after, list(product(values, repeat=2)), True, seen)
