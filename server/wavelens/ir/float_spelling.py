"""Reads floating-point literals as any LLVM version writes them, and writes ones that all versions read."""

from fractions import Fraction

from wavelens.ir.floats import BFLOAT, DOUBLE, HALF, FloatBits, FloatFormat
from wavelens.syntax.literals import BIT_PATTERN, DECIMAL_PARTS, HEXADECIMAL_PARTS, NAN_PARTS

_LEGACY_PREFIXES = {HALF: "0xH", BFLOAT: "0xR"}

# A tie between two doubles has at most 768 significant digits; past those, only "is any nonzero" matters.
_DIGITS_THAT_MATTER = 800
# Beyond this power of 2 or 10, that many digits overflow or vanish in every format.
_LARGEST_SCALE = 5000


def parse_float(text: str, format: FloatFormat) -> FloatBits | None:
    """The constant that `text` names, or None if it is no literal of that format.

    Decimals round to nearest even, as in LLVM 23 and later; earlier versions reject an inexact one.
    """
    if match := BIT_PATTERN.fullmatch(text):
        return _from_bit_pattern(match[1], match[2], format)
    signed = text.startswith(("+", "-"))
    body = text[1:] if signed else text
    value = _from_number(body, format)
    if value is None and signed:
        value = _from_name(body, format)
    return value.negated() if value is not None and text.startswith("-") else value


def spell_float(value: FloatBits) -> str:
    """A literal that every LLVM version reads as exactly `value`."""
    double = value.exactly(DOUBLE)
    assert double is not None
    if double.is_finite and not double.is_denormal:
        decimal = f"{'-' if value.is_negative else ''}{float(abs(value.value)):.6e}"
        # Up to LLVM 22 a decimal is read as a double, which must then fit the type exactly.
        if parse_float(decimal, DOUBLE) == double:
            return decimal
    if prefix := _LEGACY_PREFIXES.get(value.format):
        return f"{prefix}{value.bits:04X}"
    return f"0x{double.bits:016X}"


def _from_bit_pattern(prefix: str, digits: str, format: FloatFormat) -> FloatBits | None:
    bits = int(digits, 16)
    if prefix == "0x":
        return None if bits >> DOUBLE.width else FloatBits(DOUBLE, bits).exactly(format)
    if prefix == "f0x":
        fits = 4 * len(digits) == format.width
    else:
        fits = prefix == _LEGACY_PREFIXES.get(format) and not bits >> format.width
    return FloatBits(format, bits) if fits else None


def _from_name(name: str, format: FloatFormat) -> FloatBits | None:
    if name == "inf":
        return FloatBits.infinity(format)
    if name == "qnan":
        return FloatBits.quiet_nan(format)
    match = NAN_PARTS.fullmatch(name)
    if match is None or (payload := int(match[2], 16)) >= format.quiet_bit:
        return None
    nan = FloatBits(format, format.infinity_bits | payload | (0 if match[1] else format.quiet_bit))
    return nan if nan.is_nan else None


def _from_number(text: str, format: FloatFormat) -> FloatBits | None:
    if match := DECIMAL_PARTS.fullmatch(text):
        radix, base, scale_per_digit = 10, 10, 1
    elif match := HEXADECIMAL_PARTS.fullmatch(text):
        radix, base, scale_per_digit = 16, 2, 4
    else:
        return None
    whole, fraction, exponent = match.groups("0")
    digits = (whole + fraction).lstrip("0")
    kept = digits[:_DIGITS_THAT_MATTER]
    if digits[_DIGITS_THAT_MATTER:].strip("0"):
        kept += "1"
    scale = _read_exponent(exponent) + scale_per_digit * (len(digits) - len(kept) - len(fraction))
    scale = max(-_LARGEST_SCALE, min(scale, _LARGEST_SCALE))
    return FloatBits.from_fraction(format, int(kept or "0", radix) * Fraction(base) ** scale)


def _read_exponent(text: str) -> int:
    # Python refuses to convert thousands of digits, and twenty already outweigh any literal's length.
    size = int(text.lstrip("+-0")[:20] or "0")
    return -size if text.startswith("-") else size
