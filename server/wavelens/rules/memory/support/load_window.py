"""The run of elements that a buffer load can be cut down to."""

from collections.abc import Sequence

from wavelens.amdgpu.processors import Processor

_DWORD_BITS = 32
_FIRST_WITH_SUBDWORD_SCALAR_LOADS = 12


def vector_window(used: Sequence[int], count: int, element_bits: int) -> range:
    """Only a byte or a short may start inside a dword: a wider load would lose its alignment."""
    is_short = element_bits == 8 and used[0] % 2 == 0 and used[-1] == used[0] + 1
    if len(used) == 1 or is_short:
        return range(used[0], used[-1] + 1)
    return _dword_window(used, count, element_bits)


def scalar_window(used: Sequence[int], count: int, element_bits: int, processor: Processor | None) -> range:
    if processor and processor.major >= _FIRST_WITH_SUBDWORD_SCALAR_LOADS:
        window = vector_window(used, count, element_bits)
    else:
        window = _dword_window(used, count, element_bits)
    # Most GPUs widen a scalar load of three dwords to four, so skipping just the first would gain nothing.
    return range(4) if window == range(1, 4) else window


def _dword_window(used: Sequence[int], count: int, element_bits: int) -> range:
    """Whole dwords, as many as some instruction loads, and none that the original did not load."""
    per_dword = max(_DWORD_BITS // element_bits, 1)
    first = used[0] - used[0] % per_dword
    length = max(used[-1] + 1 - first, per_dword)
    if (length, element_bits) != (3, _DWORD_BITS):
        length = 1 << (length - 1).bit_length()
    if used[-1] < length:
        first = 0
    elif first + length > count:
        first = count - length
    return range(first, first + length) if length <= count and first % per_dword == 0 else range(count)
