from collections.abc import Iterator

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.amdgpu.conventions import CALLABLE, KERNELS, convention_name
from wavelens.amdgpu.limits import lds_limit
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import MAX_WORK_GROUP_SIZE, launch_of
from wavelens.ir.instructions import Call, Instruction
from wavelens.rules.cost.support.reporting import runs_optimised
from wavelens.rules.rule import Finding, Note, Severity, function_check
from wavelens.rules.shared.indexes import instructions_with
from wavelens.rules.shared.pointers import uses_of_derived

_MOST_BYTES_IN_REGISTERS = 128
_MOST_BYTES_IN_A_CALLEE = 32
_LARGEST_LDS = 320 << 10
_STEPS = ("getelementptr", "addrspacecast", "phi", "select")
_OWN_LIMIT = "amdgpu-promote-alloca-to-vector-max-regs"


@function_check(Severity.INFO, needs=["alloca"])
def scratch_array(facts: Facts) -> Iterator[Finding]:
    """A private array stays in scratch memory, so each access to it goes out to the memory system.

    An array that is indexed only by constants becomes plain registers. With a variable index, llc can still
    keep up to 128 bytes in registers, or 32 in a function that is not inlined. In a kernel it may also give
    each work-item a slice of LDS, if they all fit. Otherwise shrink the array, unroll the loops that index
    it, or share one in LDS. A variable of any size also stays in scratch if its address goes to a
    `noinline` function.

    GPUs: all.

    Not when: the array may fit in LDS, the function is `optnone` or sets its own limit, or nothing reads it.

    Example:
        define amdgpu_kernel void @lookup(ptr addrspace(1) %out, i32 %i, i32 %j) {
          %table = alloca [256 x i32], addrspace(5)
          %in = getelementptr i32, ptr addrspace(5) %table, i32 %i
          store i32 1, ptr addrspace(5) %in
          %at = getelementptr i32, ptr addrspace(5) %table, i32 %j
          %x = load i32, ptr addrspace(5) %at
          store i32 %x, ptr addrspace(1) %out
          ret void
        }
    """
    function = facts.function
    for alloca in instructions_with(facts, "alloca"):
        type = alloca.allocated_type
        if type and (call := _call_given(alloca)) and runs_optimised(call, facts):
            yield _passed_to_call(alloca, call)
            continue
        if type is None or (alloca.allocated_count == 1 and type.text[0] not in "[{%<"):
            continue
        is_callee = "noinline" in function.attributes and function.calling_convention in CALLABLE
        most = _MOST_BYTES_IN_A_CALLEE if is_callee else _MOST_BYTES_IN_REGISTERS
        size = (function.scope.data_layout.alloc_size(type) or 0) * (alloca.allocated_count or 0)
        if size <= most or _OWN_LIMIT in function.attributes.strings or _may_fit_lds(size, facts):
            continue
        if (step := _variable_step(alloca)) and runs_optimised(alloca, facts):
            message = (
                f"this array of {size} bytes stays in scratch memory: it has a variable index, and llc "
                f"keeps at most {most} bytes of such an array in registers"
            )
            yield Finding(alloca, message, notes=[Note(step.span, "the index is not a constant")])


def _call_given(alloca: Instruction) -> Call | None:
    """The first call that gets its address and is never inlined."""
    if "optnone" in alloca.function.attributes:
        return None
    users = (user for _, user in uses_of_derived(alloca, _STEPS))
    calls = (each for each in users if isinstance(each, Call) and not called_intrinsic(each))
    # Unoptimised callees are all `noinline`, which says nothing of the build that will be measured.
    kept = (each for each in calls if "noinline" in each.attributes and "optnone" not in each.attributes)
    return min(kept, key=lambda each: each.index, default=None)


def _passed_to_call(alloca: Instruction, call: Call) -> Finding:
    callee = f"`@{call.callee_name}`" if call.callee_name else "a function"
    message = (
        f"this variable stays in scratch memory, and each store to it goes out there: its address is passed "
        f"to {callee}, which is not inlined; pass its value, or let the call be inlined"
    )
    return Finding(alloca, message, notes=[Note(call.span, "its address is passed here")])


def _may_fit_lds(size: int, facts: Facts) -> bool:
    if convention_name(facts.function.calling_convention) not in KERNELS:
        return False
    gpu = facts.target.processor
    limit = (gpu and lds_limit(gpu)) or _LARGEST_LDS
    return size * (facts.get(launch_of).flat_limit or MAX_WORK_GROUP_SIZE) <= limit


def _variable_step(alloca: Instruction) -> Instruction | None:
    """The first step into the array by a variable, if something also reads the array."""
    users = [user for _, user in uses_of_derived(alloca, _STEPS)]
    steps = (each for each in users if each.opcode == "getelementptr" and len(each.inputs) > 1)
    is_read = any(each.opcode == "load" for each in users)
    return min(steps, key=lambda each: each.index, default=None) if is_read else None
