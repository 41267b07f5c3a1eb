from collections.abc import Iterator

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.amdgpu.conventions import KERNELS, system_of
from wavelens.analysis.facts import Facts
from wavelens.analysis.static_lds import globals_used
from wavelens.ir import traits
from wavelens.ir.symbols import GlobalVariable
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.shared.selection import is_compiled

_NO_VARIABLES = (
    AddressSpace.PRIVATE,
    AddressSpace.CONSTANT_32BIT,
    AddressSpace.BUFFER_RESOURCE,
    AddressSpace.BUFFER_STRIDED_POINTER,
)
_TAKING_AN_ADDRESS = ("store", "ret", "atomicrmw", "cmpxchg")


@function_check(Severity.WARNING, needs=[traits.GLOBAL])
def unusable_variable(facts: Facts) -> Iterator[Finding]:
    """The code uses a global variable whose address llc cannot form.

    AMDGPU has no thread-local storage, and no global variables on the stack or behind a buffer descriptor.
    llc lays out a kernel's LDS under the kernel's name, and either places all the variables itself or none.

    GPUs: all.

    Not when: the file names no AMDGPU target, or llc drops or folds the use first.

    Example:
        @seed = thread_local addrspace(1) global i32 0

        define amdgpu_kernel void @reset() {
          store i32 1, ptr addrspace(1) @seed
          ret void
        }
    """
    for name, users in facts.get(globals_used).items():
        variable = facts.function.scope.variable(name)
        if variable and (fault := _fault(variable, facts)):
            # llc may fold a load of a constant, or a comparison of addresses.
            needing = (
                each for each in users if not variable.is_constant or each.opcode in _TAKING_AN_ADDRESS
            )
            if user := next(
                (each for each in needing if each.opcode != "icmp" and is_compiled(each, facts)), None
            ):
                yield Finding(user, f"`@{name}` {fault}, so llc cannot compile this")


def _fault(variable: GlobalVariable, facts: Facts) -> str | None:
    space, function = variable.address_space, facts.function
    # Graphics drivers fill in the 32-bit address of a constant, and llc packs a kernel's LDS itself.
    if space == AddressSpace.CONSTANT_32BIT and system_of(facts.target.triple) in ("amdpal", "mesa3d"):
        return None
    is_packed = space == AddressSpace.LDS and function.calling_convention in KERNELS
    if space in _NO_VARIABLES:
        return f"is in `addrspace({space})`, where AMDGPU has no variables"
    if "thread_local" in variable.qualifiers and not is_packed:
        return "is `thread_local`, and AMDGPU has no such storage"
    if not _is_static_lds(variable) or function.calling_convention not in KERNELS:
        return None
    if not _is_placed(variable):
        return "is in LDS, and the kernel has no name" if function.name.isdigit() else None
    others = filter(None, map(function.scope.variable, facts.get(globals_used)))
    if any(_is_static_lds(each) and not _is_placed(each) for each in others):
        return "has a fixed LDS address, and another of the kernel's variables has none"
    if "amdgpu-lds-size" not in function.attributes.strings and function.attributes.is_complete:
        return 'has a fixed LDS address, but the kernel has no `"amdgpu-lds-size"`'
    return None


def _is_static_lds(variable: GlobalVariable) -> bool:
    """Named barriers are in that address space too, but take no room in it."""
    is_data = variable.address_space == AddressSpace.LDS and "named.barrier" not in variable.value_type.text
    return is_data and not variable.is_constant and variable.initializer is not None


def _is_placed(variable: GlobalVariable) -> bool:
    return variable.has_metadata("absolute_symbol")
