from collections.abc import Iterator
from difflib import get_close_matches

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.analysis.facts import Facts
from wavelens.ir import traits
from wavelens.ir.instructions import Instruction
from wavelens.ir.locating import sync_scope_span
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.shared.accesses import atomics_of, space_accessed
from wavelens.rules.shared.indexes import instructions_with
from wavelens.rules.shared.selection import is_compiled

_LEVELS = ("agent", "cluster", "workgroup", "wavefront", "singlethread")
_SCOPES = frozenset({"", "one-as", *_LEVELS, *(f"{level}-one-as" for level in _LEVELS)})
# What NVPTX, SPIR-V and OpenCL call the same scopes.
_SYNONYMS = {
    "device": "agent",
    "gpu": "agent",
    "block": "workgroup",
    "cta": "workgroup",
    "work_group": "workgroup",
    "subgroup": "wavefront",
    "sub_group": "wavefront",
    "warp": "wavefront",
    "system": "",
    "sys": "",
    "all_svm_devices": "",
}


@function_check(Severity.WARNING, needs=[traits.SYNC_SCOPE])
def unknown_sync_scope(facts: Facts) -> Iterator[Finding]:
    """An atomic or a fence names a sync scope that AMDGPU does not have.

    LLVM reads any string as a scope, and the backend then knows only `agent`, `cluster`, `workgroup`,
    `wavefront` and `singlethread`, each also with `-one-as`. The whole system is the empty string, or no
    `syncscope` at all. The fix is safe for another target's name of the same scope, and unsafe for a guess
    at a misspelling.

    GPUs: all.

    Not when: the file names no AMDGPU target, or llc drops the scope, as it does on the stack and for a
    relaxed atomic through a buffer fat pointer.

    Before:
        define amdgpu_kernel void @count(ptr addrspace(1) %n) {
          %old = atomicrmw add ptr addrspace(1) %n, i32 1 syncscope("device") monotonic
          ret void
        }

    After:
        define amdgpu_kernel void @count(ptr addrspace(1) %n) {
          %old = atomicrmw add ptr addrspace(1) %n, i32 1 syncscope("agent") monotonic
          ret void
        }
    """
    for instruction in (*facts.get(atomics_of), *instructions_with(facts, "fence")):
        is_unknown = instruction.sync_scope not in _SCOPES
        if is_unknown and _keeps_scope(instruction) and is_compiled(instruction, facts):
            yield _finding(instruction, facts)


def _keeps_scope(instruction: Instruction) -> bool:
    space, orderings = space_accessed(instruction), {instruction.ordering, instruction.failure_ordering}
    if space == AddressSpace.BUFFER_FAT_POINTER:
        # It becomes a buffer intrinsic, which has no scope, between the fences that its ordering needs.
        return not orderings <= {"unordered", "monotonic", None}
    is_unused_load = (
        instruction.opcode == "load" and instruction.ordering == "unordered" and not instruction.users
    )
    return space != AddressSpace.PRIVATE and not is_unused_load


def _finding(instruction: Instruction, facts: Facts) -> Finding:
    scope, span = instruction.sync_scope, sync_scope_span(instruction)
    message = f'`"{scope}"` is not an AMDGPU sync scope, so llc cannot compile this'
    meant = _SYNONYMS.get(scope)
    if meant is not None:
        message += f'; it is called `"{meant}"`' if meant else "; the whole system is the empty string"
    elif nearest := get_close_matches(scope[:50].lower(), sorted(_SCOPES), n=1):
        meant = nearest[0]
        message += f'; the nearest is `"{meant}"`'
    else:
        return Finding(span, f"{message}; it has {', '.join(_LEVELS)}, and none for the whole system")
    rewrite = Rewriter(facts)
    rewrite.edit_text(span, f'"{meant}"')
    risk = None if scope in _SYNONYMS else "the name is a guess"
    return Finding(span, message, rewrite.fix(f'Use syncscope("{meant}")', unsafe=risk))
