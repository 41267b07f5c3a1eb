"""Values in words, lane by lane."""

import numpy as np

from wavelens.ir.scope import Scope
from wavelens.machine.memory import addresses
from wavelens.machine.memory.address_map import AddressMap
from wavelens.semantics.arrays.values import POISON, UNDEFINED, Array, LaneValue, data_of, marks_of
from wavelens.semantics.scalars import signed
from wavelens.syntax import types
from wavelens.syntax.types import IntType, PointerType, Type, VectorType


def lane_texts(value: LaneValue, type: Type, lanes: range, scope: Scope, map: AddressMap) -> list[str]:
    """Integers are signed, and a pointer is a region and an offset, as in `@tile+128`."""
    type = scope.resolve(type)
    if value is None:
        return [""] * len(lanes)
    if isinstance(value, tuple):
        members = [lane_texts(each, types.member(type, n), lanes, scope, map) for n, each in enumerate(value)]
        return ["{" + ", ".join(member[n] for member in members) + "}" for n in range(len(lanes))]
    data, marks = data_of(value), marks_of(value)
    texts = []
    for lane in lanes:
        elements = _row(data, lane)
        own_marks = [0] * len(elements) if marks is None else _row(marks, lane)
        pairs = zip(elements, own_marks, strict=True)
        words = ", ".join(_text(element, mark, type.scalar, map) for element, mark in pairs)
        texts.append(f"<{words}>" if isinstance(type, VectorType) else words)
    return texts


def _row(array: Array, lane: int) -> Array:
    first = lane if len(array) > 1 else 0
    return array[first : first + 1].ravel()


def _text(element: LaneValue, mark: int, type: Type, map: AddressMap) -> str:
    if mark >= UNDEFINED:
        return "poison" if mark >= POISON else "undef"
    if type is types.I1:
        return "true" if element else "false"
    if isinstance(type, IntType):
        return str(signed(int(element), type.bits))
    if not isinstance(type, PointerType):
        return str(element)
    if type.address_space in addresses.WINDOWS:
        window = addresses.WINDOWS[type.address_space]
        flat = int(addresses.flat_addresses(window, np.array([element]))[0])
        region = map.region_at(flat)
        if region.is_allocated:
            return f"{region.name}{flat - addresses.window_at(flat).aperture - region.base:+}"
    return hex(int(element)) if element else "null"
