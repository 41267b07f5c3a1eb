"""Whether llc reads a uniform value back from a vector register by itself.

When a scalar instruction needs such a value, llc either inserts a `v_readfirstlane`, or moves that
instruction and all that follows from it to the vector unit. It reads the value back if that keeps at least
three more scalar instructions than it costs in copies. So after

    %n = load i32, ptr addrspace(3) %p

one `add` on the way to a descriptor leaves a waterfall loop, and a chain of four operations does not.
"""

from wavelens.amdgpu.calls import is_call_to
from wavelens.analysis.facts import Facts
from wavelens.analysis.registers.selection import register_count, selection_of
from wavelens.analysis.registers.units import Unit
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.function import Block
from wavelens.ir.instructions import Call, Instruction, Local

_LEAST_GAIN = 3
_MAX_FOLLOWED = 48


def may_be_read_back(value: Local, user: Instruction, facts: Facts, skipped: Block | None = None) -> bool:
    """Instructions in the `skipped` block are in the vector unit already, and count for nothing."""
    uniformity = facts.get(Uniformity)
    # Widening an index reads it twice, and each read is a copy of its own.
    is_widened = user.opcode in ("sext", "getelementptr") and register_count(user.type) > register_count(
        value.type
    )
    copies = min(register_count(value.type), register_count(user.type))
    gain = -(copies + 1) if is_widened else -copies
    chain = _users_of_same_copy(value, user)
    for each in chain:
        if len(chain) > _MAX_FOLLOWED:
            return True
        if each.opcode in ("br", "switch") or _is_indirect_call(each):
            gain += 1
        elif each.opcode == "store":
            gain -= 1
        elif each.name and not uniformity.is_divergent(each):
            selection = selection_of(each, facts)
            # Of a descriptor's parts, only the address takes work to put in.
            is_placed = is_call_to(each, "make.buffer.rsrc") and each.local_operand(0) not in (value, *chain)
            gain += 0 if is_placed or each.block is skipped else selection.cost
            # The result of a scalar load carries the chain on.
            if selection.unit in (Unit.SCALAR, Unit.UNKNOWN) or (
                selection.unit is Unit.PINNED and each.opcode == "load"
            ):
                chain += (next_user for next_user in dict.fromkeys(each.users) if next_user not in chain)
    return gain >= _LEAST_GAIN


def _users_of_same_copy(value: Local, user: Instruction) -> list[Instruction]:
    """A value leaves its block by one copy, so llc weighs all that use it elsewhere together."""
    if not isinstance(value, Instruction) or user.block is value.block:
        return [user]
    return [each for each in dict.fromkeys(value.users) if each.block is not value.block]


def _is_indirect_call(instruction: Instruction) -> bool:
    return isinstance(instruction, Call) and instruction.callee_name is None and not instruction.inline_asm
