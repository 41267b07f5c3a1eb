"""One lane's arithmetic, against LLVM's constant folder."""

import math
import random
import re
from itertools import product

import pytest

from tests.wave_model import UndefinedBehavior, run
from tests.wave_model.arithmetic import FLOAT_PREDICATES, INTEGER_PREDICATES
from tests.wave_model.values import FLOATS, to_number


def function(type, operation, name="f"):
    return f"define {type} @{name}() {{\n  %r = {operation}\n  ret {type} %r\n}}\n"


def evaluate(type, operation):
    return run(function(type, operation), mask=1).returned[0]


def integer_cases(rng):
    for bits in 1, 8, 33, 128:
        type, sign = f"i{bits}", 1 << (bits - 1)
        for _ in range(6):
            a, b, c = (rng.choice([0, 1, -1, -sign, sign - 1, rng.getrandbits(bits - 1)]) for _ in range(3))
            for opcode in "add", "sub", "mul", "and", "or", "xor":
                yield type, f"{opcode} {type} {a}, {b}"
            for opcode in "shl", "lshr", "ashr":
                yield type, f"{opcode} {type} {a}, {rng.randrange(bits + 1)}"
            for opcode in ("udiv", "sdiv", "urem", "srem") if bits > 1 else ():
                yield type, f"{opcode} {type} {a}, {rng.choice([1, 3, -7])}"
            for predicate in INTEGER_PREDICATES:
                yield "i1", f"icmp {predicate} {type} {a}, {b}"
            calls = dict.fromkeys(["umin", "umax", "smin", "smax"], f"{type} {a}, {type} {b}")
            calls |= dict.fromkeys(["uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"], calls["umin"])
            calls |= dict.fromkeys(["abs", "ctlz", "cttz"], f"{type} {a}, i1 {rng.randrange(2)}")
            calls |= dict.fromkeys(["ctpop", "bitreverse", *["bswap"] * (bits == 128)], f"{type} {a}")
            calls |= dict.fromkeys(["fshl", "fshr"], f"{type} {a}, {type} {b}, {type} {c}")
            for name, arguments in calls.items():
                yield type, f"call {type} @llvm.{name}.{type}({arguments})"
            for cast, target in ("zext", "i200"), ("sext", "i200"), *product(["uitofp", "sitofp"], FLOATS):
                yield target, f"{cast} {type} {a} to {target}"


def float_cases(rng):
    special = ["0.0", "-0.0", "1.0", "-2.5", "3.0", "448.0", "0x7FF0000000000000", "0x7FF8000000000000"]
    prefixes = {"half": "0xH", "bfloat": "0xR", "double": "0x"}
    for type, _ in product(FLOATS, range(12)):
        noise = [
            f"{prefixes[type]}{rng.getrandbits(FLOATS[type].bits):X}" for _ in range(4 * (type in prefixes))
        ]
        a, b = rng.choices(special + noise, k=2)
        for opcode in "fadd", "fsub", "fmul", "fdiv", "frem":
            yield type, f"{opcode} {type} {a}, {b}"
        for predicate in FLOAT_PREDICATES:
            yield "i1", f"fcmp {predicate} {type} {a}, {b}"
        yield type, f"fneg {type} {a}"
        yield type, f"call {type} @llvm.copysign({type} {a}, {type} {b})"
        yield "i8", f"fptosi {type} {a} to i8"
        yield "i8", f"fptoui {type} {a} to i8"
        yield (
            ("half", f"fptrunc double {a} to half")
            if type == "double"
            else ("double", f"fpext {type} {a} to double")
        )


VECTOR_CASES = [
    ("<2 x i8>", "add <2 x i8> <i8 200, i8 poison>, splat (i8 100)"),
    ("<2 x i8>", "select <2 x i1> <i1 true, i1 false>, <2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>"),
    ("<2 x i8>", "select i1 false, <2 x i8> poison, <2 x i8> <i8 3, i8 4>"),
    ("<2 x i8>", "insertelement <2 x i8> poison, i8 7, i32 1"),
    ("<2 x i8>", "insertelement <2 x i8> zeroinitializer, i8 7, i32 2"),
    ("i8", "extractelement <2 x i8> <i8 3, i8 4>, i64 1"),
    ("i8", "extractelement <2 x i8> <i8 3, i8 4>, i64 2"),
    (
        "<3 x i8>",
        "shufflevector <2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>, <3 x i32> <i32 3, i32 0, i32 2>",
    ),
    ("i32", "bitcast <2 x half> <half 1.0, half -2.0> to i32"),
    ("<4 x i8>", "bitcast float 1.5 to <4 x i8>"),
    ("<2 x i1>", "icmp slt <2 x i8> <i8 -1, i8 1>, zeroinitializer"),
]


def test_agrees_with_constant_folding(llvm):
    rng = random.Random(0)
    cases = [*integer_cases(rng), *float_cases(rng), *VECTOR_CASES]
    result = llvm.opt("".join(function(*case, f"f{n}") for n, case in enumerate(cases)), "instsimplify")
    assert not result.returncode, result.stderr
    folded = re.findall(r"^  ret (.*)", result.stdout, re.MULTILINE)

    def comparable(type, bits):
        return "NaN" if type in FLOATS and math.isnan(to_number(bits, FLOATS[type])) else bits

    for (type, operation), constant in zip(cases, folded, strict=True):
        expected = evaluate(type, f"bitcast {constant} to {type}")
        assert comparable(type, evaluate(type, operation)) == comparable(type, expected), operation


@pytest.mark.parametrize(
    ("operation", "fine", "broken"),
    [
        ("add nuw i8 200, {}", 55, 56),
        ("add nsw i8 100, {}", 27, 28),
        ("sub nuw i8 3, {}", 3, 4),
        ("mul nsw i8 -64, {}", 2, -2),
        ("shl nuw i8 64, {}", 1, 2),
        ("shl nsw i8 32, {}", 1, 2),
        ("lshr exact i8 4, {}", 2, 3),
        ("sdiv exact i8 -6, {}", 3, 4),
        ("or disjoint i8 5, {}", 2, 4),
        ("trunc nuw i16 {} to i8", 255, 256),
        ("trunc nsw i16 {} to i8", -128, 128),
        ("zext nneg i4 {} to i8", 7, 8),
        ("select i1 {}, i8 1, i8 poison", "true", "poison"),
        ("call range(i8 2, 5) i8 @llvm.umax.i8(i8 0, i8 {})", 4, 5),
    ],
)
def test_poison(operation, fine, broken):
    assert evaluate("i8", operation.format(fine)) is not None
    assert evaluate("i8", operation.format(broken)) is None


def test_fast_math_and_freeze():
    assert evaluate("float", "fdiv nnan float 1.0, 0.0") == 0x7F800000
    assert evaluate("float", "fdiv ninf float 1.0, 0.0") is None
    assert evaluate("float", "fdiv nnan float 0.0, 0.0") is None
    assert evaluate("<2 x i8>", "freeze <2 x i8> <i8 poison, i8 3>") == (0, 3)


@pytest.mark.parametrize(
    "operation",
    [
        "udiv i8 1, 0",
        "urem i8 1, poison",
        "sdiv i8 -128, -1",
        "load i8, ptr poison",
        "call noundef i8 @llvm.ctpop.i8(i8 poison)",
        "call i8 @llvm.ctpop.i8(i8 noundef poison)",
    ],
)
def test_undefined_behavior(operation):
    with pytest.raises(UndefinedBehavior, match="line 2"):
        evaluate("i8", operation)
