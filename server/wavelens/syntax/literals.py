"""How numbers and strings of bytes are spelled."""

import re

INTEGER = re.compile(r"[-+]?[0-9]+|[us]0x[0-9a-fA-F]+")
HEXADECIMAL_FLOAT = re.compile(r"[-+]?f?0x")
"""Matches the start of one."""
CLASSIC_FLOAT = re.compile(r"[-+]?[0-9]+\.[0-9]*(?:[eE][-+]?[0-9]+)?|0x[HR]?[0-9a-fA-F]+")
"""The forms that LLVM read before version 23."""
HAND_TYPED_DECIMAL = re.compile(
    r"(?!-?[0-9]\.[0-9]{6,}e[-+][0-9]{2,}$)[-+]?[0-9]+\.[0-9]*(?:[eE][-+]?[0-9]+)?"
)
"""Any but the form that LLVM prints, as in `1.000000e-01`."""
DECIMAL_PARTS = re.compile(r"([0-9]+)\.([0-9]*)(?:[eE]([-+]?[0-9]+))?")
HEXADECIMAL_PARTS = re.compile(r"0x([0-9A-Fa-f]+)\.([0-9A-Fa-f]*)[pP]([-+]?[0-9]+)")
NAN_PARTS = re.compile(r"(s?)nan\(0x([0-9A-Fa-f]+)\)")
BIT_PATTERN = re.compile(r"(f0x|0x[HR]?)([0-9A-Fa-f]+)")
BYTE_TYPE = re.compile(r"b[0-9]+")

LONG_STRING = 10_000
ELIDED = '\udffd"'

_CHUNK = 1 << 20
_HEX_DIGITS_AS_ZERO = bytes.maketrans(b"123456789abcdefABCDEF", b"0" * 21)


def byte_count(text: str, start: int, end: int) -> int:
    """How many bytes the `c"..."` at those offsets holds once its escapes are read.

    An embedded binary has millions of escapes, so they are counted in bulk, a chunk at a time.
    """
    count, unfinished = 0, b""
    for first in range(text.index('"', start) + 1, end - 1, _CHUNK):
        chunk = unfinished + text[first : min(first + _CHUNK, end - 1)].encode("utf-8", "replace")
        chunk = chunk.translate(_HEX_DIGITS_AS_ZERO).replace(b"\\\\", b".")
        # An escape may straddle two chunks, so a backslash near the end waits for the next one.
        cut = chunk.rfind(b"\\", -2)
        chunk, unfinished = (chunk, b"") if cut < 0 else (chunk[:cut], chunk[cut:])
        count += len(chunk) - 2 * chunk.count(b"\\00")
    return count + len(unfinished)


def without_long_strings(text: str) -> tuple[str, list[slice]]:
    """Puts `ELIDED` in place of each long `c"..."` and its closing quote, and says where these were.

    No pattern then has to read, or copy, an embedded binary.
    """
    pieces: list[str] = []
    places: list[slice] = []
    done = closing = 0
    while (opening := text.find('"', closing) + 1) and (closing := text.find('"', opening) + 1):
        if closing - opening > LONG_STRING and text.endswith('c"', 0, opening):
            pieces += (text[done:opening], ELIDED)
            places.append(slice(opening, closing))
            done = closing
    return "".join((*pieces, text[done:])), places
