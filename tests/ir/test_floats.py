import random
import re
import struct
from fractions import Fraction
from itertools import pairwise, permutations

import pytest

from wavelens.ir.float_spelling import parse_float, spell_float
from wavelens.ir.floats import BFLOAT, DOUBLE, FLOAT, FORMATS, HALF, FloatBits, Rounding

every_format = pytest.mark.parametrize("format", FORMATS.values(), ids=FORMATS)


def samples(format, count=150):
    rng = random.Random(format.name)
    infinity, smallest_normal = format.infinity_bits, 1 << format.fraction_bits
    edges = [0, 1, smallest_normal - 1, smallest_normal, infinity - 1, infinity, infinity + 1]
    edges += [infinity | format.quiet_bit, format.sign_bit - 1]
    values = [FloatBits(format, bits | sign) for bits in edges for sign in (0, format.sign_bit)]
    values += [FloatBits(format, rng.getrandbits(format.width)) for _ in range(count)]
    return values + [
        FloatBits.from_fraction(format, Fraction(rng.randint(-9999, 9999), rng.choice([1, 2, 10, 64])))
        for _ in range(count)
    ]


def folded_bits(llvm, format, operands):
    """The bits that LLVM 22 gives each literal or constant instruction."""
    integer = f"i{format.width}"
    text = "".join(
        f"define {integer} @f{n}() {{\n  %v = {operand}\n"
        f"  %b = bitcast {format.name} %v to {integer}\n  ret {integer} %b\n}}\n"
        for n, operand in enumerate(operands)
    )
    result = llvm.opt(text, "instsimplify")
    assert not result.returncode, result.stderr
    return [int(bits) % (1 << format.width) for bits in re.findall(r"ret i\d+ (-?\d+)", result.stdout)]


def literal(format, text):
    return f"bitcast {format.name} {text} to {format.name}"


@every_format
def test_llvm_reads_what_is_spelled(llvm, format):
    values = samples(format)
    spelled = [spell_float(value) for value in values]
    assert folded_bits(llvm, format, [literal(format, text) for text in spelled]) == [v.bits for v in values]
    assert [parse_float(text, format) for text in spelled] == values


@every_format
def test_reads_what_llvm_prints(llvm, format):
    values = samples(format)
    text = "".join(
        f"@g{n} = global {format.name} bitcast (i{format.width} {value.bits} to {format.name})\n"
        for n, value in enumerate(values)
    )
    printed = re.findall(r"global \w+ (\S+)", llvm.opt(text, "verify").stdout)
    assert [parse_float(text, format) for text in printed] == values


@every_format
def test_double_bits_name_a_constant_of_any_format(llvm, format):
    values = samples(format, 30)
    spelled = [f"0x{value.exactly(DOUBLE).bits:X}" for value in values]
    assert folded_bits(llvm, format, [literal(format, text) for text in spelled]) == [v.bits for v in values]
    assert [parse_float(text, format) for text in spelled] == values


@pytest.mark.parametrize(
    ("source", "target"),
    [pair for pair in permutations(FORMATS.values(), 2) if pair[0].width != pair[1].width],
    ids=lambda format: format.name,
)
def test_converts_as_llvm_does(llvm, source, target):
    values = samples(source)
    if source.width > target.width:
        # Ties, and their neighbours, between adjacent constants of the narrow format.
        for low in samples(target, 30):
            if low.is_finite and (high := FloatBits(target, low.bits + 1)).is_finite:
                tie = FloatBits.from_fraction(source, (low.value + high.value) / 2)
                values += [FloatBits(source, tie.bits + step) for step in (-1, 0, 1)]
    cast = "fpext" if source.width < target.width else "fptrunc"
    casts = [f"{cast} {source.name} {spell_float(value)} to {target.name}" for value in values]
    assert [value.converted(target).bits for value in values] == folded_bits(llvm, target, casts)


