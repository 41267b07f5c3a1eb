"""The intrinsics whose result depends on which lane asks, or on other lanes.

Each takes the call and one operand after another, and gives a result for every active lane. An operand maps
a lane to its value. It holds the active lanes only, unless set.inactive made it, so `.get` gives poison for
the stale register that an inactive lane would supply.
"""

import math
import operator
from functools import partial, reduce
from typing import NamedTuple

from tests.wave_model import arithmetic
from tests.wave_model.errors import Unsupported
from tests.wave_model.values import Type, signed, wrap


class Wave(NamedTuple):
    size: int
    shape: tuple
    index: int
    group_id: tuple
    permute_within_halves: bool


class Call(NamedTuple):
    wave: Wave
    lanes: list
    type: Type
    operand_types: list

    @property
    def poison(self):
        return self.type.splat(None)

    @property
    def zero(self):
        return self.type.splat(0)

    def everywhere(self, value):
        return dict.fromkeys(self.lanes, value)

    def uniform(self, operand):
        """The value of an operand that must be the same in all active lanes; None if it is not."""
        values = {operand[lane] for lane in self.lanes}
        return values.pop() if len(values) == 1 else None

    def gather(self, data, source_of, otherwise):
        """Each lane reads its source lane, or takes `otherwise` if that is inactive. No source is poison."""
        active = set(self.lanes)
        sources = {lane: source_of(lane) for lane in self.lanes}
        return {
            lane: self.poison if source is None else data[source] if source in active else otherwise
            for lane, source in sources.items()
        }


