from collections.abc import Iterator

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.conventions import CHAINS, KERNELS, SHADERS, convention_name
from wavelens.ir import traits
from wavelens.ir.locating import prototypes_in
from wavelens.ir.symbols import Prototype
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.syntax import types
from wavelens.syntax.types import FunctionType

# LLVM's verifier passes over the two stages that only older GPUs have.
_CHECKED = (KERNELS | SHADERS | CHAINS) - {"amdgpu_ls", "amdgpu_es"}
_INSTEAD = {
    "sret": "pass a pointer to global memory for the result",
    "byval": "use `ptr addrspace(4) byref(...)`, or pass the value itself",
}


@segment_check(Severity.ERROR, needs=[traits.CONVENTION])
def invalid_entry_signature(facts: SegmentFacts) -> Iterator[Finding]:
    """A kernel or shader has a signature that only a called function can have.

    Nothing calls a kernel, so it has nobody to return a value to, and no caller's stack from which to take
    `byval`, `sret` or variadic arguments. LLVM's verifier rejects each of these, and a whole-wave function
    whose first parameter is not its `i1` mask.

    GPUs: all.

    Not when: a shader returns values. It hands them to the code that follows it.

    Example:
        define amdgpu_kernel i32 @answer() {
          ret i32 42
        }
    """
    for prototype, place in prototypes_in(facts.outline, facts.scope):
        convention, type = convention_name(prototype.calling_convention), prototype.type
        if convention == "amdgpu_gfx_whole_wave" and type and not _starts_with_mask(prototype, type):
            yield Finding(
                place.name, f"a function with `{convention}` takes a plain `i1` first, for its lanes"
            )
        if convention not in _CHECKED or type is None:
            continue
        subject = f"a function with `{convention}`"
        if type.result is not types.VOID and convention not in SHADERS:
            yield Finding(
                place.name, f"{subject} must return `void`; store the `{type.result}` through a pointer"
            )
        if type.variadic:
            yield Finding(place.name, f"{subject} cannot be variadic")
        for index, parameter in enumerate(type.parameters):
            space = address_space_of(parameter)
            words = prototype.parameter_attributes(index).words if space is not None else {}
            if convention == "spir_kernel":
                words = {word: words[word] for word in words if word == "sret"}
            for word in filter(words.__contains__, _INSTEAD):
                yield Finding(place.parameter(index), f"{subject} cannot take `{word}`; {_INSTEAD[word]}")
            if "byref" in words and space == AddressSpace.PRIVATE and _has_amdgpu_layout(facts):
                yield Finding(
                    place.parameter(index), f"{subject} cannot take `byref` on the stack; use `addrspace(4)`"
                )


def _starts_with_mask(prototype: Prototype, type: FunctionType) -> bool:
    return type.parameters[:1] == (types.I1,) and "inreg" not in prototype.parameter_attributes(0)


def _has_amdgpu_layout(facts: SegmentFacts) -> bool:
    """The verifier learns from the data layout, or else from the triple, which address space is the stack."""
    return facts.target.triple is not None and not facts.scope.defines("datalayout")
