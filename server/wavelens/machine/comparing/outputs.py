"""Pairs what two runs produced: their results, their effects, and the memory that they wrote."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.ir.instructions import Instruction
from wavelens.machine.comparing.behaviour import Behaviour
from wavelens.machine.comparing.effects import Effect
from wavelens.machine.comparing.footprint import Written, key_of, written_by
from wavelens.machine.comparing.results import Difference
from wavelens.machine.comparing.version import Version
from wavelens.machine.memory import addresses
from wavelens.machine.memory.regions import Region
from wavelens.semantics.arrays.values import Array, LaneValue, data_of, take_lanes
from wavelens.syntax import types
from wavelens.syntax.names import canonical
from wavelens.syntax.types import PointerType, Type

_WHOLE_BYTES = (types.I16, types.I32, types.I64, types.HALF, types.BFLOAT, types.FLOAT, types.DOUBLE)


class Output(NamedTuple):
    """Some values of one type. Each row of them belongs to one lane."""

    subject: Callable[[int], str]
    """Names a row."""
    type: Type
    lanes: Array
    read: Callable[[Behaviour], LaneValue]
    """Gives the rows from any run of the first version, or None if that run has no such output."""
    after: LaneValue
    instruction: Instruction | None
    """Of the second version."""


def line_of(instruction: Instruction | None) -> int | None:
    return instruction.function.scope.segment.start + instruction.line if instruction else None


def outputs_of(
    first: Version, before: Behaviour, second: Version, after: Behaviour
) -> Iterator[Output | Difference]:
    """A `Difference` stands for an output that only one run has."""
    yield from _results(first.result_type, before, after)
    yield from _effects(before, after)
    yield from _memory(first, before, second, after)


def _results(type: Type, before: Behaviour, after: Behaviour) -> Iterator[Output | Difference]:
    old, new = before.outcome.returned_lanes, after.outcome.returned_lanes
    if old != new:
        lane = ((old ^ new) & -(old ^ new)).bit_length() - 1
        was, now = ("returns", "is killed") if old & (1 << lane) else ("is killed", "returns")
        yield Difference("the end of the run", lane, was, now)
    elif old and type is not types.VOID:
        lanes = before.group.lane_sets.of(old).indices

        def read(run: Behaviour) -> LaneValue:
            return take_lanes(run.outcome.returned, lanes) if run.outcome.returned_lanes == old else None

        yield Output(lambda row: "the result", type, lanes, read, read(after), None)


def _effects(before: Behaviour, after: Behaviour) -> Iterator[Output | Difference]:
    """Each lane's effects are paired in their order, whichever other lanes had them at the same time."""
    size = before.group.size
    tables = [_effects_by_lane(each.effects, size) for each in (before, after)]
    for turn in range(max(map(len, tables))):
        olds, news = (table[turn] if turn < len(table) else np.full(size, -1) for table in tables)
        for old, new in dict.fromkeys(zip(olds.tolist(), news.tolist(), strict=True)):
            lanes = np.flatnonzero((olds == old) & (news == new))
            first, second = (
                before.effects[old] if old >= 0 else None,
                after.effects[new] if new >= 0 else None,
            )
            if _kind_of(first) != _kind_of(second):
                line = line_of(second.instruction if second else None)
                texts = (
                    _kind_of(each, with_types=bool(first and second and first.name == second.name))
                    for each in (first, second)
                )
                yield Difference(f"effect {turn + 1}", int(lanes[0]), next(texts), next(texts), line)
            elif first and second:
                yield from _parts(before, old, second, lanes)


def _kind_of(effect: Effect | None, with_types: bool = True) -> str:
    if effect is None:
        return "none"
    return (
        f"{effect.name} ({', '.join(part.type.text for part in effect.parts)})" if with_types else effect.name
    )


def _effects_by_lane(effects: list[Effect], size: int) -> Array:
    """Row `n` has the index of each lane's `n`th effect, or -1."""
    table, counts = np.full((len(effects), size), -1), np.zeros(size, np.intp)
    for index, effect in enumerate(effects):
        table[counts[effect.lanes], effect.lanes] = index
        counts += effect.lanes
    return table[: counts.max()]