def workitem_id(axis, call):
    wave = call.wave
    first, below = wave.index * wave.size, math.prod(wave.shape[:axis])
    return {lane: (first + lane) // below % wave.shape[axis] for lane in call.lanes}


def workgroup_id(axis, call):
    return call.everywhere(call.wave.group_id[axis])


def mbcnt(first_lane, call, mask, base):
    return {
        lane: None
        if None in (mask[lane], base[lane])
        else wrap(base[lane] + wrap(mask[lane] << first_lane, lane).bit_count(), 32)
        for lane in call.lanes
    }


def readfirstlane(call, data):
    return call.everywhere(data[call.lanes[0]])


def readlane(call, data, index):
    source = call.uniform(index)
    return call.everywhere(call.poison if source is None else data.get(source % call.wave.size, call.poison))


def writelane(call, data, index, old):
    target, value = call.uniform(index), call.uniform(data)
    if target is None:
        return call.everywhere(call.poison)
    value = call.poison if value is None else value
    return {lane: value if lane == target % call.wave.size else old[lane] for lane in call.lanes}


def ballot(call, votes):
    if any(votes[lane] is None for lane in call.lanes):
        return call.everywhere(None)
    return call.everywhere(wrap(sum(votes[lane] << lane for lane in call.lanes), call.type.bits))


def inverse_ballot(call, mask):
    bits = call.uniform(mask)
    return {lane: None if bits is None else bits >> lane & 1 for lane in call.lanes}


def compare(predicates, call, a, b, code):
    predicate = predicates.get(call.uniform(code))
    vote = partial(arithmetic.compare, predicate, call.operand_types[0])
    return ballot(
        call, {n: None if None in (predicate, a[n], b[n]) else vote(a[n], b[n]) for n in call.lanes}
    )


def wqm_vote(call, votes):
    quads = {lane: [votes[other] for other in call.lanes if other // 4 == lane // 4] for lane in call.lanes}
    return {lane: None if None in quad else max(quad) for lane, quad in quads.items()}


def set_inactive(call, data, filler):
    # Inactive lanes never computed the filler, so it is known there only if it is uniform.
    value = call.uniform(filler)
    result = dict.fromkeys(range(call.wave.size), call.poison if value is None else value)
    return result | {lane: data[lane] for lane in call.lanes}


def wave_reduce(name, call, data, _strategy):
    type, values = call.type, [data[lane] for lane in call.lanes]
    if None in values:
        return call.everywhere(None)
    as_signed = partial(signed, bits=type.bits)
    steps = {
        **arithmetic.WRAPPING,
        **arithmetic.BITWISE,
        "umin": min,
        "umax": max,
        "min": partial(min, key=as_signed),
        "max": partial(max, key=as_signed),
        "fadd": partial(arithmetic.float_operation, operator.add, type),
        "fsub": partial(arithmetic.float_operation, operator.sub, type),
        "fmin": partial(arithmetic.float_operation, arithmetic.ignoring_nan(min), type),
        "fmax": partial(arithmetic.float_operation, arithmetic.ignoring_nan(max), type),
    }
    if name.endswith("sub"):
        values.insert(0, 0)
    return call.everywhere(wrap(reduce(steps[name], values), type.bits))


def wave_shuffle(call, data, index):
    return call.gather(data, lambda n: None if index[n] is None else index[n] % call.wave.size, call.poison)


def _addressed_lane(call, addresses, lane):
    if addresses[lane] is None:
        return None
    span = 32 if call.wave.permute_within_halves else call.wave.size
    return lane - lane % span + addresses[lane] // 4 % span


def ds_bpermute(call, addresses, data):
    return call.gather(data, partial(_addressed_lane, call, addresses), call.zero)


def ds_permute(call, addresses, data):
    # Of several writers to one lane, the highest wins.
    written = {_addressed_lane(call, addresses, lane): data[lane] for lane in call.lanes}
    return {lane: call.poison if None in written else written.get(lane, call.zero) for lane in call.lanes}


def _within(size, selectors, lane):
    """The lane of the same group of `size` that this lane's field of `selectors` names."""
    width = size.bit_length() - 1
    return lane - lane % size + (selectors >> (lane % size * width)) % size


def swizzle_source(pattern, lane):
    low, middle, high = pattern & 31, pattern >> 5 & 31, pattern >> 10 & 31
    if pattern >= 0xE000:
        source = arithmetic.reverse_bits(lane & 31, 5) >> low.bit_count() | lane & low
    elif pattern >= 0xC000:
        source = lane & low | (lane + (-middle if high & 1 else middle)) & ~low
    elif pattern >= 0x8000:
        source = _within(4, pattern, lane)
    else:
        source = (lane & low | middle) ^ high
    return lane & 32 | source & 31


def ds_swizzle(call, data, pattern):
    return call.gather(data, partial(swizzle_source, wrap(call.uniform(pattern), 16)), call.zero)


def dpp_source(control, lane, wave_size):
    """The lane that a DPP control reads. It is outside the wave when the control reaches past an edge."""
    row, column, amount = lane & ~15, lane & 15, control & 15
    if control < 0x100:
        return _within(4, control, lane)
    match control >> 4, amount:
        case 0x10, n if n:  # row_shl
            return lane + n if column + n < 16 else -1
        case 0x11, n if n:  # row_shr
            return lane - n if column >= n else -1
        case 0x12, n if n:  # row_ror
            return row + (column - n) % 16
        case 0x13, 0:  # wave_shl
            return lane + 1
        case 0x13, 4:  # wave_rol
            return (lane + 1) % wave_size
        case 0x13, 8:  # wave_shr
            return lane - 1
        case 0x13, 12:  # wave_ror
            return (lane - 1) % wave_size
        case 0x14, 0:  # row_mirror
            return row + 15 - column
        case 0x14, 1:  # row_half_mirror
            return lane - lane % 8 + 7 - lane % 8
        case 0x14, 2:  # row_bcast:15
            return row - 1
        case 0x14, 3:  # row_bcast:31
            return (lane & 32) - 1
        case 0x15, n:  # row_share, or row_newbcast
            return row + n
        case 0x16, n:  # row_xmask
            return row + (column ^ n)
    raise Unsupported(f"DPP control {control:#x}")


def update_dpp(call, old, data, *immediates):
    control, rows, banks, bound_ctrl = map(call.uniform, immediates)
    result = {}
    for lane in call.lanes:
        source = dpp_source(control, lane, call.wave.size)
        if not (rows >> (lane // 16) & 1 and banks >> (lane // 4 % 4) & 1):
            result[lane] = old[lane]
        elif source in call.lanes:
            result[lane] = data[source]
        else:
            result[lane] = call.zero if bound_ctrl else old[lane]
    return result


def mov_dpp(call, data, *immediates):
    return update_dpp(call, call.everywhere(call.poison), data, *immediates)


def mov_dpp8(call, data, selectors):
    return call.gather(data, partial(_within, 8, call.uniform(selectors)), call.zero)


def permlane16_var(flip, call, old, data, columns, fetch_inactive, bound_ctrl):
    result = {}
    for lane in call.lanes:
        if columns[lane] is None:
            result[lane] = call.poison
        elif (source := (lane & ~15 ^ flip) + columns[lane] % 16) in call.lanes or fetch_inactive[lane]:
            result[lane] = data.get(source, call.poison)
        else:
            result[lane] = call.zero if bound_ctrl[lane] else old[lane]
    return result


def permlane16(flip, call, old, data, low, high, *controls):
    halves = call.uniform(low), call.uniform(high)
    if None in halves:
        return call.everywhere(call.poison)
    columns = {lane: _within(16, halves[0] | halves[1] << 32, lane) for lane in call.lanes}
    return permlane16_var(flip, call, old, data, columns, *controls)


def permlane64(call, data):
    # Wave32 has no other half, and there the instruction does nothing.
    return {lane: data.get((lane ^ 32) % call.wave.size, call.poison) for lane in call.lanes}


REDUCTIONS = ["add", "sub", "and", "or", "xor", "min", "max", "umin", "umax", "fadd", "fsub", "fmin", "fmax"]
INTRINSICS = {
    **{f"workitem.id.{name}": partial(workitem_id, axis) for axis, name in enumerate("xyz")},
    **{f"workgroup.id.{name}": partial(workgroup_id, axis) for axis, name in enumerate("xyz")},
    **{f"wave.reduce.{name}": partial(wave_reduce, name) for name in REDUCTIONS},
    "wave.id": lambda call: call.everywhere(call.wave.index),
    "wavefrontsize": lambda call: call.everywhere(call.wave.size),
    "mbcnt.lo": partial(mbcnt, 0),
    "mbcnt.hi": partial(mbcnt, 32),
    "readfirstlane": readfirstlane,
    "readlane": readlane,
    "writelane": writelane,
    "ballot": ballot,
    "inverse.ballot": inverse_ballot,
    "icmp": partial(compare, dict(enumerate(arithmetic.INTEGER_PREDICATES, 32))),
    "fcmp": partial(compare, dict(enumerate(arithmetic.FLOAT_PREDICATES))),
    "wqm.vote": wqm_vote,
    "set.inactive": set_inactive,
    "wave.shuffle": wave_shuffle,
    "ds.bpermute": ds_bpermute,
    "ds.permute": ds_permute,
    "ds.swizzle": ds_swizzle,
    "update.dpp": update_dpp,
    "mov.dpp": mov_dpp,
    "mov.dpp8": mov_dpp8,
    "permlane16": partial(permlane16, 0),
    "permlanex16": partial(permlane16, 16),
    "permlane16.var": partial(permlane16_var, 0),
    "permlanex16.var": partial(permlane16_var, 16),
    "permlane64": permlane64,
}
