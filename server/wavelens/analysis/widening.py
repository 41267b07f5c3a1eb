"""The 32-bit arithmetic whose result may be widened, and so may end in a 64-bit address."""

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.analysis.facts import Facts, structural
from wavelens.ir.instructions import Call, Instruction
from wavelens.syntax import types

WRAPPING = ("add", "sub", "mul", "shl")
_PASSING_ON = (*WRAPPING, "or", "phi", "select", "freeze", "insertelement", "extractelement", "shufflevector")
_WIDE_SPACES = (AddressSpace.FLAT, AddressSpace.GLOBAL, AddressSpace.CONSTANT)


def is_widening(instruction: Instruction) -> bool:
    """An extension of an i32, or a `getelementptr` that extends an i32 index by itself."""
    if instruction.opcode in ("sext", "zext"):
        return instruction.operand_types[0].scalar is types.I32
    if instruction.opcode != "getelementptr" or address_space_of(instruction.type) not in _WIDE_SPACES:
        return False
    return any(each.scalar is types.I32 for each in instruction.operand_types[1:])


@structural
def feeding_wide_indexes(facts: Facts) -> set[Instruction]:
    """What is stored in a variable, passed or returned may be widened elsewhere, so that counts too."""
    pending = [each for each in facts.function.instructions if is_widening(each) or _hands_on(each)]
    found: set[Instruction] = set()
    for user in pending:
        for value in user.inputs:
            if not isinstance(value, Instruction) or value in found:
                continue
            if value.opcode in _PASSING_ON and value.type.scalar is types.I32:
                found.add(value)
                pending.append(value)
    return found


def _hands_on(instruction: Instruction) -> bool:
    if isinstance(instruction, Call):
        name = instruction.callee_name or ""
        return not name.startswith("llvm.") or "readfirstlane" in name
    if instruction.opcode == "store":
        return address_space_of(instruction.operand_types[1]) in (AddressSpace.FLAT, AddressSpace.PRIVATE)
    return instruction.opcode == "ret"
