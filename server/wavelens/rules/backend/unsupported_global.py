import re
from collections.abc import Iterator

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.ir.constants import IntConstant
from wavelens.ir.locating import metadata_holding, variables_in
from wavelens.ir.symbols import GlobalVariable
from wavelens.rules.backend.support.modules import is_amdgpu_module
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.syntax.nodes import Kind

_CAST_OF_SEGMENT_ADDRESS = re.compile(r"addrspacecast\s*\(\s*ptr addrspace\(([235])\) (?:@|getelementptr)")
_VERSION_FLAG = "amdhsa_code_object_version"
_VERSIONS = (400, 500, 600)


@segment_check(Severity.WARNING, needs=[Kind.VARIABLE, Kind.METADATA])
def unsupported_global(facts: SegmentFacts) -> Iterator[Finding]:
    """A global variable or a module flag cannot be put in a code object.

    The flat address of an LDS variable is known only once a wave runs, so no initializer can hold it. No
    variable can live behind a buffer fat pointer. LLVM 22 writes code objects of versions 4 to 6, and the
    generic GPUs need 6.

    GPUs: all. The rule needs an AMDGPU triple or a known GPU.

    Not when: the variable is one of LLVM's own lists, such as `@llvm.used`, or `llvm-version` names another
    release, for the code object's version.

    Example:
        target triple = "amdgcn-amd-amdhsa"
        @tile = addrspace(3) global i32 poison
        @current = addrspace(1) global ptr addrspacecast (ptr addrspace(3) @tile to ptr)
    """
    if not is_amdgpu_module(facts):
        return
    for variable, place in variables_in(facts.outline, facts.scope):
        if fault := _variable_fault(variable):
            yield Finding(place.name, f"{fault}, so llc cannot compile this")
    if facts.llvm_version in (None, 22) and "amdhsa" in (facts.target.triple or ""):
        for reference, place in metadata_holding(_VERSION_FLAG, facts.outline):
            if fault := _version_fault(reference, facts):
                yield Finding(place.name, fault)


def _variable_fault(variable: GlobalVariable) -> str | None:
    space = variable.address_space
    if space == AddressSpace.BUFFER_FAT_POINTER:
        return "a global variable cannot be in `addrspace(7)`"
    if (
        variable.name.startswith("llvm.")
        or space == AddressSpace.LDS
        or "ptr" not in variable.value_type.text
    ):
        return None
    initializer = variable.initializer
    if cast := initializer and _CAST_OF_SEGMENT_ADDRESS.search(initializer.text):
        return f"an `addrspace({cast[1]})` variable has no flat address until a wave runs"
    return None


def _version_fault(reference: str, facts: SegmentFacts) -> str | None:
    flags = facts.scope.metadata_elements("!llvm.module.flags") or []
    version = next(reversed(facts.scope.metadata_elements(reference) or []), None)
    if not isinstance(version, IntConstant) or reference not in (each.text for each in flags):
        return None
    gpu = facts.target.processor
    if version.value // 100 * 100 not in _VERSIONS:
        return f"llc cannot write code object version {version.value}; LLVM 22 has 400, 500 and 600"
    if gpu and gpu.is_generic and version.value < _VERSIONS[-1]:
        return f"{gpu} needs code object version 600, so llc cannot compile this"
    return None
