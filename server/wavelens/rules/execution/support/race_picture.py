"""The two accesses of a race, as plain data for the lane map. It is the `detail` of a race's finding."""

from typing import NamedTuple

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.text.span import SegmentSpan


class PicturedAccess(NamedTuple):
    span: SegmentSpan
    """In the finding's segment. For an access in a callee, that of the call."""
    verb: str
    size: int
    """The bytes that each entry touches."""
    items: tuple[int, ...]
    """The work-item of each entry, numbered across the work-group."""
    offsets: tuple[int, ...]
    """Of each entry, in bytes from the start of the array."""
    racing: tuple[bool, ...]
    item: int
    """The one that the message names."""


class RacePicture(NamedTuple):
    array: str
    space: AddressSpace
    wave_size: int
    earlier: PicturedAccess
    later: PicturedAccess
    overlap: tuple[range, ...]
    """The offsets of the bytes that they race on."""
