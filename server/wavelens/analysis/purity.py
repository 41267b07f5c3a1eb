"""Which instructions may go once nothing uses them."""

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.amdgpu.traits import traits_of
from wavelens.ir.instructions import Call, Instruction

_WITH_EFFECTS = frozenset(
    {"", "store", "fence", "atomicrmw", "cmpxchg", "va_arg", "landingpad", "catchpad", "cleanuppad"}
)


def is_removable(instruction: Instruction) -> bool:
    if instruction.is_terminator or instruction.opcode in _WITH_EFFECTS:
        return False
    if isinstance(instruction, Call):
        return traits_of(called_intrinsic(instruction)).is_pure
    return instruction.opcode != "load" or not instruction.flags
