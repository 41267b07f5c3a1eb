from collections.abc import Iterator

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.calls import is_call_to
from wavelens.amdgpu.conventions import KERNELS, convention_name
from wavelens.analysis.facts import Facts
from wavelens.analysis.pointer_origins import origin_of
from wavelens.analysis.registers.unmet import flat_pointer_at_fault, unmet_uses
from wavelens.ir import traits
from wavelens.ir.instructions import Argument, Instruction, Local
from wavelens.rules.cost.support.reporting import runs_optimised
from wavelens.rules.rule import Finding, Note, Severity, function_check
from wavelens.rules.shared.accesses import ACCESSES, pointer_index
from wavelens.rules.shared.indexes import instructions_with, scalar_types
from wavelens.rules.shared.pointers import uses_of_derived
from wavelens.syntax import types


@function_check(Severity.INFO, needs=[traits.CONVENTION])
def flat_pointer(facts: Facts) -> Iterator[Finding]:
    """A kernel loads a flat pointer from memory, so its accesses through that pointer are flat ones.

    The optimiser knows that a kernel's own pointer arguments are global, but not where a pointer in memory
    points. A flat access may go to LDS too, so it counts on two wait counters, must be waited for in full,
    and is never a scalar load. If the pointer is global, load it as `ptr addrspace(1)`, or cast it to that.

    GPUs: gfx9 and later. Earlier ones use flat instructions for global memory anyway.

    Not when: the function is no kernel, is `optnone`, or tests where pointers point; or the pointer comes
    from constant memory or the stack. Nor when it only leads to descriptors or callees, for which
    `waterfall-loop` names the cure.

    Example:
        define amdgpu_kernel void @clear(ptr addrspace(1) %rows) {
          %row = load ptr, ptr addrspace(1) %rows
          store i32 0, ptr %row
          ret void
        }
    """
    function, gpu = facts.function, facts.target.processor
    if (gpu and gpu.major < 9) or convention_name(function.calling_convention) not in KERNELS:
        return
    if types.PTR not in facts.get(scalar_types):
        return
    if any(is_call_to(calls[0], "is.shared", "is.private") for calls in facts.function.callees.values()):
        return
    for load in instructions_with(facts, "load"):
        accesses = _accesses_through(load) if load.type is types.PTR and _is_opaque(load) else []
        accesses = [each for each in accesses if runs_optimised(each, facts)]
        if accesses and not facts.get(_loads_behind_waterfalls).issuperset(accesses):
            count = (
                "the access through it is a flat one"
                if len(accesses) == 1
                else f"its {len(accesses)} accesses are flat ones"
            )
            message = f"llc cannot tell which memory this pointer is in, so {count}"
            note = Note(min(accesses, key=lambda each: each.index).span, "a flat access")
            yield Finding(load, f"{message}; if it is global, load it as `ptr addrspace(1)`", notes=[note])


def _loads_behind_waterfalls(facts: Facts) -> set[Local | None]:
    return {each.use.value for each in facts.get(unmet_uses) if flat_pointer_at_fault(each, facts)}


def _is_opaque(load: Instruction) -> bool:
    """The optimiser may take a pointer in constant memory to be global, and sees through a stack slot."""
    origin = origin_of(load.operands[0].value)
    space = address_space_of(origin.type)
    is_kernel_argument = (
        isinstance(origin, Argument) and space == AddressSpace.FLAT and "byref" not in origin.attributes
    )
    return is_kernel_argument or space in (AddressSpace.GLOBAL, AddressSpace.LDS)


def _accesses_through(load: Instruction) -> list[Instruction]:
    uses = uses_of_derived(load, through=("getelementptr", "phi", "select"))
    return [
        user
        for pointer, user in uses
        if user.opcode in ACCESSES and user.local_operand(pointer_index(user)) is pointer
    ]
