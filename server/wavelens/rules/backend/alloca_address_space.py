from collections.abc import Iterator

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.calls import called_intrinsic
from wavelens.amdgpu.target import is_amdgpu_triple
from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.splices import attachment_text
from wavelens.rewrite.plan import Fix
from wavelens.rewrite.rewriter import Rewriter, typed
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.shared.indexes import instructions_with
from wavelens.syntax import types

_FIRST_LLVM_TO_CHECK = 21
_ASSIGNMENT_ID = "DIAssignID"
"""It ties debug records to the instruction that makes or writes a variable, and a cast cannot have it."""


@function_check(Severity.ERROR, needs=["alloca"])
def alloca_address_space(facts: Facts) -> Iterator[Finding]:
    """An `alloca` is not in the private address space.

    AMDGPU's stack is `addrspace(5)`, and an `alloca` that names no address space is in 0, whatever the data
    layout says. Front ends written for CPUs get this wrong. The fix allocates on the stack and casts the
    pointer, as clang does.

    GPUs: all. The rule needs an AMDGPU triple or a known GPU.

    Not when: `llvm-version` is 20 or earlier, whose verifier lets it pass.

    Before:
        target triple = "amdgcn-amd-amdhsa"
        define void @count() {
          %n = alloca i32, align 4
          store volatile i32 0, ptr %n
          ret void
        }

    After:
        target triple = "amdgcn-amd-amdhsa"
        define void @count() {
          %n.private = alloca i32, align 4, addrspace(5)
          %n = addrspacecast ptr addrspace(5) %n.private to ptr
          store volatile i32 0, ptr %n
          ret void
        }
    """
    target = facts.target
    is_checked = (facts.llvm_version or _FIRST_LLVM_TO_CHECK) >= _FIRST_LLVM_TO_CHECK
    if not (is_checked and (target.processor or is_amdgpu_triple(target.triple or ""))):
        return
    for alloca in instructions_with(facts, "alloca"):
        space = address_space_of(alloca.type)
        if isinstance(space, int) and space != AddressSpace.PRIVATE:
            message = f"an `alloca` on AMDGPU must be in `addrspace(5)`, and this one is in {space}"
            yield Finding(alloca, message, _move_to_stack(alloca, facts))


def _move_to_stack(alloca: Instruction, facts: Facts) -> Fix | None:
    if (
        alloca.type is not types.PTR
        or alloca.flags
        or "addrspace" in alloca.operation_text.rpartition(",")[2]
    ):
        return None
    rewrite = Rewriter(facts)
    link = attachment_text(alloca, _ASSIGNMENT_ID)
    private = types.pointer(AddressSpace.PRIVATE.value)
    slot = rewrite.insert(alloca, "private", private, f"{alloca.operation_text}, addrspace(5){link}")
    rewrite.redefine(alloca, f"addrspacecast {typed(slot)} to ptr")
    rewrite.drop_metadata(alloca, {_ASSIGNMENT_ID})
    # A lifetime marker must name the alloca itself.
    for user in alloca.users:
        marker = called_intrinsic(user) or ""
        if isinstance(user, Call) and marker.startswith("llvm.lifetime."):
            rewrite.change_call(user, f"{marker}.p5", [*user.arguments[:-1], slot])
    return rewrite.fix("Allocate in addrspace(5) and cast")
