"""Values as the bytes that a load reads and a store writes."""

import numpy as np

from wavelens.semantics.arrays.forms import MOST_ELEMENTS, Setting, integer_form
from wavelens.semantics.arrays.packing import reinterpreter
from wavelens.semantics.arrays.values import Array, LaneValue, Marked, data_of, is_undefined, marked, marks_of
from wavelens.semantics.errors import NotModelled
from wavelens.syntax.types import ArrayType, StructType, Type


class Codec:
    """Bytes are uint8 of shape (lanes, size), and their marks are int32 of the same shape, or None."""

    size: int

    def decode(self, octets: Array, marks: Array | None = None) -> LaneValue:
        raise NotImplementedError

    def encode(self, value: LaneValue) -> tuple[Array, Array | None]:
        """The bytes and the marks may each have a lane axis of length 1."""
        raise NotImplementedError


def codec_for(type: Type, setting: Setting) -> Codec:
    size = setting.layout.store_size(type)
    if size is None:
        raise NotModelled(f"the type {type}, which has no size")
    members = members_of(type, setting)
    return _NumberCodec(type, size, setting) if members is None else _AggregateCodec(type, size, setting)


def members_of(type: Type, setting: Setting) -> tuple[Type, ...] | None:
    """None if it is neither a struct nor an array."""
    body = setting.resolve(type)
    if not isinstance(body, StructType | ArrayType):
        return None
    size = setting.layout.store_size(body)
    # Each member is an array of its own, so a huge or endless aggregate must not be taken apart.
    if size is None or size > _MOST_BYTES or (isinstance(body, ArrayType) and body.count > _MOST_BYTES):
        raise NotModelled(f"a value of the type {type}, which is too large or has no size")
    return body.fields if isinstance(body, StructType) else (body.element,) * body.count


_MOST_BYTES = 16 * MOST_ELEMENTS


class _NumberCodec(Codec):
    def __init__(self, type: Type, size: int, setting: Setting) -> None:
        self.size = size
        form, octets = setting.form(type), integer_form(8, (size,))
        self._decode, self._encode = reinterpreter(octets, form), reinterpreter(form, octets)

    def decode(self, octets: Array, marks: Array | None = None) -> LaneValue:
        return self._decode(octets if marks is None else marked(octets, marks))

    def encode(self, value: LaneValue) -> tuple[Array, Array | None]:
        octets = self._encode(value)
        if type(octets) is not Marked:
            return octets, None
        if octets.bits is None:
            return octets.data, octets.marks
        # Memory has one mark for a byte. One with some defined bits, as in a bit-field, counts as defined.
        is_partly_defined = (octets.bits != 0xFF) & is_undefined(octets.marks)
        value = marked(octets.data, np.where(is_partly_defined, np.int32(0), octets.marks))
        return data_of(value), marks_of(value)


class _AggregateCodec(Codec):
    def __init__(self, type: Type, size: int, setting: Setting) -> None:
        self.size = size
        members, layout = members_of(type, setting) or (), setting.layout
        codecs = {member: codec_for(member, setting) for member in set(members)}
        is_array = isinstance(setting.resolve(type), ArrayType)
        self._parts = []
        for index, member in enumerate(members):
            start = index * (layout.alloc_size(member) or 0) if is_array else layout.field_offset(type, index)
            assert start is not None
            self._parts.append((slice(start, start + codecs[member].size), codecs[member]))

    def decode(self, octets: Array, marks: Array | None = None) -> LaneValue:
        return tuple(
            codec.decode(octets[:, place], None if marks is None else marks[:, place])
            for place, codec in self._parts
        )

    def encode(self, value: LaneValue) -> tuple[Array, Array | None]:
        """Padding is written as zeros."""
        encoded = [codec.encode(member) for (_, codec), member in zip(self._parts, value, strict=True)]
        lanes = max((len(array) for pair in encoded for array in pair if array is not None), default=1)
        octets, marks = np.zeros((lanes, self.size), np.uint8), np.zeros((lanes, self.size), np.int32)
        for (place, _), (member_octets, member_marks) in zip(self._parts, encoded, strict=True):
            octets[:, place] = member_octets
            if member_marks is not None:
                marks[:, place] = member_marks
        return octets, marks if np.count_nonzero(marks) else None
