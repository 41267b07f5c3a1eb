from collections.abc import Iterator

from wavelens.amdgpu.conventions import ENTRY_POINTS, convention_name
from wavelens.amdgpu.limits import stack_limit
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import launch_of
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.shared.indexes import instructions_with
from wavelens.rules.shared.selection import is_compiled


@function_check(Severity.WARNING, needs=["alloca"])
def stack_over_limit(facts: Facts) -> Iterator[Finding]:
    """A kernel's stack frame is larger than the scratch memory that a lane can have.

    A wave's scratch is limited, and its lanes share it equally: a lane gets 131,056 bytes in wave64 on gfx9,
    and about twice that in wave32. The finding is at the largest `alloca`.

    GPUs: all. The rule needs the GPU to be known.

    Not when: lifetime markers may let arrays share their space, unless one alone is too large. Spills and
    the frames of callees are not counted.

    Example:
        ; wavelens: mcpu=gfx942
        define amdgpu_kernel void @sort() {
          %keys = alloca [65536 x i32], addrspace(5)
          store volatile i32 0, ptr addrspace(5) %keys
          ret void
        }
    """
    function, gpu, allocas = facts.function, facts.target.processor, instructions_with(facts, "alloca")
    wave_size = facts.get(launch_of).wave_size if allocas else None
    limit = gpu and wave_size and stack_limit(gpu, wave_size)
    if not limit or convention_name(function.calling_convention) not in ENTRY_POINTS:
        return
    layout = function.scope.data_layout
    sizes = {
        each: (layout.alloc_size(each.allocated_type) or 0) * (each.allocated_count or 0)
        for each in allocas
        if each.allocated_type and each.block.index == 0
    }
    if sum(sizes.values()) <= limit:
        return
    sizes = {each: size for each, size in sizes.items() if is_compiled(each, facts)}
    may_share = any(name.startswith("llvm.lifetime.") for name in function.callees)
    total = max(sizes.values(), default=0) if may_share else sum(sizes.values())
    if total > limit:
        message = f"`@{function.name}` needs {total} bytes of stack for each lane"
        message += f", and {gpu} has {limit} in wave{wave_size}"
        yield Finding(max(sizes, key=sizes.__getitem__), f"{message}, so llc cannot compile it")
