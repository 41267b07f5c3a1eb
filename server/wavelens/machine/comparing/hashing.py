"""Arbitrary but repeatable numbers that depend on a lane's operands."""

import zlib

import numpy as np

from wavelens.semantics.arrays.values import Array, LaneValue, as_bits, data_of

_ODD_CONSTANTS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
_WORD = (1 << 64) - 1


def scrambled(words: Array) -> Array:
    """Zero stays zero."""
    for constant in _ODD_CONSTANTS:
        words = (words ^ words >> 30) * np.uint64(constant)
    return words ^ words >> 31


def hash_of_name(name: str) -> Array:
    return scrambled(np.array([zlib.crc32(name.encode("utf-8", "surrogateescape"))], np.uint64))


def hash_of(name: str, value: LaneValue) -> Array:
    """A word for each lane. It goes by the number and not by its type, and is zero for zero.

    So a sum of such hashes stays the same when an operand is narrowed, or a zero one is left out.
    """
    if value is None or type(value) is tuple:
        members = (hash_of(f"{name}.{index}", member) for index, member in enumerate(value or ()))
        return sum(members, np.zeros(1, np.uint64))
    data = data_of(value)
    if data.dtype.kind == "O":
        words = (data % _WORD).astype(np.uint64)
    elif data.dtype.kind in "ub":
        words = data.astype(np.uint64)
    else:
        # Adding zero makes -0.0 positive.
        numbers = data.astype(np.float64) + 0.0
        words = as_bits(np.where(np.isnan(numbers), np.nan, numbers))
    words = words.reshape(len(words), -1)
    weights = hash_of_name(name) + np.arange(words.shape[1], dtype=np.uint64) * 2 | 1
    return scrambled(scrambled(words) * weights).sum(axis=1, dtype=np.uint64)
