"""Looks for a layout of an LDS array that removes a conflict, and tries it on every access to the array."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.calls import called_intrinsic
from wavelens.amdgpu.memory_model import BANK_BYTES
from wavelens.analysis.facts import Facts, ModuleView
from wavelens.analysis.lanes import Atom, layout_of, signed
from wavelens.analysis.memory.accesses import Access, in_all_passes, name_of
from wavelens.analysis.memory.banks import conflicts_of
from wavelens.analysis.memory.costs import Costed, Costs, shape_of
from wavelens.analysis.memory.operations import operations_of
from wavelens.analysis.memory.pricing import Degrees, Shape, models_for
from wavelens.analysis.memory.reasons import usual_step
from wavelens.analysis.memory.spread import Spread, spread_of, strides_in, waves_of
from wavelens.ir.function import Function
from wavelens.syntax.types import ArrayType

_MOST_ACCESSES = 64


class Cure(NamedTuple):
    advice: str
    degrees: Degrees
    """Of the access, afterwards."""
    row: int
    padded_row: int | None
    """None for a swizzle."""
    accesses: list[Access]
    """All those to the array."""


class _Candidate(NamedTuple):
    advice: str
    row: int
    padded_row: int | None
    place: Callable[[int], int]
    """Where each byte of the array goes."""


class _Use(NamedTuple):
    """An access to the array, in a form that covers every pass of its loops."""

    spread: Spread
    start: int
    unknown_step: int
    """Whatever is added at run time is a multiple of this."""
    shape: Shape


def cure_for(costed: Costed, facts: Facts) -> Cure | None:
    """One that lowers the access's degree, and harms no access to the array in any pass or model."""
    array = costed.access.array
    others = _accesses_to(array, facts) if array else None
    own = _use_of(costed, facts) if others else None
    if array is None or others is None or own is None:
        return None
    uses = [_use_of(each, facts) for each in others]
    unit = max(BANK_BYTES, *(piece.size for each in others for piece in each.machine.pieces))
    best, before = None, costed.cost.degrees
    for candidate in _candidates(_rows_of(array, costed, facts), 1 << (unit - 1).bit_length()):
        degrees = [degree for degree, _ in _costs_with(own, candidate.row, candidate.place)]
        after = Degrees(min(degrees), max(degrees))
        # The candidates come easiest first, so a later one must be better in every model.
        is_better = after.most < (best.degrees if best else before).least
        if is_better and all(each and _is_unharmed(each, candidate) for each in dict.fromkeys(uses)):
            accesses = [each.access for each in others]
            best = Cure(candidate.advice, after, candidate.row, candidate.padded_row, accesses)
    return best


def in_every_pass(costed: Costed, facts: Facts) -> Access | None:
    """The access with an address that holds in all passes. None if its lanes may lie otherwise later."""
    first = costed.access
    access = in_all_passes(first, facts)
    if access is first:
        return first
    if access is None or not access.is_resolved or access.address.column is not first.address.column:
        return None
    return None if strides_in(access.address) else access


def _use_of(costed: Costed, facts: Facts) -> _Use | None:
    access = in_every_pass(costed, facts) if costed.spread and not costed.spread.strides else None
    shape = shape_of(costed.access, costed.machine, facts)
    if access is None or shape is None:
        return None
    address = access.address
    step = max(access.run_time_step, shape.pieces[0].size)
    spread = spread_of(address, access.active, facts.get(layout_of))
    return _Use(spread, signed(address.constant, address.bits), step, shape)


def _accesses_to(array: Atom, facts: Facts) -> list[Costed] | None:
    """None unless they are all known, and all have a cost."""
    found = []
    for each in facts.get(Costs).all:
        if each.access.array is array:
            found.append(each)
        elif each.access.memory in ("lds", "flat") and each.access.array is None:
            return None
    if (
        len(found) > _MOST_ACCESSES
        or not all(each.cost.conflicts for each in found)
        or _passes_lds_on(facts.function)
    ):
        return None
    name = name_of(array)
    return (
        found
        if not name.startswith("@") or facts.ask(_users_of, name[1:]) == (facts.function.name,)
        else None
    )


def _users_of(module: ModuleView, name: str) -> tuple[str, ...] | None:
    users = module.users_of(name)
    return None if users is None else tuple(each.function.name for each in users)


def _passes_lds_on(function: Function) -> bool:
    calls = (each for each in function.calls if not operations_of(each))
    return any(
        address_space_of(type) in (AddressSpace.LDS, AddressSpace.FLAT)
        for call in calls
        if not (called_intrinsic(call) or "").startswith("llvm.lifetime")
        for type in call.operand_types
    )


def _rows_of(array: Atom, costed: Costed, facts: Facts) -> int | None:
    """The bytes in a row: as the array's type says, or else the step between lanes."""
    scope, name = facts.function.scope, name_of(array)
    variable = scope.variable(name[1:]) if name.startswith("@") else None
    type = variable.value_type if variable else None
    if isinstance(type, ArrayType) and isinstance(type.element, ArrayType):
        while isinstance(type.element, ArrayType):
            type = type.element
        return scope.data_layout.alloc_size(type)
    step = abs(usual_step(costed) or 0)
    return step if step > costed.cost.piece.size * costed.cost.piece.halves else None


def _candidates(row: int | None, unit: int) -> Iterator[_Candidate]:
    """Everything moves in whole units, the widest access, so that no access loses its alignment."""
    if row is None or row % unit:
        return
    for padding in (unit, 2 * unit):
        advice = f"pad each row from {row} to {row + padding} bytes"
        yield _Candidate(advice, row, row + padding, partial(_padded, row, padding))
    count = row // unit
    if count > 1 and count.bit_count() == 1:
        advice = f"xor the index of each {unit}-byte column with its {row}-byte row's, modulo {count}"
        yield _Candidate(advice, row, None, partial(_swizzled, row, unit))


def _padded(row: int, padding: int, offset: int) -> int:
    return offset + offset // row * padding


def _swizzled(row: int, unit: int, offset: int) -> int:
    return offset ^ offset // row % (row // unit) * unit


def _is_unharmed(use: _Use, candidate: _Candidate) -> bool:
    before, after = (_costs_with(use, candidate.row, place) for place in (int, candidate.place))
    return all(new[0] <= old[0] and new[1] <= old[1] for new, old in zip(after, before, strict=True))


def _costs_with(use: _Use, row: int, place: Callable[[int], int]) -> list[tuple[int, int]]:
    """For each model, the worst degree and extra cycles over the waves and the places in a row."""
    step = use.unknown_step
    shifts = {0} if step % row == 0 else {0, step, row // 2 // step * step, row - step}
    worst = []
    for piece in use.shape.pieces:
        starts = [
            use.start + piece.start + shift + half * piece.size
            for half in range(piece.halves)
            for shift in shifts
        ]
        waves = [
            [None if each is None else place(each + start) for each in wave.offsets]
            for wave in waves_of(use.spread)
            for start in starts
        ]
        for banking in models_for((), piece, use.shape):
            found = [conflicts_of(each, piece.size, banking) for each in waves]
            worst.append((max(each.degree for each in found), max(each.extra_cycles for each in found)))
    return worst
