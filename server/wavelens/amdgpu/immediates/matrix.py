"""The formats and modifiers of matrix operands."""

from wavelens.amdgpu.immediates.decoded import Decoded

_ELEMENT_FORMATS = {0: ("fp8", 4, 3), 1: ("bf8", 5, 2), 2: ("fp6", 2, 3), 3: ("bf6", 3, 2), 4: ("fp4", 2, 1)}
_SCALE_FORMATS = {
    0: Decoded("e8", "Each scale is a power of two, held as an 8-bit exponent."),
    1: Decoded("e5m3", "Each scale has 5 exponent bits and 3 fraction bits."),
    2: Decoded("e4m3", "Each scale has 4 exponent bits and 3 fraction bits."),
}
_MODIFIERS = {
    1: Decoded("-C", "The accumulator is negated."),
    2: Decoded("|C|", "The accumulator's absolute value is used."),
    3: Decoded("-|C|", "The accumulator's absolute value is negated."),
}


def decode_matrix_format(value: int) -> Decoded | None:
    if value not in _ELEMENT_FORMATS:
        return None
    name, exponent, fraction = _ELEMENT_FORMATS[value]
    return Decoded(name, f"The matrix holds {1 + exponent + fraction}-bit floats (E{exponent}M{fraction}).")


def decode_scale_format(value: int) -> Decoded | None:
    return _SCALE_FORMATS.get(value)


def decode_accumulator_modifier(value: int) -> Decoded | None:
    return _MODIFIERS.get(value)
