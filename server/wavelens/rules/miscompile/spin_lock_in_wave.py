from collections.abc import Iterator

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.analysis.cfg.cycles import Cycle, Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import Agreement, Lanes
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.values import Value
from wavelens.rules.rule import Finding, Note, Severity, function_check
from wavelens.rules.shared.indexes import instructions_with
from wavelens.rules.shared.pointers import uses_of_derived
from wavelens.rules.shared.selection import is_compiled

_WRITES = ("store", "atomicrmw", "cmpxchg")
_TESTS = ("extractvalue", "icmp", "and", "xor", "trunc", "zext", "freeze")


@function_check(Severity.WARNING, needs=["atomicrmw", "cmpxchg"])
def spin_lock_in_wave(facts: Facts) -> Iterator[Finding]:
    """Lanes of one wave spin on the same lock, and it is released only after the loop.

    The lane that wins leaves the loop and waits there for the rest of its wave, which waits for it to release
    the lock. Let one lane take the lock for the wave, or put the critical section and the release inside the
    loop.

    GPUs: all.

    Not when: only one lane of a wave comes here, the lanes may have different locks, or the loop has another
    exit, writes memory or calls a function.

    Example:
        define amdgpu_kernel void @locked(ptr addrspace(1) %lock) {
        entry:
          br label %spin
        spin:
          %tried = cmpxchg ptr addrspace(1) %lock, i32 0, i32 1 acquire monotonic
          %won = extractvalue { i32, i1 } %tried, 1
          br i1 %won, label %owner, label %spin
        owner:
          store atomic i32 0, ptr addrspace(1) %lock release, align 4
          ret void
        }
    """
    for attempt in filter(_tries_a_lock, instructions_with(facts, "atomicrmw", "cmpxchg")):
        cycle = facts.get(Cycles).innermost(attempt.block)
        branch = cycle and _exit_decided_by(attempt, cycle)
        lock = attempt.operands[0].value
        if not (cycle and branch) or _moves_on(lock, cycle) or _may_release(attempt, cycle):
            continue
        lanes = facts.get(Lanes)
        is_shared = lanes.agreement(lock, attempt) is Agreement.SAME
        if is_shared and lanes.agreement_on_way(branch) is Agreement.DIFFERS and is_compiled(attempt, facts):
            message = (
                "lanes of one wave spin on a lock that is released only after the loop, so the winner waits "
                "for the others for ever; let one lane take it, or release it inside the loop"
            )
            yield Finding(branch, message, notes=[Note(attempt.span, "every lane tries to take it here")])


def _tries_a_lock(atomic: Instruction) -> bool:
    """It sets a constant, or expects one. A loop that retries an update expects what it last read."""
    is_test_and_set = atomic.opcode == "cmpxchg" or atomic.flags[-1] in ("xchg", "or")
    return is_test_and_set and bool(atomic.users) and isinstance(atomic.operands[1].value, IntConstant)


def _exit_decided_by(attempt: Instruction, cycle: Cycle) -> Instruction | None:
    """The loop's only exit, if the attempt decides it. With another, the lanes may give up."""
    exits = [block for block in cycle.blocks if any(each not in cycle for each in block.successors)]
    branch = exits[0].terminator if len(exits) == 1 else None
    uses = [user for _, user in uses_of_derived(attempt, through=_TESTS)]
    has_other_reason = any(len(each.inputs) > 1 for each in uses if each.opcode in _TESTS)
    return branch if branch in uses and not has_other_reason else None


def _moves_on(lock: Value, cycle: Cycle) -> bool:
    """A search for a free slot tries another address in each pass."""
    return isinstance(lock, Instruction) and lock.block in cycle


def _may_release(attempt: Instruction, cycle: Cycle) -> bool:
    others = (each for block in cycle.blocks for each in block.instructions if each is not attempt)
    return any(
        each.opcode in _WRITES or (isinstance(each, Call) and not called_intrinsic(each)) for each in others
    )
