from collections.abc import Iterator

from wavelens.amdgpu.conventions import CALLABLE, GRAPHICS, KERNELS, convention_name, system_of
from wavelens.analysis.facts import Facts
from wavelens.ir import traits
from wavelens.ir.locating import convention_of, header_place
from wavelens.rewrite.plan import Fix
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.shared.indexes import function_calls
from wavelens.rules.shared.selection import is_compiled, is_emitted
from wavelens.syntax import types

_KNOWN = CALLABLE | KERNELS | GRAPHICS


@function_check(Severity.WARNING, needs=[traits.CONVENTION, traits.CALL_CONVENTION])
def unsupported_convention(facts: Facts) -> Iterator[Finding]:
    """The target has no such calling convention.

    The `amdhsa` triple is for compute kernels and the functions that they call. Graphics shaders, `amdgpu_cs`
    among them, need `amdpal` or `mesa3d`. No AMDGPU triple takes another target's conventions, such as
    `ptx_kernel` or `spir_func`. The fix makes an NVPTX kernel an AMDGPU one.

    GPUs: all.

    Not when: the file names no triple, for shaders; or neither a triple nor a GPU, for the others.

    Before:
        target triple = "amdgcn-amd-amdhsa"
        define ptx_kernel void @entry() {
          ret void
        }

    After:
        target triple = "amdgcn-amd-amdhsa"
        define amdgpu_kernel void @entry() {
          ret void
        }
    """
    function = facts.function
    convention = convention_name(function.calling_convention)
    is_misplaced = convention in GRAPHICS and system_of(facts.target.triple) == "amdhsa"
    if (is_misplaced or convention not in _KNOWN) and facts.get(is_emitted):
        place = header_place(function)
        span = place.word(convention) or place.name
        if is_misplaced:
            message = f"`{convention}` is for graphics, so llc cannot compile it for the `amdhsa` triple"
            yield Finding(span, f"{message}; use `amdgcn-amd-amdpal`, or make it an `amdgpu_kernel`")
        else:
            yield Finding(
                span, _foreign(convention), _make_kernel(facts) if convention == "ptx_kernel" else None
            )
    for call in facts.get(function_calls):
        if call.flags and (convention := convention_name(convention_of(call))) not in _KNOWN:
            callee = call.prototype
            is_told_at_callee = (
                callee and not callee.is_declaration and callee.calling_convention == convention
            )
            if not (call.signature.is_inline_asm or is_told_at_callee) and is_compiled(call, facts):
                yield Finding(call, _foreign(convention))


def _foreign(convention: str) -> str:
    instead = "use `amdgpu_kernel`" if convention.endswith("kernel") else "a device function needs none"
    return f"AMDGPU has no `{convention}` convention, so llc cannot compile this; {instead}"


def _make_kernel(facts: Facts) -> Fix | None:
    span, type = header_place(facts.function).word("ptx_kernel"), facts.function.prototype.type
    if span is None or type is None or type.result is not types.VOID:
        return None
    rewrite = Rewriter(facts)
    rewrite.edit_text(span, "amdgpu_kernel")
    return rewrite.fix("Use amdgpu_kernel", unsafe="the host must launch it as an AMDGPU kernel")
