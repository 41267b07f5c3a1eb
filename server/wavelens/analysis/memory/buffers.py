"""The address of a buffer access, from its operands and the fields of its descriptor."""

from typing import NamedTuple

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.amdgpu.calls import is_call_to
from wavelens.amdgpu.processors import Processor
from wavelens.analysis.lanes import (
    TRUE,
    Origin,
    Term,
    add,
    apply,
    by_lane,
    multiple,
    resized,
    term_of,
    unevaluated,
)
from wavelens.caches import bounded_cache
from wavelens.ir.instructions import Instruction

# The operand for the stride has the swizzle's controls above it.
_STRIDE_BITS = 14
_SWIZZLES = 1 << 15
# Fields of the flags.
_ADDS_LANE = 1 << 23
_HIGH_STRIDE = slice(15, 19)
_ELEMENT_SIZE = slice(19, 21)
_INDEX_STRIDE = slice(21, 23)
_RANGE_CHECK = slice(28, 30)
_NO_RANGE_CHECK = 2
# Front ends mask a lane with an offset from here on, which is past the end of any buffer that they make.
_USUAL_EXTENT = 1 << 31


class Swizzle(NamedTuple):
    """Runs of `records` records are interleaved, `element` bytes at a time."""

    element: int
    records: int


class Descriptor(NamedTuple):
    """None stands for a field that is known only at run time."""

    stride: int | None = None
    extent: int | None = None
    """In records if there is a stride, and else in bytes."""
    swizzle: Swizzle | None = None
    adds_lane: bool = False
    """Whether the hardware adds each lane's number to its record's index."""


def maker_of(access: Instruction, position: int) -> Instruction | None:
    """The call that makes the descriptor in that operand."""
    maker = access.local_operand(position)
    return maker if is_call_to(maker, "make.buffer.rsrc") and maker.argument_count == 4 else None


def descriptor_with(
    stride: int | None, extent: int | None, flags: int | None, gpu: Processor | None
) -> Descriptor:
    """From the operands of `make.buffer.rsrc`."""
    if stride is None:
        return Descriptor()
    controls, record = divmod(stride, 1 << _STRIDE_BITS)
    if flags is None or gpu is None or gpu.is_gfx1250_family:
        # gfx1250 lays its flags out in another way, which no source gives in full.
        return Descriptor(None if controls else record, extent)
    adds_lane = bool(flags & _ADDS_LANE)
    if adds_lane and gpu.major in (8, 9):
        record += _field(flags, _HIGH_STRIDE) << _STRIDE_BITS
    if gpu.major >= 10 and _field(flags, _RANGE_CHECK) == _NO_RANGE_CHECK:
        extent = 1 << 32
    if gpu.major >= 11:
        element = 2 << controls if controls else None
    elif stride & _SWIZZLES:
        element = 2 << _field(flags, _ELEMENT_SIZE) if gpu.major < 9 else 4
    else:
        element = None
    swizzle = Swizzle(element, 8 << _field(flags, _INDEX_STRIDE)) if element else None
    return Descriptor(record, extent, swizzle, adds_lane)


def _field(word: int, bits: slice) -> int:
    value: int = word % (1 << bits.stop) >> bits.start
    return value


@bounded_cache(256)
def buffer_start(descriptor: Term) -> Term:
    origin = descriptor.atom.detail if descriptor.atom else None
    if descriptor.is_same:
        name = origin.name if isinstance(origin, Origin) else "the buffer"
        return unevaluated("start", 64, (descriptor,), Origin(name, space=AddressSpace.BUFFER_RESOURCE))
    return unevaluated("descriptor", 64, (descriptor,))


def offset_in_buffer(descriptor: Descriptor, index: Term, offset: Term) -> Term:
    """The bytes from the buffer's start to that offset in that record. The stride must be known."""
    stride = descriptor.stride or 0
    if descriptor.swizzle is None:
        return add(multiple(resized(index, 64, "widen zext"), stride), resized(offset, 64, "widen sext"))
    element, records = descriptor.swizzle
    run, record = _divided(index, records)
    column, byte = _divided(offset, element)
    run_start = multiple(add(multiple(run, stride), multiple(column, element)), records)
    return add(run_start, add(multiple(record, element), byte))


def _divided(term: Term, by: int) -> tuple[Term, Term]:
    divisor = term_of(term.bits, by)
    quotient, remainder = (apply(each, term.bits, term, divisor) for each in ("udiv", "urem"))
    return resized(quotient, 64, "widen zext"), resized(remainder, 64, "widen zext")


def in_range(descriptor: Descriptor, index: Term | None, offset: Term) -> Term:
    """The lanes that the range check may let through."""
    if index is None and not descriptor.stride:
        return _below(offset, _USUAL_EXTENT if descriptor.extent is None else descriptor.extent)
    passes = _below(offset, _USUAL_EXTENT)
    if index is not None and descriptor.stride and descriptor.extent is not None:
        return apply("and", 1, passes, _below(index, descriptor.extent))
    return passes


@bounded_cache(4096)
def _below(term: Term, limit: int) -> Term:
    """False for the lanes in which the term is a plain number, and not below the limit."""
    factors = [factor for _, factor in term.atoms]
    if any(isinstance(each, int) for each in factors):
        return TRUE
    return term_of(1, by_lane(lambda value, *rest: value < limit or any(rest), 1, term.known_part, *factors))
