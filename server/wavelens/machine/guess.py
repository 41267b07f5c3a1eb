"""A plain launch for a function of which nothing else is known."""

import struct
from collections.abc import Mapping
from math import gcd

from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import MAX_WORK_GROUP_SIZE, Convention, launch_of
from wavelens.ir.scope import Scope
from wavelens.machine.launch import Buffer, Given, Launch, Triple
from wavelens.syntax.types import FloatType, IntType, PointerType, StructType, Type

GUESSED_INTEGER = 256
GUESSED_STEPS = 200_000

_USUAL_WORK_ITEMS = 256
_USUAL_ROW = 16
_WIDEST_WAVE = 64
_PATTERN_WORDS = 7


def guess_launch(
    facts: Facts, given: Mapping[int, Given] | None = None, integer: int = GUESSED_INTEGER
) -> Launch:
    """One work-group, with every argument guessed that `given` has no value for."""
    function, given = facts.function, given or {}
    wave_size = launch_of(facts).wave_size or _WIDEST_WAVE
    stated = stated_shape(facts, wave_size)
    arguments = tuple(
        given[place] if place in given else guess_value(argument.type, function.scope, place, integer)
        for place, argument in enumerate(function.arguments)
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


def guess_buffer(place: int) -> Buffer:
    """Small, varied words, which serve as counts and offsets. They differ from one argument to the next."""
    shift, extra = place % _PATTERN_WORDS, place // _PATTERN_WORDS
    words = [1 + 3 * ((word + shift) % _PATTERN_WORDS) + extra for word in range(_PATTERN_WORDS)]
    return Buffer(None, struct.pack(f"<{_PATTERN_WORDS}I", *words))


def stated_shape(facts: Facts, wave_size: int) -> Triple | None:
    """The work-group's shape, if the IR or the user's settings give it."""
    entry = launch_of(facts)
    if entry.convention is not Convention.KERNEL:
        return wave_size, 1, 1
    if entry.required_size:
        x, y, z = entry.required_size
        return x, y, z
    if (
        facts.target.workgroup_size is None
        and entry.flat_limit
        and facts.function.scope.defines("@global_smem")
    ):
        # Triton states only the upper limit, and always launches that many along x.
        return entry.flat_limit, 1, 1
    return facts.target.workgroup_size


def _likely_shape(facts: Facts) -> Triple:
    limit = launch_of(facts).flat_limit
    work_items = limit if limit and limit < MAX_WORK_GROUP_SIZE else _USUAL_WORK_ITEMS
    if any(call.callee_name == "llvm.amdgcn.workitem.id.y" for call in facts.function.calls):
        row = gcd(work_items, _USUAL_ROW)
        return row, work_items // row, 1
    return work_items, 1, 1
