from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.catalogue import lookup
from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.target.gpu_lists import describe_gpus
from wavelens.rules.target.selection import must_be_selected


@call_check("*", severity=Severity.WARNING)
def unavailable_intrinsic(call: Call, facts: Facts) -> Finding | None:
    """The GPU has no instruction for this intrinsic.

    LLVM's verifier accepts the call, but llc then fails, often with a crash and never with a line number.
    The message lists the GPUs that have it.

    GPUs: those that llc 22 knows. The rule needs the GPU to be known.

    Not when: `"target-features"` or the RUN line's `-mattr` may add the instruction, or llc drops the call
    first, because it is unreachable or its result is unused. Paths of a device library that depend on
    `@__oclc_ISA_version` are left alone, and so is an intrinsic that the GPU has for other types only.

    Example:
        ; wavelens: mcpu=gfx942
        define i32 @swap_halves(i32 %x) {
          %swapped = call i32 @llvm.amdgcn.permlane64.i32(i32 %x)
          ret i32 %swapped
        }
    """
    processor = facts.target.processor
    intrinsic = processor and lookup(intrinsic_of(call) or "")
    if not intrinsic or intrinsic.is_available_on(processor) is not False:
        return None
    if not must_be_selected(call, facts, needing=intrinsic.base):
        return None
    # llc folds this one away when all lanes hold the same value.
    if intrinsic.base == "permlane64" and all(map(facts.uniformity.is_uniform, call.arguments)):
        return None
    others = describe_gpus(intrinsic.is_available_on)
    message = f"`{intrinsic.base}` is not available on {processor}, so llc cannot compile this call"
    return Finding(call.callee_span, f"{message}; it can for {others}" if others else message)
