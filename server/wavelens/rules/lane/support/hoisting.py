"""Which operations a lane read can move above, and at what risk."""

from typing import NamedTuple

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.calls import intrinsic_of, is_call_to
from wavelens.analysis.facts import Facts
from wavelens.analysis.registers.selection import selection_of
from wavelens.analysis.registers.units import Unit
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call, Instruction, Local, Operand
from wavelens.ir.opcodes import (
    DIVISIONS,
    FLOAT_OPERATORS,
    INTEGER_OPERATORS,
    NUMBER_CASTS,
    POINTER_CASTS,
)
from wavelens.rules.lane.support.registers import can_read, register_count
from wavelens.rules.shared.scalar_results import MAY_LEAVE_SCALARS, is_needed_as_scalar, is_scalar

_CASTS = NUMBER_CASTS | POINTER_CASTS
_BINARY = INTEGER_OPERATORS | DIVISIONS | FLOAT_OPERATORS
_MAX_USES = 8


class Step(NamedTuple):
    operand: Operand
    """What the call reads instead. Its user is the operation that the call passes."""
    risk: str | None = None


def steps_up(call: Call, facts: Facts) -> list[Step]:
    """From the call upward: all the safe steps, or else a single unsafe one."""
    steps: list[Step] = []
    read = call.arguments[0]
    while (step := _step_above(read, call, facts)) and not (step.risk and steps):
        steps.append(step)
        if step.risk or not step.operand.user.sole_user:
            break
        read = step.operand
    return steps


def _step_above(read: Operand, call: Call, facts: Facts) -> Step | None:
    operation = read.value
    if not isinstance(operation, Instruction) or not _is_movable(operation, read.user, call):
        return None
    if is_call_to(call, "permlane64") and operation.opcode != "bitcast":
        return None
    step = _past_binary(operation, call, facts) or _past_unary(operation, call, facts)
    if step is None or not isinstance(step.operand.value, Local):
        return None
    if not is_call_to(call, "permlane64") and selection_of(operation, facts).unit is not Unit.SCALAR:
        # Behind a uniform operand, the read is there just to bring the vector unit's result back.
        if facts.get(Uniformity).is_uniform(read) and is_needed_as_scalar(call, facts):
            return None
        step = Step(step.operand, step.risk or MAY_LEAVE_SCALARS)
    if not is_call_to(call, "readfirstlane"):
        # The other reads of a uniform value are simply removed.
        return None if facts.get(Uniformity).is_uniform(read) else step
    if facts.get(Uniformity).is_trivially_uniform(step.operand) and not step.risk:
        return Step(step.operand, "the readfirstlane then goes altogether")
    return step


def _is_movable(operation: Instruction, user: Instruction, call: Call) -> bool:
    """Another block may run with other lanes."""
    if operation.block is not call.block or operation.index >= user.index:
        return False
    if not _is_needed_only_by(user, operation):
        return False
    lane = call.arguments[-1].value if is_call_to(call, "readlane") else None
    return not (isinstance(lane, Instruction) and lane.block is call.block and lane.index > operation.index)


def _is_needed_only_by(user: Instruction, operation: Instruction) -> bool:
    """A store of a bitcast could as well store its source, so it keeps no work in the vector unit."""
    if operation.opcode != "bitcast" or len(operation.users) > _MAX_USES:
        return operation.sole_user is user
    return [each for each in operation.users if not _stores(each, operation)] == [user]


def _stores(store: Instruction, value: Instruction) -> bool:
    return store.opcode == "store" and not store.flags and store.operands[1].value is not value


def _past_unary(operation: Instruction, call: Call, facts: Facts) -> Step | None:
    if operation.opcode == "fneg":
        return Step(operation.operands[0])
    if operation.opcode not in _CASTS:
        return None
    [source] = operation.operands
    if not can_read(intrinsic_of(call) or "", source.type, facts) or _may_add_lane_number(operation, facts):
        return None
    # The unused half of a truncated value is never read.
    is_wider = operation.opcode != "trunc" and register_count(source.type) > register_count(operation.type)
    return Step(source, "reads more registers" if is_wider else None)


def _may_add_lane_number(cast: Instruction, facts: Facts) -> bool:
    return (
        cast.opcode == "addrspacecast"
        and address_space_of(cast.operands[0].type) == AddressSpace.PRIVATE
        and facts.target.has("globally-addressable-scratch") is not False
    )


def _past_binary(operation: Instruction, call: Call, facts: Facts) -> Step | None:
    if operation.opcode not in _BINARY:
        return None
    uniformity = facts.get(Uniformity)
    left, right = operation.operands
    for moved, other in ((right, left), (left, right)):
        if not (isinstance(moved.value, Local) and uniformity.is_uniform(other)):
            continue
        if _may_divide_badly(moved, call):
            continue
        if uniformity.is_trivially_uniform(other):
            return Step(moved)
        if not uniformity.is_uniform(moved):
            return Step(moved, None if is_scalar(other, facts) else MAY_LEAVE_SCALARS)
    return None


def _may_divide_badly(moved: Operand, call: Call) -> bool:
    """An inactive lane may hold a zero divisor, or the one dividend that overflows."""
    division = moved.user
    if division.opcode not in DIVISIONS or not is_call_to(call, "readlane"):
        return False
    divisor = division.operands[1]
    cannot_overflow = isinstance(divisor.value, IntConstant) and divisor.value.signed != -1
    return moved is divisor or (division.opcode.startswith("s") and not cannot_overflow)
