"""Buffer descriptors: their 128 bits, and which lanes their range check lets through."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelens.amdgpu.immediates.decoded import bits
from wavelens.amdgpu.processors import Processor
from wavelens.caches import bounded_cache
from wavelens.machine.endings import not_modelled

_WORD = (1 << 32) - 1
_ADD_LANE_ID_BIT = 96 + 23


class RangeCheck(Enum):
    BY_KIND = auto()
    """An access with an index has that checked, and any other has its offset checked."""
    INDEX_AND_STRIDE = auto()
    INDEX = auto()
    EMPTY = auto()
    OFFSET = auto()


_SELECTED_CHECKS = (RangeCheck.INDEX_AND_STRIDE, RangeCheck.INDEX, RangeCheck.EMPTY, RangeCheck.OFFSET)


class Descriptor(NamedTuple):
    base: int
    stride: int
    records: int
    check: RangeCheck

    def admits(self, index: NDArray[Any] | None, offset: NDArray[Any], size: int) -> NDArray[np.bool_]:
        """Whether all `size` bytes pass. The scalar offset takes no part in the check."""
        check = self.check
        if check is RangeCheck.BY_KIND:
            check = RangeCheck.INDEX if index is not None and self.stride else RangeCheck.OFFSET
        if check is RangeCheck.OFFSET:
            return offset <= self.records - size
        record = np.zeros(1, np.int64) if index is None or check is RangeCheck.EMPTY else index
        if check is RangeCheck.INDEX_AND_STRIDE:
            return np.asarray((record < self.records) & (offset <= self.stride - size))
        return record < self.records


def make_descriptor(fields: Sequence[Any], gpu: Processor | None) -> Any:
    """What `make.buffer.rsrc` gives for its operands, which are Python integers or arrays of them."""
    base, stride, records, flags = fields
    if gpu and gpu.is_gfx1250_family:
        top_word = (stride << 12 | flags << 28) & _WORD
        return base % (1 << 57) | records % (1 << 45) << 57 | top_word << 96
    return base % (1 << 48) | stride << 48 | (records & _WORD) << 64 | flags << 96


def plain_descriptor(base: int, size: int | None, gpu: Processor | None) -> int:
    """One that checks offsets against a size."""
    flags = _SELECTED_CHECKS.index(RangeCheck.OFFSET) << 28 if _selects_its_check(gpu) else 0
    return int(make_descriptor((base, 0, _WORD >> 1 if size is None else min(size, _WORD), flags), gpu))


@bounded_cache(256)
def read_descriptor(number: int, gpu: Processor | None) -> Descriptor:
    if gpu and gpu.is_gfx1250_family:
        is_swizzled = bits(number, 124, 1)
        descriptor = Descriptor(
            bits(number, 0, 57), bits(number, 108, 14), bits(number, 57, 45), RangeCheck.BY_KIND
        )
    else:
        # Before gfx11, bit 62 only swizzles the cache, which moves no data.
        is_swizzled = bits(number, 62, 2) if gpu and gpu.major >= 11 else bits(number, 63, 1)
        is_swizzled |= bits(number, _ADD_LANE_ID_BIT, 1)
        check = _SELECTED_CHECKS[bits(number, 124, 2)] if _selects_its_check(gpu) else RangeCheck.BY_KIND
        descriptor = Descriptor(bits(number, 0, 48), bits(number, 48, 14), bits(number, 64, 32), check)
    if is_swizzled:
        raise not_modelled("a buffer descriptor that swizzles, or adds the lane's number")
    return descriptor


def _selects_its_check(gpu: Processor | None) -> bool:
    return gpu is not None and gpu.major >= 10 and not gpu.is_gfx1250_family
