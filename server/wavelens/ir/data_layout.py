"""The size, alignment and field offsets of types, as a module's `target datalayout` sets them."""

from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

from wavelens.caches import bounded_cache
from wavelens.syntax.names import number_in
from wavelens.syntax.types import (
    ArrayType,
    FloatType,
    IntType,
    NamedType,
    PointerType,
    StructType,
    Type,
    VectorType,
)

AMDGPU_LAYOUT = (
    "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48"
    "-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
    "-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
)
"""What llc uses for an AMDGPU module that states no layout."""

# What LLVM assumes for everything that a layout leaves out.
_DEFAULTS = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:8"
_MAX_DEPTH = 100


class _Entry(NamedTuple):
    """One part of a layout, such as `p7:160:256:256:32` or `i64:64`."""

    bits: int
    alignment: int
    index_bits: int


class _Measure(NamedTuple):
    bits: int
    alignment: int
    field_offsets: tuple[int, ...] = ()

    @property
    def store_size(self) -> int:
        return -(-self.bits // 8)

    @property
    def alloc_size(self) -> int:
        return _round_up(self.store_size, self.alignment)


class DataLayout:
    """Sizes are in bytes unless the name says bits. Each answer is None for a type that has no fixed size.

    `<3 x i32>` has 96 bits, a store size of 12, and on AMDGPU an alignment and an alloc size of 16.
    """

    def __init__(self, text: str = AMDGPU_LAYOUT, resolve: Callable[[Type], Type] | None = None) -> None:
        """`resolve` gives the body of a named type."""
        self._entries = _read_entries(text)
        self._resolve = resolve
        self._measures: dict[Type, _Measure | None] = {}

    def size_in_bits(self, type: Type) -> int | None:
        measure = self._measure(type)
        return measure.bits if measure else None

    def store_size(self, type: Type) -> int | None:
        """How many bytes a load or store touches."""
        measure = self._measure(type)
        return measure.store_size if measure else None

    def alloc_size(self, type: Type) -> int | None:
        """The distance between neighbours in an array, which is also the step of a `getelementptr`."""
        measure = self._measure(type)
        return measure.alloc_size if measure else None

    def alignment(self, type: Type) -> int | None:
        """The ABI alignment, which a load or store has if it states none."""
        measure = self._measure(type)
        return measure.alignment if measure else None

    def field_offset(self, struct: Type, index: int) -> int | None:
        measure = self._measure(struct)
        return measure.field_offsets[index] if measure and 0 <= index < len(measure.field_offsets) else None

    def pointer_bits(self, address_space: int) -> int:
        return self._pointer(address_space).bits

    def index_bits(self, address_space: int) -> int:
        """The width in which a `getelementptr` computes its offset."""
        return self._pointer(address_space).index_bits

    def _pointer(self, address_space: int) -> _Entry:
        return self._entries.get(("p", address_space)) or self._entries["p", 0]

    def _measure(self, type: Type, depth: int = 0) -> _Measure | None:
        if type not in self._measures and depth < _MAX_DEPTH:
            # A struct that contains itself finds this entry, and so has no size.
            self._measures[type] = None
            self._measures[type] = self._compute(type, depth + 1)
        return self._measures.get(type)

    def _compute(self, type: Type, depth: int) -> _Measure | None:
        match type:
            case IntType():
                # An integer that is not listed is aligned like the next wider one, or else the widest.
                widths = sorted(bits for letter, bits in self._entries if letter == "i")
                listed = next((bits for bits in widths if bits >= type.bits), widths[-1])
                return _Measure(type.bits, self._entries["i", listed].alignment)
            case FloatType():
                return self._listed_or_natural("f", type.bits)
            case PointerType(address_space=int(space)):
                return _Measure(self._pointer(space).bits, self._pointer(space).alignment)
            case VectorType(scalable=False) if element := self._measure(type.element, depth):
                return self._listed_or_natural("v", type.count * element.bits)
            case ArrayType() if element := self._measure(type.element, depth):
                return _Measure(8 * type.count * element.alloc_size, element.alignment)
            case StructType():
                return self._lay_out(type, depth)
            case NamedType() if self._resolve:
                return self._measure(self._resolve(type), depth)
        return None

    def _listed_or_natural(self, letter: str, bits: int) -> _Measure:
        listed = self._entries.get((letter, bits))
        return _Measure(bits, listed.alignment if listed else 1 << max(0, (bits - 1) // 8).bit_length())

    def _lay_out(self, struct: StructType, depth: int) -> _Measure | None:
        fields = [each for field in struct.fields if (each := self._measure(field, depth))]
        if len(fields) < len(struct.fields):
            return None
        if struct.is_packed:
            *offsets, end = accumulate((field.alloc_size for field in fields), initial=0)
            return _Measure(8 * end, 1, tuple(offsets))
        offsets, end = [], 0
        for field in fields:
            offsets.append(_round_up(end, field.alignment))
            end = offsets[-1] + field.alloc_size
        widest = max((field.alignment for field in fields), default=1)
        alignment = max(widest, self._entries["a", 0].alignment)
        return _Measure(8 * _round_up(end, widest), alignment, tuple(offsets))


def _round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


@bounded_cache(16)
def _read_entries(text: str) -> dict[tuple[str, int], _Entry]:
    """Keyed by letter and number, which is a width or an address space. Malformed parts are skipped."""
    entries = {}
    for part in f"{_DEFAULTS}-{text}".split("-"):
        head, *rest = part.split(":")
        letter, numbers = head[:1], [number_in(each) for each in (head[1:] or "0", *rest)]
        if min(numbers) < 0:
            continue
        if letter == "p" and len(numbers) > 2:
            space, bits, alignment = numbers[:3]
            entries[letter, space] = _Entry(bits, alignment // 8 or 1, numbers[4] if numbers[4:] else bits)
        elif letter in ("i", "f", "v", "a") and len(numbers) > 1:
            entries[letter, numbers[0]] = _Entry(numbers[0], numbers[1] // 8 or 1, 0)
    return entries
