from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.catalogue import lookup
from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.shared.gpu_lists import describe_gpus
from wavelens.rules.target.support.lacks import consequence, is_selected


@call_check("*", severity=Severity.WARNING)
def unavailable_intrinsic(call: Call, facts: Facts) -> Finding | None:
    """The GPU has no instruction for this intrinsic.

    LLVM's verifier accepts the call, but llc then fails, often with a crash and never with a line number.
    For a few intrinsics it succeeds, and emits an instruction of another GPU.
    The message lists the GPUs that have it.

    GPUs: those that llc 22 knows. The rule needs the GPU to be known.

    Not when: `"target-features"` or the RUN line's `-mattr` may add the instruction, or llc drops the call
    first, because it is unreachable or its result is unused. Paths of a device library that depend on
    `@__oclc_ISA_version` are left alone. `unavailable-overload` reports one that the GPU has for other
    types only.

    Example:
        ; wavelens: mcpu=gfx942
        define i32 @swap_halves(i32 %x) {
          %swapped = call i32 @llvm.amdgcn.permlane64.i32(i32 %x)
          ret i32 %swapped
        }
    """
    processor = facts.target.processor
    intrinsic = processor and lookup(intrinsic_of(call) or "")
    if not intrinsic or not (support := intrinsic.support_on(processor)).is_lacking:
        return None
    if not is_selected(call, facts):
        return None
    others = describe_gpus(intrinsic.is_available_on)
    message = f"`{intrinsic.base}` is not available on {processor}, so {consequence(support)}"
    return Finding(call.callee_span, f"{message}; it is for {others}" if others else message)
