"""Evaluates, for every lane, an integer that depends on nothing but the lane's number."""

from wavelens.amdgpu.calls import intrinsic_of, is_generic_call_to
from wavelens.analysis.facts import Facts
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.values import Value
from wavelens.rules.lane.support.lane_arithmetic import OPERATIONS, Lanes, compute
from wavelens.rules.shared.per_function import per_function
from wavelens.syntax.types import IntType

_MAX_BITS = 128
_GENERIC_INTRINSICS = ("umin", "umax", "smin", "smax")
_OPERAND_COUNTS = {"wavefrontsize": 0, "zext": 1, "sext": 1, "trunc": 1, "freeze": 1, "select": 3}

_Solved = dict[int, Lanes | None]
"""By instruction index, so that the cache does not keep a function alive."""


@per_function
def _solved_so_far(facts: Facts) -> _Solved:
    return {}


def lane_values(root: Value, facts: Facts) -> Lanes | None:
    """None if the wave size is unknown, or the value depends on anything else or is undefined in a lane."""
    wave_size = facts.target.wave_size
    if wave_size is None:
        return None
    solved = _solved_so_far(facts)
    path = [root] if isinstance(root, Instruction) and root.index not in solved else []
    while path:
        instruction = path[-1]
        # This also stands while its operands are solved, which ends a cycle in unreachable code.
        solved[instruction.index] = None
        operation = _operation_of(instruction)
        inputs: list[Lanes] = []
        for operand in instruction.operands if operation else ():
            value = operand.value
            if isinstance(value, Instruction) and value.index not in solved:
                path.append(value)
                break
            if (lanes := _known(value, solved, wave_size)) is None:
                path.pop()
                break
            inputs.append(lanes)
        else:
            path.pop()
            if operation:
                solved[instruction.index] = _evaluate(instruction, operation, inputs, wave_size)
    return _known(root, solved, wave_size)


def _known(value: Value, solved: _Solved, wave_size: int) -> Lanes | None:
    if isinstance(value, IntConstant):
        return (value.value,) * wave_size
    return solved[value.index] if isinstance(value, Instruction) else None


def _operation_of(instruction: Instruction) -> str | None:
    if not isinstance(instruction.type, IntType) or instruction.type.bits > _MAX_BITS:
        return None
    name = instruction.predicate if instruction.opcode == "icmp" else instruction.opcode
    if isinstance(instruction, Call):
        generic = (each for each in _GENERIC_INTRINSICS if is_generic_call_to(instruction, each))
        name = intrinsic_of(instruction) or next(generic, "")
    is_known = name in OPERATIONS or name == "wavefrontsize"
    return name if is_known and len(instruction.operands) == _OPERAND_COUNTS.get(name, 2) else None


def _evaluate(instruction: Instruction, operation: str, inputs: list[Lanes], wave_size: int) -> Lanes | None:
    if operation == "wavefrontsize":
        return (wave_size,) * wave_size
    result, operand = instruction.type, instruction.operands[-1].type
    if not (isinstance(result, IntType) and isinstance(operand, IntType)):
        return None
    return compute(operation, operand.bits, result.bits, *inputs)
