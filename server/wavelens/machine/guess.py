"""A plain launch for a function of which nothing else is known."""

from collections.abc import Mapping
from math import gcd

from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import MAX_WORK_GROUP_SIZE, Convention, launch_of
from wavelens.analysis.run_subjects import is_from_triton
from wavelens.analysis.tables import WORDS, Table, tables_of
from wavelens.ir.by_reference import referenced_type
from wavelens.ir.instructions import Argument
from wavelens.ir.scope import Scope
from wavelens.machine.launch import Buffer, Given, Launch, Triple
from wavelens.syntax.types import FloatType, IntType, PointerType, StructType, Type

GUESSED_INTEGER = 256
GUESSED_STEPS = 200_000

_USUAL_WORK_ITEMS = 256
_USUAL_ROW = 16
_WIDEST_WAVE = 64
_PATTERN_ENTRIES = 7
# Long enough for a few passes over tiles, as a length or as the difference of two offsets.
_SEQUENCE_LENGTH = 272


def guess_launch(
    facts: Facts, given: Mapping[int, Given] | None = None, integer: int = GUESSED_INTEGER
) -> Launch:
    """One work-group, with every argument guessed that `given` has no value for."""
    function, given = facts.function, given or {}
    wave_size = launch_of(facts).wave_size or _WIDEST_WAVE
    stated = stated_shape(facts, wave_size)
    arguments = tuple(
        given[each.index] if each.index in given else _guess_argument(each, facts, integer)
        for each in function.arguments
    )
    return Launch(
        arguments,
        stated or _likely_shape(facts),
        wave_size,
        lds_bytes=facts.target.launch_lds_bytes,
        guessed=frozenset(range(len(arguments))) - given.keys(),
        is_shape_guessed=stated is None,
        elsewhere=guess_buffer(len(arguments)),
        max_steps=GUESSED_STEPS,
    )


def _guess_argument(argument: Argument, facts: Facts, integer: int) -> Given:
    referenced, table = referenced_type(argument), facts.get(tables_of).get(argument.index)
    if table and not referenced:
        return guess_buffer(argument.index, table)
    return guess_value(referenced or argument.type, facts.function.scope, argument.index, integer)


def guess_value(type: Type, scope: Scope, place: int, integer: int = GUESSED_INTEGER) -> Given:
    type = scope.resolve(type)
    if isinstance(type, StructType):
        return tuple(guess_value(field, scope, place, integer) for field in type.fields)
    if element := getattr(type, "element", None):
        return (guess_value(element, scope, place, integer),) * getattr(type, "count", 0)
    if isinstance(type, PointerType):
        return guess_buffer(place)
    if isinstance(type, FloatType):
        return 1.0
    fits = not isinstance(type, IntType) or integer.bit_length() < type.bits
    return integer if fits else 1


def guess_buffer(place: int, table: Table = WORDS) -> Buffer:
    """Small, varied numbers, which serve as counts and indexes. They differ from one argument to the next."""
    extra, shift = divmod(place, _PATTERN_ENTRIES)
    entries = [1 + 3 * ((entry + shift) % _PATTERN_ENTRIES) + extra for entry in range(_PATTERN_ENTRIES)]
    if table.bounds_a_loop:
        entries = [_SEQUENCE_LENGTH * (entry + 1) for entry in range(_PATTERN_ENTRIES)]
    return Buffer(None, b"".join(each.to_bytes(table.entry_bytes, "little") for each in entries))


def stated_shape(facts: Facts, wave_size: int) -> Triple | None:
    """The work-group's shape, if the IR or the user's settings give it."""
    entry = launch_of(facts)
    if entry.convention is not Convention.KERNEL:
        return wave_size, 1, 1
    if entry.required_size:
        x, y, z = entry.required_size
        return x, y, z
    if facts.target.workgroup_size is None and entry.flat_limit and is_from_triton(facts):
        # Triton states only the upper limit, and always launches that many along x.
        return entry.flat_limit, 1, 1
    return facts.target.workgroup_size


def _likely_shape(facts: Facts) -> Triple:
    limit = launch_of(facts).flat_limit
    work_items = limit if limit and limit < MAX_WORK_GROUP_SIZE else _USUAL_WORK_ITEMS
    if "llvm.amdgcn.workitem.id.y" in facts.function.callees:
        row = gcd(work_items, _USUAL_ROW)
        return row, work_items // row, 1
    return work_items, 1, 1
