from collections.abc import Iterator

from wavelens.rules.compiled.support.kind import CompiledFacts, compiled_check
from wavelens.rules.rule import FileNote, Severity

# From 5 waves to 6 is too small a gain to trade registers for.
_MOST_WAVES_THAT_GAIN_MUCH = 4
_NEAR = {"vgprs": 1 / 32, "lds": 1 / 16}


@compiled_check(Severity.INFO)
def occupancy_cliff(facts: CompiledFacts) -> Iterator[FileNote]:
    """A few registers, or a little LDS, keep another wave from fitting on each SIMD.

    Registers and LDS are handed out in blocks, so occupancy falls in steps. Told how many waves to aim for,
    the compiler can usually save a few registers. If it cannot, it spills, and `register-spill` says so.

    GPUs: all.

    Not when: more than 1/32 of the registers or 1/16 of the LDS would have to go, more than 4 waves fit
    already, the kernel spills, something else would also be in the way, or the LDS is Triton's.

    Example:
        ; wavelens: mcpu=gfx942
        define amdgpu_kernel void @wide() "amdgpu-flat-work-group-size"="256,256" {
          call void asm sideeffect "", "~{v255},~{a1}"()
          ret void
        }
    """
    for function, span, step, is_triton in facts.steps:
        waves, excess = function.resources.waves or 0, step.used - step.allowed
        is_near = 0 < excess <= step.allowed * _NEAR[step.resource]
        if not is_near or waves > _MOST_WAVES_THAT_GAIN_MUCH or function.resources.spilled_vgprs:
            continue
        over = f"is {excess:,} over the limit for {step.waves} waves a SIMD"
        if step.resource == "vgprs":
            cure = f"`waves_per_eu={step.waves}`"
            if not is_triton:
                cure += f", which in HIP is `__attribute__((amdgpu_waves_per_eu({step.waves})))`"
            yield FileNote(span, f"{step.used:,} VGPRs {over}; try {cure}")
        elif not is_triton:
            yield FileNote(span, f"{step.used:,} bytes of LDS {over}; try to keep it to {step.allowed:,}")
