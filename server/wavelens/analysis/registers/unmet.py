"""The operands of a function that must be scalar and will not be."""

from collections.abc import Hashable
from typing import NamedTuple

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.calls import intrinsic_of
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import Agreement, Lanes, lane_number, multiple, resized, subtract
from wavelens.analysis.launch import Convention, launch_of
from wavelens.analysis.registers.fat_pointers import descriptor_in
from wavelens.analysis.registers.loads import base_of, is_scalar_if_constant
from wavelens.analysis.registers.placement import Bank, Placement, Registers
from wavelens.analysis.registers.scalar_uses import (
    FAT_POINTER_SPACES,
    MEMORY_OPCODES,
    Otherwise,
    ScalarUse,
    calls_that_may_need_scalars,
    deciding_positions,
    scalar_uses,
)
from wavelens.analysis.uniformity.propagation import Caution
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call, Instruction, Local
from wavelens.ir.values import Value
from wavelens.syntax import types

_FAT_POINTERS = [types.pointer(int(space)) for space in FAT_POINTER_SPACES]
_ONLY_IF_DIVERGENT = (Otherwise.READS_ONE_LANE, Otherwise.FAILS_IF_DIVERGENT)


class Unmet(NamedTuple):
    use: ScalarUse
    placement: Placement
    origin: Value
    """The operand itself, or for a buffer pointer the value that brings its descriptor in."""


def unmet_uses(facts: Facts) -> list[Unmet]:
    """In source order. A uniform value is left out where llc simply reads it back."""
    found: list[Unmet] = []
    # A kernel makes the same call on the same descriptor hundreds of times, and one look does for them all.
    positions: dict[Hashable, list[int]] = {}
    harmless: set[Hashable] = set()
    for instruction in _candidates(facts):
        key = None
        if isinstance(instruction, Call) and (intrinsic := intrinsic_of(instruction)):
            form = (intrinsic, instruction.signature)
            if form not in positions:
                positions[form] = deciding_positions(instruction, intrinsic)
            key = (form, instruction.block, *map(instruction.local_operand, positions[form]))
            if key in harmless:
                continue
        unmet = list(filter(None, (_unmet(use, facts) for use in scalar_uses(instruction, facts))))
        found += unmet
        if key and not unmet:
            harmless.add(key)
    return found


def _unmet(use: ScalarUse, facts: Facts) -> Unmet | None:
    value, user = use.value, use.user
    if value is None or (_forgives_uniform_values(use) and not _is_divergent(value, user, facts)):
        return None
    origin: Value = value
    if use.role == "pointer7":
        placement, origin = descriptor_in(value, user, facts)
    else:
        placement = facts.get(Registers).at(value, user)
    if placement.is_divergent and placement.bank is Bank.UNKNOWN and certainly_differs(origin, user, facts):
        # No inlining or promotion of variables can make such a value uniform.
        placement = placement._replace(bank=Bank.VECTOR)
    return Unmet(use, placement, origin) if placement.bank is Bank.VECTOR else None


def certainly_differs(value: Value, user: Instruction, facts: Facts) -> bool:
    return facts.get(Lanes).agreement(value, user) is Agreement.DIFFERS


def follows_the_copy(use: ScalarUse, facts: Facts) -> bool:
    """Whether each lane passes the LDS address that a copy will write for it anyway.

    The hardware takes the first lane's address and adds a fixed step for each lane after it.
    """
    if use.role != "lds_base" or use.position is None or use.position + 1 >= len(use.user.operands):
        return False
    size = use.user.operands[use.position + 1].value
    step = 16 if isinstance(size, IntConstant) and size.value > 4 else 4
    lanes = facts.get(Lanes)
    address = lanes.first_pass.operand(use.user, use.position)
    return subtract(address, multiple(resized(lane_number(lanes.layout), address.bits), step)).is_same


def flat_pointer_at_fault(unmet: Unmet, facts: Facts) -> Instruction | None:
    """The load of a flat pointer, if a waterfall loop is there only because that pointer is flat.

    LLVM takes every flat load to be divergent, since it may read each lane's private memory.
    """
    use, value = unmet.use, unmet.use.value
    if use.otherwise is not Otherwise.LOOPS or use.role == "pointer7":
        return None
    # In another block, lanes that left a loop at different times may each have read something else.
    if not (isinstance(value, Instruction) and value.opcode == "load" and value.block is use.user.block):
        return None
    address = value.operands[0].value
    pointer = base_of(address)
    if not (isinstance(pointer, Instruction) and pointer.opcode == "load"):
        return None
    is_flat = address_space_of(address.type) == address_space_of(pointer.type) == AddressSpace.FLAT
    is_uniform = facts.get(Uniformity).is_uniform_at(address, value)
    return pointer if is_flat and is_uniform and is_scalar_if_constant(value, facts) else None


def _forgives_uniform_values(use: ScalarUse) -> bool:
    is_tail_call = use.role == "callee" and isinstance(use.user, Call) and use.user.tail_marker is not None
    return is_tail_call or use.otherwise in _ONLY_IF_DIVERGENT


def _is_divergent(value: Local, user: Instruction, facts: Facts) -> bool:
    return facts.get(Uniformity).at(Caution.ASSUMPTIONS).is_divergent_at(value, user)


def _candidates(facts: Facts) -> list[Instruction]:
    function = facts.function
    fat, strided = _FAT_POINTERS
    found: set[Instruction] = set()
    for pointer in [each for each in function.locals if each.type is fat or each.type is strided]:
        found.update(user for user in pointer.users if user.opcode in MEMORY_OPCODES)
    if function.calling_convention != "ccc" and facts.get(launch_of).convention is Convention.SHADER:
        found.update(last for block in function.blocks if (last := block.terminator) and last.opcode == "ret")
    found.update(calls_that_may_need_scalars(function))
    return sorted(found, key=lambda each: each.index) if found else []