def test_rounds_toward_zero_as_cvt_pkrtz_does(llvm):
    values = samples(FLOAT)
    calls = [
        f"call <2 x half> @llvm.amdgcn.cvt.pkrtz(float {spell_float(value)}, float 0.0)" for value in values
    ]
    text = "".join(
        f"define i32 @f{n}() {{\n  %v = {call}\n  %b = bitcast <2 x half> %v to i32\n  ret i32 %b\n}}\n"
        for n, call in enumerate(calls)
    )
    folded = re.findall(r"ret i32 (\d+)", llvm.opt(text, "instcombine", "gfx900").stdout)
    assert [value.converted(HALF, Rounding.TOWARD_ZERO).bits for value in values] == list(map(int, folded))


def test_decimals_and_hexadecimals_round_as_python_does():
    rng = random.Random(0)
    for _ in range(500):
        decimal = f"{rng.randrange(10**5)}.{rng.randrange(10**25)}e{rng.randint(-340, 310)}"
        hexadecimal = f"-0x{rng.getrandbits(8):x}.{rng.getrandbits(70):x}p{rng.randint(-1090, 1000)}"
        for text, expected in (decimal, float(decimal)), (hexadecimal, float.fromhex(hexadecimal)):
            assert parse_float(text, DOUBLE).bits.to_bytes(8) == struct.pack(">d", expected), text


@pytest.mark.parametrize(
    ("text", "format", "bits"),
    [
        ("1.", FLOAT, 0x3F800000),
        ("+2.5E+0", HALF, 0x4100),
        ("-0.0", BFLOAT, 0x8000),
        ("1.000000e-01", FLOAT, 0x3DCCCCCD),
        ("1.00000005960464477539062500000000001", FLOAT, 0x3F800001),  # a tie, if read through a double
        ("65519.9", HALF, 0x7BFF),
        ("65520.0", HALF, 0x7C00),
        ("f0x3FB8AA3B", FLOAT, 0x3FB8AA3B),
        ("f0x3c00", HALF, 0x3C00),
        ("0xH1", HALF, 1),
        ("0x0", FLOAT, 0),
        ("0x7FF0000020000000", FLOAT, 0x7F800001),
        ("0x1.0p-32", FLOAT, 0x2F800000),
        ("+inf", HALF, 0x7C00),
        ("-inf", FLOAT, 0xFF800000),
        ("+qnan", BFLOAT, 0x7FC0),
        ("-qnan", HALF, 0xFE00),
        ("+nan(0x3F)", BFLOAT, 0x7FFF),
        ("+snan(0x1)", FLOAT, 0x7F800001),
        ("-snan(0x4000000000000)", DOUBLE, 0xFFF4000000000000),
    ],
)
def test_spellings(text, format, bits):
    assert parse_float(text, format) == FloatBits(format, bits)


@pytest.mark.parametrize(
    "text",
    [
        *[
            "",
            "-",
            "1",
            "1e5",
            ".5",
            "1.0e",
            "--1.0",
            "1.0\n",
            "1_0.0",
            "\u0661.\u0660",
            "0x",
            "0x1.0",
            "-0x0",
        ],
        *["inf", "qnan", "+nan", "+snan(0x0)", "+nan(0x400000)", "f0x3C00", "0xH3C00", "0xR3F80"],
        *["0x3FB999999999999A", "0x7FF8000000000001", "0x7FF0000000000001", "0x10000000000000000"],
    ],
)
def test_no_float_literal(llvm, text):
    assert parse_float(text, FLOAT) is None
    if text.startswith("0x7F"):
        assert llvm.complaint(f"@g = global float {text}")


