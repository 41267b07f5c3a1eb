"""The flags of a buffer descriptor: its fourth word, whose fields moved between gfx9 and gfx10."""

from typing import NamedTuple

from wavelens.amdgpu.immediates.decoded import Decoded, bits
from wavelens.amdgpu.processors import Processor

# For each value of RDNA's range check field, its name and the accesses that it rejects.
_RANGE_CHECKS = (
    ("structured", "an index past the last record, and an offset past the stride"),
    ("index", "an index past the last record"),
    ("none", "nothing, unless the size is 0"),
    ("raw", "an offset past the size"),
)
_STRUCTURED_CHECK = 0
_ADDS_LANE_BIT = 23


class DescriptorFlags(NamedTuple):
    format: int
    """Up to gfx9 the data format, in bits 15 to 18. From gfx10 on, the one format field, from bit 12."""
    range_check: int | None
    """Bits 28 and 29. None up to gfx9, which has no such field."""
    adds_lane: bool

    @property
    def checks_against_stride(self) -> bool:
        return self.range_check == _STRUCTURED_CHECK


def read_descriptor_flags(word: int, processor: Processor | None) -> DescriptorFlags | None:
    """None where the layout is not known: gfx1250 and later rearranged the whole descriptor."""
    if processor is None or processor.is_gfx1250_family or processor.major > 12:
        return None
    adds_lane = bool(bits(word, _ADDS_LANE_BIT, 1))
    if processor.major < 10:
        return DescriptorFlags(_gfx9_data_format(word), None, adds_lane)
    return DescriptorFlags(bits(word, 12, 7 if processor.major == 10 else 6), _range_check(word), adds_lane)


def is_of_other_family(word: int, processor: Processor | None) -> bool:
    """Whether the word suits a plain buffer on the other side of gfx10, and rejects its accesses here.

    0x20000 is gfx9's usual value, and on gfx11 it checks offsets against a stride of 0. 0x31004000 is
    gfx11's, and on gfx9 it has no data format.
    """
    flags = read_descriptor_flags(word, processor)
    if flags is None or flags.adds_lane:
        return False
    if flags.range_check is None:
        return not flags.format and _range_check(word) != _STRUCTURED_CHECK
    return flags.checks_against_stride and bool(_gfx9_data_format(word))


def usual_flags(processor: Processor) -> int:
    """For a plain buffer of bytes. These are the values of Composable Kernel."""
    if processor.major < 10:
        return 0x00020000
    return 0x31014000 if processor.major == 10 else 0x31004000


def decode_descriptor_flags(word: int, processor: Processor | None) -> Decoded | None:
    flags = read_descriptor_flags(word, processor)
    if flags is None:
        return None
    field = "data format" if flags.range_check is None else "format"
    labels = [f"{field} {flags.format}"]
    detail = f"On {processor}, 0x{word:08X} has {field} {flags.format}"
    detail += ", which untyped accesses ignore." if flags.format else ", which marks the buffer as invalid."
    if flags.range_check is not None:
        name, rejected = _RANGE_CHECKS[flags.range_check]
        labels.append(f"range check: {name}")
        detail += f" Its range check, mode {flags.range_check}, rejects {rejected}."
    if flags.adds_lane:
        labels.append("adds lane")
        detail += " Each lane's number is added to its index."
    return Decoded(", ".join(labels), detail)


def _gfx9_data_format(word: int) -> int:
    return bits(word, 15, 4)


def _range_check(word: int) -> int:
    return bits(word, 28, 2)
