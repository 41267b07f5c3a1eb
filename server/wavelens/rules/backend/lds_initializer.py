from collections.abc import Iterator

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.ir.constants import Compound, Undefined, VectorConstant
from wavelens.ir.locating import variables_in
from wavelens.ir.values import Value
from wavelens.rules.backend.support.modules import is_amdgpu_module
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.syntax.nodes import Kind


@segment_check(Severity.WARNING, needs=[Kind.VARIABLE])
def lds_initializer(facts: SegmentFacts) -> Iterator[Finding]:
    """An LDS variable has an initial value.

    LDS holds whatever the last work-group left there, and nothing fills it at launch, not even with zeros.
    Declare the variable `poison`, and have the kernel store the values before a barrier.

    GPUs: all. The rule needs an AMDGPU triple or a known GPU.

    Not when: the initializer is `poison` or `undef`.

    Example:
        target triple = "amdgcn-amd-amdhsa"
        @histogram = internal addrspace(3) global [256 x i32] zeroinitializer
    """
    for variable, place in variables_in(facts.outline, facts.scope):
        if variable.address_space != AddressSpace.LDS or variable.linkage == "available_externally":
            continue
        initializer = variable.initializer
        if initializer and not _is_undefined(initializer) and is_amdgpu_module(facts):
            message = "an LDS variable cannot have an initializer other than `poison` or `undef`"
            yield Finding(
                place.initializer, f"{message}, so llc cannot compile this; store the value in the kernel"
            )


def _is_undefined(value: Value) -> bool:
    """LLVM reads an aggregate of undefined parts, or an empty one, as undefined."""
    if isinstance(value, VectorConstant):
        return all(map(_is_undefined, value.elements))
    if type(value) is Compound:
        return all(map(_is_undefined, value.operands))
    return isinstance(value, Undefined)