def _parts(before: Behaviour, index: int, effect: Effect, lanes: Array) -> Iterator[Output]:
    def read(place: int, run: Behaviour) -> LaneValue:
        own = run.effects[index] if index < len(run.effects) else None
        is_same = own and own.instruction is before.effects[index].instruction and own.lanes[lanes].all()
        return take_lanes(own.parts[place].value, lanes) if own and is_same else None

    def subject(name: str, row: int) -> str:
        return f"{name} of {effect.name}"

    for place, part in enumerate(effect.parts):
        if part.value is not None and not _points_to_stack(part.type, part.value):
            new = take_lanes(part.value, lanes)
            yield Output(
                partial(subject, part.name), part.type, lanes, partial(read, place), new, effect.instruction
            )


def _points_to_stack(type: Type, value: LaneValue) -> bool:
    """Where an `alloca` lies is the compiler's choice."""
    if not isinstance(type, PointerType) or type.address_space not in addresses.WINDOWS:
        return False
    flat = addresses.flat_addresses(addresses.WINDOWS[type.address_space], data_of(value))
    return addresses.window_at(int(flat.max())) is addresses.PRIVATE


def _memory(first: Version, before: Behaviour, second: Version, after: Behaviour) -> Iterator[Output]:
    olds, news = written_by(before), written_by(after)
    arguments = first.program.facts.function.arguments
    for key, written in (news | olds).items():
        region = written.region
        is_copy = region.argument is not None and "byval" in arguments[region.argument].attributes
        if is_copy or not (_counterpart(first, before, region) and _counterpart(second, after, region)):
            continue
        old, new = olds.get(key), news.get(key)
        only_new = ~old.rows_of(new.positions)[1] if old and new else slice(None)
        for store, rows in ((old, slice(None)), (new, only_new)):
            for type, starts, lanes in _elements(store, rows) if store else ():
                read = partial(_read, first, before, olds, region, type, starts)
                blamed = new.stores[-1].instruction if new and len(new.stores) == 1 else None
                values = _read(second, after, news, region, type, starts, after)
                yield Output(partial(_place, region, starts), type, lanes, read, values, blamed)


def _place(region: Region, starts: Array, row: int) -> str:
    start = (
        int(starts[row]) % len(region.bounds) if region.space is AddressSpace.PRIVATE else int(starts[row])
    )
    return f"the value at {region.name}{start:+}" if region.is_allocated else f"the value at {start:#x}"


def _elements(written: Written, rows: Array | slice) -> Iterator[tuple[Type, Array, Array]]:
    """The bytes grouped into the numbers that were stored: a type, their starts and their lanes."""
    kinds = [_stored_type(store.instruction, store.place.size) for store in written.stores]
    numbers, positions, within, lanes = (
        each[rows] for each in (written.store_numbers, written.positions, written.within, written.lanes)
    )
    for type in dict.fromkeys(kinds):
        is_chosen = np.array([each is type for each in kinds])[numbers]
        starts = (positions - within % _size_of(type))[is_chosen]
        distinct, firsts = np.unique(starts, return_index=True)
        if len(distinct):
            yield type, distinct, lanes[is_chosen][firsts]


def _size_of(type: Type) -> int:
    return int(getattr(type, "bits", 8)) // 8


def _stored_type(instruction: Instruction, size: int) -> Type:
    is_update = instruction.opcode in ("atomicrmw", "cmpxchg")
    type = instruction.operand_types[-1 if is_update else 0].scalar
    return type if type in _WHOLE_BYTES and size % _size_of(type) == 0 else types.I8


def _read(
    version: Version,
    known: Behaviour,
    known_writes: dict[str, Written],
    region: Region,
    type: Type,
    starts: Array,
    run: Behaviour,
) -> LaneValue:
    own, size = _counterpart(version, run, region), _size_of(type)
    assert own
    written = (known_writes if run is known else written_by(run)).get(key_of(region))
    marks = None
    if written and written.marks.any():
        rows, is_listed = written.rows_of(starts[:, None] + np.arange(size))
        marks = np.where(is_listed, written.marks[rows], np.int32(0))
    return version.program.meanings.codec(type).decode(own.storage.read(starts, size), marks)


def _counterpart(version: Version, run: Behaviour, region: Region) -> Region | None:
    """The same memory in that run. None for a variable that its module lacks, or has in another size."""
    if region.argument is not None:
        return run.outcome.regions[region.argument]
    window = addresses.window_of(region.space)
    base = region.base if region.is_allocated else addresses.GLOBAL.launch_slots[-1] << window.slot_bits
    if region.name.startswith("@"):
        if (address := version.address_of(canonical(region.name[1:]))) is None:
            return None
        base = int(address[0])
    found = run.group.memory.map.region_at(window.aperture + base)
    return found if found.size == region.size else None
