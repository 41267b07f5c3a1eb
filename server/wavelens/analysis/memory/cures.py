"""Looks for a layout of an LDS array that removes a conflict, and tries it on every access to the array."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.calls import called_intrinsic
from wavelens.amdgpu.memory_model import BANK_BYTES
from wavelens.analysis.facts import Facts, ModuleView
from wavelens.analysis.lanes import Atom, low_zeros, signed
from wavelens.analysis.memory.accesses import name_of
from wavelens.analysis.memory.costs import Costed, Costs, piece_conflicts
from wavelens.analysis.memory.operations import operations_of
from wavelens.analysis.memory.reasons import usual_step
from wavelens.analysis.memory.spread import waves_of
from wavelens.ir.function import Function
from wavelens.syntax.types import ArrayType

_MOST_ACCESSES = 64


class Cure(NamedTuple):
    advice: str
    degree: int
    """Of the access, afterwards."""


class _Candidate(NamedTuple):
    advice: str
    row: int
    place: Callable[[int], int]
    """Where each byte of the array goes."""


def cure_for(costed: Costed, facts: Facts) -> Cure | None:
    """One that lowers the access's degree and raises the cost of no access to the same array."""
    array, conflicts = costed.access.array, costed.cost.conflicts
    others = _accesses_to(array, facts) if array else None
    if array is None or others is None or conflicts is None:
        return None
    unit = max(BANK_BYTES, *(piece.size for each in others for piece in each.machine.pieces))
    best = None
    for candidate in _candidates(_rows_of(array, costed, facts), 1 << (unit - 1).bit_length()):
        degree, _ = _cost_with(costed, candidate)
        if degree < (best.degree if best else conflicts.degree) and all(
            _is_unharmed(each, candidate) for each in others
        ):
            best = Cure(candidate.advice, degree)
    return best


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
        yield _Candidate(
            f"pad each row from {row} to {row + padding} bytes", row, partial(_padded, row, padding)
        )
    count = row // unit
    if count > 1 and count.bit_count() == 1:
        advice = f"xor the index of each {unit}-byte column with its {row}-byte row's, modulo {count}"
        yield _Candidate(advice, row, partial(_swizzled, row, unit))


def _padded(row: int, padding: int, offset: int) -> int:
    return offset + offset // row * padding


def _swizzled(row: int, unit: int, offset: int) -> int:
    return offset ^ offset // row % (row // unit) * unit


def _is_unharmed(costed: Costed, candidate: _Candidate) -> bool:
    before = _cost_with(costed, candidate._replace(place=int))
    return all(new <= old for new, old in zip(_cost_with(costed, candidate), before, strict=True))


def _cost_with(costed: Costed, candidate: _Candidate) -> tuple[int, int]:
    """The worst degree and extra cycles, over the waves and the places in a row of an unknown offset."""
    address, banking = costed.access.address, costed.cost.banking
    assert costed.spread
    assert banking
    unknown = (
        atom.zeros + low_zeros(factor, address.bits)
        for atom, factor in address.atoms
        if atom is not costed.access.array
    )
    step = max(1 << min(unknown, default=address.bits), costed.cost.piece.size)
    shifts = (
        {0}
        if step % candidate.row == 0
        else {0, step, candidate.row // 2 // step * step, candidate.row - step}
    )
    start = signed(address.constant, address.bits)
    found = [
        piece_conflicts(
            [
                None
                if each is None
                else candidate.place(each + start + piece.start + shift + half * piece.size)
                for each in wave.offsets
            ],
            piece._replace(halves=1),
            banking,
        )
        for wave in waves_of(costed.spread)
        for piece in costed.machine.pieces
        for half in range(piece.halves)
        for shift in shifts
    ]
    return max(each.degree for each in found), max(each.extra_cycles for each in found)
