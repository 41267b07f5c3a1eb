"""Tells uniform values that the scalar unit computes from those that may be in a vector register."""

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.intrinsics import Divergence, divergence_of
from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.instructions import Instruction, Operand
from wavelens.ir.opcodes import INTEGER_OPERATORS
from wavelens.syntax.types import IntType, PointerType

MAY_LEAVE_SCALARS = "can bring back a waterfall loop"

_SCALAR_OPCODES = INTEGER_OPERATORS | {"zext", "sext", "trunc", "freeze", "icmp", "select", "phi"}
_CONSTANT_SPACES = (4, 6)
_MAX_INSTRUCTIONS = 32


def is_scalar_operation(instruction: Instruction) -> bool:
    """Whether every GPU's scalar unit has it. Floats and division need the vector unit."""
    return instruction.opcode in _SCALAR_OPCODES and isinstance(instruction.type, IntType)


def is_in_scalar_register(root: Operand, facts: Facts) -> bool:
    """Whether it comes from arguments, scalar intrinsics and constant memory by scalar operations alone."""
    seen: set[Instruction] = set()
    pending = [root]
    while pending:
        use = pending.pop()
        if not facts.get(Uniformity).is_uniform(use):
            return False
        value = use.value
        if not isinstance(value, Instruction) or value in seen or _is_scalar_source(value):
            continue
        if not is_scalar_operation(value) or max(len(seen), len(value.inputs)) >= _MAX_INSTRUCTIONS:
            return False
        seen.add(value)
        pending += value.operands
    return True


def _is_scalar_source(instruction: Instruction) -> bool:
    if instruction.opcode == "load":
        pointer, loaded = instruction.operands[0].type, instruction.type
        is_constant = isinstance(pointer, PointerType) and pointer.address_space in _CONSTANT_SPACES
        return is_constant and not instruction.flags and isinstance(loaded, IntType) and loaded.bits >= 32
    intrinsic = intrinsic_of(instruction)
    return intrinsic is not None and divergence_of(intrinsic) is Divergence.ALWAYS_UNIFORM
