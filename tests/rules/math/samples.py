"""Constants for the math tests, and a way to read what a batch of functions returns."""

import re

from tests.support.ir import functions_of
from wavelens.ir.constants import Constant
from wavelens.ir.float_spelling import spell_float
from wavelens.ir.floats import FloatBits


def edge_floats(format):
    one = format.bias << format.fraction_bits
    unit = 1 << format.fraction_bits
    infinity = format.infinity_bits
    finite = [0, 1, unit - 1, unit, one - 2 * unit, one - 1, one, one + unit, one + 8 * unit, infinity - 1]
    special = [infinity, infinity | 1, infinity | format.quiet_bit, infinity | format.quiet_bit | 5]
    return [FloatBits(format, bits | sign) for bits in finite + special for sign in (0, format.sign_bit)]


def random_float(format, random):
    """An edge case, any bits, or a number of moderate size."""
    bits = random.getrandbits(format.width)
    exponent = (format.bias + random.randint(-14, 9)) << format.fraction_bits
    moderate = bits & ~format.infinity_bits | exponent
    return random.choice(
        [random.choice(edge_floats(format)), *(FloatBits(format, b) for b in (bits, moderate))]
    )


def typed(operand):
    if isinstance(operand, FloatBits):
        return f"{operand.format.name} {spell_float(operand)}"
    return f"i32 {operand}" if isinstance(operand, int) else operand


def module_of(calls, parameters="", attributes="", flags=""):
    """One function for each (result type, intrinsic, operands), in order."""
    return "".join(
        f"define {result} @f{number}({parameters}) {attributes} {{\n"
        f"  %r = call {flags} {result} @llvm.amdgcn.{name}({', '.join(map(typed, operands))})\n"
        f"  ret {result} %r\n}}\n"
        for number, (result, name, operands) in enumerate(calls)
    )


def returned_constants(text):
    """For each function, the constant that it returns, or None."""
    values = (function.instructions[-1].operands[0].value for function in functions_of(text))
    return [each if isinstance(each, Constant) else None for each in values]


def printed_by_instcombine(text, llvm):
    result = llvm.opt(text, "instcombine", "gfx900")
    assert result.returncode == 0, result.stderr
    return re.sub(r"(?m)^(;|declare|attributes).*\n", "", result.stdout)
