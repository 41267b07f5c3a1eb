"""Both sides of `semantics` against what opt-22 folds seeded scalar operations to.

LLVM's folder ignores flags such as `nsw`. So a case may have a second expression, without flags, that says
when the first is poison, and opt folds that too.
"""

import random
from typing import NamedTuple

import pytest

from tests.semantics.support import lanes_of, returned_by
from tests.support.ir import functions_of
from wavelens.amdgpu.calls import called_intrinsic
from wavelens.ir.constants import FloatConstant, IntConstant, Poison
from wavelens.ir.float_spelling import spell_float
from wavelens.ir.floats import FORMATS, FloatBits
from wavelens.ir.instructions import Call
from wavelens.semantics import scalars
from wavelens.semantics.errors import UndefinedBehaviour
from wavelens.semantics.float_arithmetic import PREDICATES
from wavelens.semantics.integers import COMPARISONS

WIDTHS = (1, 3, 7, 8, 16, 24, 32, 33, 64, 65, 128)
OPCODES = ["add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "udiv", "urem", "sdiv", "srem"]
BINARY = ["umin", "umax", "smin", "smax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"]
FLOAT_UNARY = ["fabs", "floor", "ceil", "trunc", "rint", "nearbyint", "round", "roundeven"]
FLOAT_BINARY = ["copysign", "minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"]


class Case(NamedTuple):
    type: str
    operation: str
    poison_if: str = "%p = and i1 false, false"


def integer(rng, bits):
    if rng.random() < 0.04:
        return "poison"
    edge = rng.choice([0, 1, -1, bits, bits - 1, 1 << bits - 1, (1 << bits - 1) - 1, 1 << bits // 2])
    return str(rng.choice([edge, edge, rng.randrange(bits + 2), rng.getrandbits(bits)]) % (1 << bits))


def number(rng, type):
    """Never a signalling NaN, on which LLVM leaves a choice."""
    format = FORMATS[type]
    near_one = FloatBits.from_fraction(format, rng.randrange(1, 600)).bits - (
        rng.randrange(4) << format.fraction_bits
    )
    edge = rng.choice([0, 1, format.infinity_bits, format.infinity_bits - 1, 1 << format.fraction_bits])
    size = rng.choice([edge, near_one, near_one, rng.getrandbits(format.width - 1), format.infinity_bits + 1])
    value = FloatBits(format, size | rng.choice([0, format.sign_bit]))
    return "poison" if rng.random() < 0.03 else spell_float(value.quieted() if value.is_nan else value)


def integer_case(rng):
    bits = rng.choice(WIDTHS)
    t, (a, b, c) = f"i{bits}", (integer(rng, bits) for _ in range(3))
    wide = rng.choice([each for each in (*WIDTHS, 200) if each > bits])
    even = rng.choice([16, 32, 48, 64, 128])
    return rng.choice(
        [
            *[Case(t, f"{rng.choice(OPCODES)} {t} {a}, {b}")] * 5,
            *[Case(t, f"call {t} @llvm.{rng.choice(BINARY)}.{t}({t} {a}, {t} {b})")] * 3,
            *[Case("i1", f"icmp {rng.choice(list(COMPARISONS))} {t} {a}, {b}")] * 2,
            Case(t, f"call {t} @llvm.{rng.choice(['ctpop', 'bitreverse'])}.{t}({t} {a})"),
            Case(
                t, f"call {t} @llvm.{rng.choice(['ctlz', 'cttz', 'abs'])}.{t}({t} {a}, i1 {rng.randrange(2)})"
            ),
            Case(t, f"call {t} @llvm.fsh{rng.choice('lr')}.{t}({t} {a}, {t} {b}, {t} {c})"),
            Case("i2", f"call i2 @llvm.{rng.choice('su')}cmp.i2.{t}({t} {a}, {t} {b})"),
            Case(f"i{even}", f"call i{even} @llvm.bswap.i{even}(i{even} {integer(rng, even)})"),
            Case(f"i{wide}", f"{rng.choice('sz')}ext {t} {a} to i{wide}"),
            Case(t, f"trunc i{wide} {integer(rng, wide)} to {t}"),
            Case(t, f"select i1 {integer(rng, 1)}, {t} {a}, {t} {b}"),
        ]
    )


def flagged_case(rng):
    bits = rng.choice(WIDTHS)
    t, (a, b) = f"i{bits}", (integer(rng, bits).replace("poison", "0") for _ in range(2))
    sign, opcode = rng.choice("su"), rng.choice(["add", "sub", "mul"])
    right, extend = ("ashr", "sext") if sign == "s" else ("lshr", "zext")
    amount, wide, divisor = rng.randrange(bits), integer(rng, bits + 9).replace("poison", "0"), int(b) or 1
    overflow = f"%o = call {{{t}, i1}} @llvm.{sign}{opcode}.with.overflow.{t}({t} {a}, {t} {b})"
    big = f"i{bits + 9}"

    def undone(first, second, original):
        return f"%x = {first}\n%y = {second}\n%p = icmp ne {original}"

    left = f"shl {t} {a}, {amount}", f"{right} {t} %x, {amount}", f"{t} %y, {a}"
    back = f"{right} {t} {a}, {amount}", f"shl {t} %x, {amount}", f"{t} %y, {a}"
    cut = f"trunc {big} {wide} to {t}", f"{extend} {t} %x to {big}", f"{big} %y, {wide}"
    overflows = f"{overflow}\n%p = extractvalue {{{t}, i1}} %o, 1"
    has_remainder = f"%x = {sign}rem {t} {a}, {divisor}\n%p = icmp ne {t} %x, 0"
    return rng.choice(
        [
            *[Case(t, f"{opcode} n{sign}w {t} {a}, {b}", overflows)] * 3,
            Case(t, f"shl n{sign}w {t} {a}, {amount}", undone(*left)),
            Case(t, f"{right} exact {t} {a}, {amount}", undone(*back)),
            Case(t, f"trunc n{sign}w {big} {wide} to {t}", undone(*cut)),
            Case(t, f"{sign}div exact {t} {a}, {divisor}", has_remainder),
            Case(t, f"or disjoint {t} {a}, {b}", f"%x = and {t} {a}, {b}\n%p = icmp ne {t} %x, 0"),
            Case("i200", f"zext nneg {t} {a} to i200", f"%p = icmp slt {t} {a}, 0"),
            Case("i1", f"icmp samesign ult {t} {a}, {b}", f"%x = xor {t} {a}, {b}\n%p = icmp slt {t} %x, 0"),
        ]
    )


def float_case(rng):
    t, bits = rng.choice(["half", "bfloat", "float", "double"]), rng.choice(WIDTHS)
    a, b, c = (number(rng, t) for _ in range(3))
    narrow, wide = rng.choice(
        [("half", "float"), ("bfloat", "float"), ("half", "double"), ("bfloat", "double")]
    )
    opcode = rng.choice(["fadd", "fsub", "fmul", "fdiv", "frem"])
    flag, classes = rng.choice([("nnan", 3), ("ninf", 516)])
    tests = (
        f"%c{n} = call i1 @llvm.is.fpclass({t} {each}, i32 {classes})" for n, each in enumerate((a, b, "%x"))
    )
    excluded = [f"%x = {opcode} {t} {a}, {b}", *tests, "%e = or i1 %c0, %c1", "%p = or i1 %e, %c2"]
    return rng.choice(
        [
            *[Case(t, f"{opcode} {t} {a}, {b}")] * 3,
            Case(t, f"{opcode} {flag} {t} {a}, {b}", "\n".join(excluded)),
            Case(t, f"fneg {t} {a}"),
            *[Case(t, f"call {t} @llvm.{rng.choice(FLOAT_UNARY)}({t} {a})")] * 2,
            *[Case(t, f"call {t} @llvm.{rng.choice(FLOAT_BINARY)}({t} {a}, {t} {b})")] * 2,
            *[Case(t, f"call {t} @llvm.fma({t} {a}, {t} {b}, {t} {c})")] * 2,
            Case(t, f"call {t} @llvm.ldexp({t} {a}, i32 {rng.randrange(-160, 160)})"),
            Case("i1", f"fcmp {rng.choice(PREDICATES)} {t} {a}, {b}"),
            Case("i1", f"call i1 @llvm.is.fpclass({t} {a}, i32 {rng.randrange(1024)})"),
            Case(f"i{bits}", f"fpto{rng.choice('su')}i {t} {a} to i{bits}"),
            Case(f"i{bits}", f"call i{bits} @llvm.fpto{rng.choice('su')}i.sat({t} {a})"),
            Case(t, f"{rng.choice('su')}itofp i{bits} {integer(rng, bits)} to {t}"),
            Case(narrow, f"fptrunc {wide} {number(rng, wide)} to {narrow}"),
            Case(wide, f"fpext {narrow} {number(rng, narrow)} to {wide}"),
        ]
    )


def gpu_case(rng):
    a, b, c = (integer(rng, 32).replace("poison", "5") for _ in range(3))
    selectors = int.from_bytes(bytes(rng.randrange(15) for _ in range(4)), "little")
    return rng.choice(
        [
            Case("i32", f"call i32 @llvm.amdgcn.{rng.choice('su')}bfe(i32 {a}, i32 {b}, i32 {c})"),
            Case("i32", f"call i32 @llvm.amdgcn.perm(i32 {a}, i32 {b}, i32 {selectors})"),
            Case("i32", f"call i32 @llvm.amdgcn.s.{rng.choice(['wqm', 'quadmask'])}(i32 {a})"),
            Case("i64", f"call i64 @llvm.amdgcn.s.bitreplicate(i32 {a})"),
        ]
    )


def comparable(bits, type):
    format = FORMATS.get(type)
    return "NaN" if format and bits is not None and FloatBits(format, bits).is_nan else bits


def bits_of(constant):
    if isinstance(constant, Poison):
        return None
    return constant.value.bits if isinstance(constant, FloatConstant) else constant.value


def by_arrays(function):
    try:
        return lanes_of(returned_by(function))[0]
    except UndefinedBehaviour:
        return None


def by_scalars(instruction):
    """Ellipsis for what that side leaves to the arrays."""
    name = instruction.predicate if instruction.opcode.endswith("cmp") else instruction.opcode
    operands = [each.value for each in instruction.operands]
    if isinstance(instruction, Call):
        name = called_intrinsic(instruction)
    if any(isinstance(each, Poison) for each in operands) or {"nnan", "ninf"} & set(instruction.flags):
        return ...
    source, result = operands[1 if name == "select" else 0].type, instruction.type
    if source.text in FORMATS or result.text in FORMATS:
        function = scalars.float_function(name, source, result)
    else:
        is_known = name in scalars.OPERAND_COUNTS
        function = is_known and scalars.integer_function(name, source.bits, result.bits, instruction.flags)
    return function(*map(bits_of, operands)) if function else ...


@pytest.mark.parametrize(
    ("make", "count", "least_poison"),
    [(integer_case, 400, 25), (flagged_case, 200, 40), (float_case, 400, 25), (gpu_case, 80, 0)],
)
def test_semantics_gives_what_opt_folds_to(make, count, least_poison, llvm):
    rng = random.Random(make.__name__)
    cases = [make(rng) for _ in range(count)]
    values = "".join(
        f"define {t} @v{n}() {{\n%r = {text}\nret {t} %r\n}}\n" for n, (t, text, _) in enumerate(cases)
    )
    conditions = "".join(
        f"define i1 @p{n}() {{\n{case.poison_if}\nret i1 %p\n}}\n" for n, case in enumerate(cases)
    )
    result = llvm.opt(values + conditions, "instcombine", "gfx942")
    assert not result.returncode, result.stderr
    folded = [each.instructions[-1].operands[0].value for each in functions_of(result.stdout)]
    wrong, compared, poisons = [], 0, 0
    for case, function, value, is_poison in zip(
        cases, functions_of(values), folded, folded[count:], strict=False
    ):
        if not isinstance(value, IntConstant | FloatConstant | Poison):
            continue
        expected = None if bits_of(is_poison) != 0 else comparable(bits_of(value), case.type)
        results = [by_arrays(function), by_scalars(function.instructions[0])]
        results = [comparable(each, case.type) for each in results if each is not ...]
        # From a poison operand, LLVM may go on to any value.
        if "poison" in case.operation and results == [None]:
            poisons += expected is None
        elif set(results) != {expected}:
            wrong.append((case.operation, expected, results))
        compared += 1
        poisons += expected is None and "poison" not in case.operation
    assert wrong == []
    assert compared > 0.95 * count
    assert poisons >= least_poison
