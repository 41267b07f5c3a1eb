from collections.abc import Iterator

from wavelens.rules.compiled.support.kind import CompiledFacts, compiled_check
from wavelens.rules.rule import FileNote, Severity

_TRITON_CURES = "smaller blocks, more `num_warps`, fewer `num_stages` or a lower `waves_per_eu`"
_CURES = (
    "fewer values alive at once, less unrolling, or more registers a lane from a smaller "
    "`amdgpu-flat-work-group-size` (`__launch_bounds__`) or a lower `amdgpu-waves-per-eu`"
)


@compiled_check(Severity.INFO)
def register_spill(facts: CompiledFacts) -> Iterator[FileNote]:
    """The compiled function runs out of vector registers, and spills them.

    Spilled registers go to scratch memory, which is as slow as global memory. There is one finding for each
    function, on the line with the most spill traffic. The counts come from the `.amdgcn` file beside a
    Triton `.llir` file, or from your llc when you ask for a compile.

    GPUs: all.

    Not when: the function is `optnone`, only scalar registers spill, or a callee only saves its caller's
    registers.

    Example:
        ; wavelens: mcpu=gfx1030
        define amdgpu_kernel void @rotate(ptr addrspace(1) %rows) "amdgpu-num-vgpr"="24" {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %row = getelementptr <64 x float>, ptr addrspace(1) %rows, i32 %id
          %all = load volatile <64 x float>, ptr addrspace(1) %row
          store volatile <64 x float> %all, ptr addrspace(1) %rows
          ret void
        }
    """
    for function, span, share, is_triton in facts.spills:
        resources = function.resources
        stores = sum(1 for each in function.instructions if each.spilled_bytes)
        loads = sum(1 for each in function.instructions if each.reloaded_bytes)
        count = resources.spilled_vgprs
        message = f"`@{function.name}` spills {count:,} vector register{'' if count == 1 else 's'}"
        if stores:
            scratch = f"{resources.scratch_bytes:,} bytes of " if resources.scratch_bytes else ""
            message += f" to {scratch}scratch a lane (stores: {stores:,}, reloads: {loads:,})"
        if share:
            message += f", with {share:.0%} of the traffic here"
        message += f". Try {_TRITON_CURES if is_triton else _CURES}"
        yield FileNote(span, message)
