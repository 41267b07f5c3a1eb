"""Recognises a loop in which the lanes of one wave compete for a lock."""

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.analysis.cfg.annotated import condition_of
from wavelens.analysis.cfg.cycles import Cycle, Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import LOCKING_ATOMICS, Agreement, Lanes, Slots
from wavelens.analysis.launch import Convention, launch_of
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call, Instruction, Local
from wavelens.ir.values import Value

_WRITES = ("store", "atomicrmw", "cmpxchg")
_TESTS = ("extractvalue", "icmp", "and", "xor", "trunc", "zext", "freeze")


def contended_exit(attempt: Instruction, facts: Facts) -> Instruction | None:
    """The branch by which one lane leaves with the lock, while the atomic keeps the others in the loop.

    A loop that polls a flag has the same form, but there the first lane's success lets the others out too.
    """
    cycle = facts.get(Cycles).innermost(attempt.block)
    if cycle is None or not _may_take_lock(attempt, slots := facts.get(Slots)):
        return None
    branch = _exit_decided_by(attempt, cycle, slots)
    if branch is None:
        return None
    lock = slots.source_of(attempt.operands[0].value)
    # A search for a free slot tries another address in each pass.
    moves_on = isinstance(lock, Instruction) and lock.block in cycle
    writes = set(filter(_may_write, _instructions_in(cycle))) - slots.stores
    if moves_on or writes != {attempt}:
        return None
    lanes = facts.get(Lanes)
    way_out = next(each for each in branch.block.successors if each not in cycle)
    is_shared = lanes.agreement(attempt.operands[0].value, attempt) is Agreement.SAME
    is_lock = is_shared and _may_be_released(attempt, facts)
    return branch if is_lock and lanes.sends_first_lane_but_not_last(branch, way_out) else None


def _may_take_lock(atomic: Instruction, slots: Slots) -> bool:
    """It sets a constant, or expects one. A loop that retries an update expects what it last read."""
    word = atomic.opcode if atomic.opcode == "cmpxchg" else atomic.flags[-1]
    is_constant = isinstance(slots.source_of(atomic.operands[1].value), IntConstant)
    return word in LOCKING_ATOMICS and bool(atomic.users) and is_constant


def _exit_decided_by(attempt: Instruction, cycle: Cycle, slots: Slots) -> Instruction | None:
    """The loop's only exit, if the attempt alone decides it. With another, the lanes may give up."""
    exits = [block for block in cycle.blocks if any(each not in cycle for each in block.successors)]
    branch = exits[0].terminator if len(exits) == 1 else None
    tested: Value | None = branch and condition_of(branch).holder
    seen = set()
    while isinstance(tested, Instruction) and tested not in seen:
        seen.add(tested)
        # The second input of an `if.break` is the mask of the lanes that have left already.
        inputs = tested.inputs[:1] if isinstance(tested, Call) else tested.inputs
        tested = slots.source_of(inputs[0]) if len(inputs) == 1 and inputs[0] else None
        if tested is attempt:
            return branch
        if not (isinstance(tested, Instruction) and tested.opcode in _TESTS):
            break
    return None


def _may_be_released(attempt: Instruction, facts: Facts) -> bool:
    """If the kernel never gives it back, it is a token that others hand out, one for each lane."""
    if facts.get(launch_of).convention is Convention.CALLABLE:
        return True
    evaluator = facts.get(Lanes).exact
    lock = evaluator.operand(attempt, 0)
    for write in set(filter(_may_write, facts.function.instructions)) - facts.get(Slots).stores:
        # A callee can reach the lock through any argument, or by name if it is a global.
        if isinstance(write, Call) and not isinstance(attempt.operands[0].value, Local):
            return True
        if write is not attempt and any(
            evaluator.operand(write, at) is lock for at in range(len(write.operands))
        ):
            return True
    return False


def _instructions_in(cycle: Cycle) -> list[Instruction]:
    return [each for block in cycle.blocks for each in block.instructions]


def _may_write(instruction: Instruction) -> bool:
    return instruction.opcode in _WRITES or (
        isinstance(instruction, Call) and not called_intrinsic(instruction)
    )