def test_absurd_literals():
    many = 100_000
    one = FloatBits.from_fraction(FLOAT, 1)
    assert parse_float("1.0e" + "9" * many, FLOAT) == FloatBits.infinity(FLOAT)
    assert parse_float("-0x1.0p-" + "9" * many, FLOAT) == FloatBits.zero(FLOAT, negative=True)
    assert parse_float("0.0e" + "9" * many, FLOAT) == FloatBits.zero(FLOAT)
    assert parse_float("0." + "9" * many, FLOAT) == one
    assert parse_float(f"0.{'0' * many}1e{'0' * many}{many + 1}", FLOAT) == one
    assert parse_float(f"0x1{'0' * many}.p-{4 * many}", FLOAT) == one
    tie = "1.000000059604644775390625" + "0" * many
    assert parse_float(tie, FLOAT) == one
    assert parse_float(tie + "1", FLOAT).bits == one.bits + 1
    assert parse_float("0x" + "F" * many, FLOAT) is None


def test_corpus_literals(corpus):
    typed = re.compile(r"\b(half|bfloat|float|double) ((?:[-+0-9]|f0x)[-+.\w]*(?:\(\w+\))?)")
    found = {pair for path in corpus.triton() for pair in typed.findall(corpus.read(path))}
    assert any(text.startswith("f0x") for _, text in found)
    assert [pair for pair in found if parse_float(pair[1], FORMATS[pair[0]]) is None] == []


@pytest.mark.parametrize(
    ("bits", "true"),
    [
        (0x0000, "finite positive_zero either_zero"),
        (0x8000, "finite negative either_zero"),
        (0x03FF, "finite denormal"),
        (0x0400, "finite"),
        (0xFC00, "infinite negative"),
        (0x7C01, "nan signaling"),
        (0x7E00, "nan"),
    ],
)
def test_classes(bits, true):
    value = FloatBits(HALF, bits)
    classes = {name[3:] for name in dir(value) if name.startswith("is_") and getattr(value, name)}
    assert classes == set(true.split())


def test_exactly():
    assert FloatBits(FLOAT, 0x7FA00000).exactly(HALF) == FloatBits(HALF, 0x7D00)
    assert FloatBits(FLOAT, 0x33800000).exactly(HALF) == FloatBits(HALF, 1)
    for bits in 0x3F800001, 0x47800000, 0x33000000, 0x7F800001, 0x7FC00001:
        assert FloatBits(FLOAT, bits).exactly(HALF) is None


def test_order():
    rising = [parse_float(text, FLOAT) for text in ("-inf", "-2.0", "-1.0", "-0.0", "0.0", "1.0", "+inf")]
    assert all(low < high and not high <= low for low, high in pairwise(rising))


@pytest.mark.parametrize(
    ("value", "shown", "spelled"),
    [
        (FloatBits(FLOAT, 0x3DCCCCCD), "0.1", "0x3FB99999A0000000"),
        (FloatBits(DOUBLE, 0x3FB999999999999A), "0.1", "1.000000e-01"),
        (FloatBits(FLOAT, 0x80000000), "-0.0", "-0.000000e+00"),
        (FloatBits(FLOAT, 0x7F7FFFFF), "3.4028235e+38", "0x47EFFFFFE0000000"),
        (FloatBits(FLOAT, 1), "1e-45", "0x36A0000000000000"),
        (FloatBits(HALF, 0x3800), "0.5", "5.000000e-01"),
        (FloatBits(HALF, 0x3555), "0.3333", "0xH3555"),
        (FloatBits(HALF, 0xFC00), "-inf", "0xHFC00"),
        (FloatBits(BFLOAT, 0x7FC0), "NaN", "0xR7FC0"),
        (FloatBits(FLOAT, 0x7F800001), "sNaN(0x1)", "0x7FF0000020000000"),
    ],
)
def test_shown_and_spelled(value, shown, spelled):
    assert (str(value), spell_float(value)) == (shown, spelled)


@every_format
def test_what_is_shown_rounds_back(format):
    for value in samples(format):
        if value.is_finite and not value.is_either_zero:
            assert FloatBits.from_fraction(format, Fraction(str(value))) == value
