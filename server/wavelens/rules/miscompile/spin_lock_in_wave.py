from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.analysis.locks import contended_exit
from wavelens.rules.rule import Finding, Note, Severity, function_check
from wavelens.rules.shared.indexes import instructions_with
from wavelens.rules.shared.selection import is_compiled

_MESSAGE = (
    "lanes of one wave spin on a lock that is released only after the loop, so the winner waits for the "
    "others for ever; let one lane of the wave take it, or let the lanes take turns"
)


@function_check(Severity.WARNING, needs=["atomicrmw", "cmpxchg"])
def spin_lock_in_wave(facts: Facts) -> Iterator[Finding]:
    """Lanes of one wave spin on the same lock, and it is released only after the loop.

    The lane that wins leaves the loop and waits there for the rest of its wave, which waits for it to release
    the lock. Let one lane take the lock for the wave, or loop over the lanes. To release the lock inside the
    loop is not enough, since the optimiser may move that code out again.

    GPUs: all.

    Not when: the loop only polls, so that one lane's success does not keep the others out. Nor when only one
    lane of a wave comes here, the lanes may have different locks, or the loop has another exit, writes memory
    or calls a function.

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
    for attempt in instructions_with(facts, "atomicrmw", "cmpxchg"):
        branch = contended_exit(attempt, facts)
        if branch and is_compiled(attempt, facts):
            yield Finding(branch, _MESSAGE, notes=[Note(attempt.span, "every lane tries to take it here")])
