from collections.abc import Iterator

from wavelens.amdgpu.conventions import CHAINS, ENTRY_POINTS, KERNELS, convention_name
from wavelens.analysis.facts import Facts
from wavelens.ir import traits
from wavelens.ir.locating import convention_of
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.shared.indexes import function_calls

_FIRST_LLVM_TO_CHECK = 21
_INSTEAD = {
    **dict.fromkeys(ENTRY_POINTS, "move its body into a plain function, and call that from both"),
    **dict.fromkeys(CHAINS, "jump to it with `llvm.amdgcn.cs.chain`"),
    "amdgpu_gfx_whole_wave": "call it through `llvm.amdgcn.call.whole.wave`",
}


@function_check(Severity.ERROR, needs=[traits.CALL_CONVENTION])
def call_to_entry_point(facts: Facts) -> Iterator[Finding]:
    """A call has the convention of a kernel or a shader.

    The hardware starts these with their arguments in its own registers, and they end the wave when they
    return. LLVM's verifier rejects the call.

    GPUs: all.

    Not when: `llvm-version` is 20 or earlier, where OpenCL's calls to kernels were still rewritten. A call
    that states no convention is left to `calling-convention-mismatch`.

    Example:
        declare amdgpu_kernel void @inner()

        define amdgpu_kernel void @outer() {
          call amdgpu_kernel void @inner()
          ret void
        }
    """
    if (facts.llvm_version or _FIRST_LLVM_TO_CHECK) < _FIRST_LLVM_TO_CHECK:
        return
    for call in facts.get(function_calls):
        if call.flags and (convention := convention_name(convention_of(call))) in _INSTEAD:
            what = "a kernel" if convention in KERNELS else f"a function with `{convention}`"
            yield Finding(call, f"{what} cannot be called; {_INSTEAD[convention]}")
