from collections.abc import Iterator

from wavelens.amdgpu.conventions import ENTRY_POINTS, convention_name
from wavelens.analysis.facts import Facts
from wavelens.ir import traits
from wavelens.ir.locating import header_place
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.shared.selection import feature_that_removes


@function_check(Severity.WARNING, needs=[traits.CONVENTION])
def function_removed(facts: Facts) -> Iterator[Finding]:
    """A function asks for a feature that the GPU lacks, so llc deletes it.

    That is how one device library serves every GPU. But a kernel that was built for one GPU and is then
    compiled for another vanishes from the code object, and a call to a deleted function jumps to address 0.
    llc says so only in an optimisation remark.

    GPUs: all. The rule needs the GPU to be known.

    Not when: the function is no kernel or shader. Libraries hold such functions on purpose, behind tests
    of the GPU.

    Example:
        ; wavelens: mcpu=gfx942
        define amdgpu_kernel void @tile() "target-features"="+wavefrontsize32" {
          ret void
        }
    """
    function = facts.function
    if convention_name(function.calling_convention) in ENTRY_POINTS and (
        feature := feature_that_removes(facts)
    ):
        message = f"`@{function.name}` asks for `+{feature}`, which {facts.target.processor} lacks"
        yield Finding(header_place(function).name, f"{message}, so llc leaves it out of the code object")
