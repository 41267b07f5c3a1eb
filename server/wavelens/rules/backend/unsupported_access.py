from collections.abc import Iterator

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.catalogue.features import has_feature
from wavelens.analysis.facts import Facts
from wavelens.ir.constants import Constant, Undefined, is_all_zero_bits
from wavelens.ir.instructions import Instruction
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.shared.accesses import (
    ACCESSES,
    accesses_by_space,
    atomics_of,
    pointer_index,
    space_accessed,
    type_accessed,
)
from wavelens.rules.shared.indexes import instructions_with, scalar_types
from wavelens.rules.shared.selection import is_compiled

_CONSTANT = (AddressSpace.CONSTANT, AddressSpace.CONSTANT_32BIT)
_USUAL = (
    AddressSpace.FLAT,
    AddressSpace.GLOBAL,
    AddressSpace.LDS,
    AddressSpace.PRIVATE,
    AddressSpace.BUFFER_FAT_POINTER,
)
_WIDEST_ATOMIC = 8
Fault = tuple[Instruction, str, str]


@function_check(Severity.WARNING, needs=[*ACCESSES, "getelementptr"])
def unsupported_access(facts: Facts) -> Iterator[Finding]:
    """AMDGPU has no instruction for this memory access.

    An atomic must be at most 64 bits wide and aligned to its size, since there is no `__atomic` library to
    fall back on, and cannot be on constant memory. A buffer resource, `addrspace(8)`, is a descriptor and no
    address. The global data share, `addrspace(2)`, takes only atomics, and only up to gfx10.

    GPUs: all.

    Not when: the file names no AMDGPU target, or llc drops the access first.

    Example:
        define amdgpu_kernel void @publish(ptr addrspace(1) %p, i64 %x) {
          store atomic i64 %x, ptr addrspace(1) %p release, align 4
          ret void
        }
    """
    told: set[Instruction] = set()
    for instruction, fault, remedy in (
        *_in_wrong_space(facts),
        *_bad_atomics(facts),
        *_descriptor_steps(facts),
    ):
        if instruction not in told and is_compiled(instruction, facts):
            told.add(instruction)
            yield Finding(instruction, f"{fault}, so llc cannot compile this; {remedy}")


def _in_wrong_space(facts: Facts) -> Iterator[Fault]:
    for space, accesses in facts.get(accesses_by_space).items():
        if isinstance(space, int) and space not in _USUAL:
            for access in accesses:
                fault = _space_fault(access, space, facts)
                if fault and not any(isinstance(each.value, Undefined) for each in access.operands):
                    yield access, *fault


def _space_fault(access: Instruction, space: int, facts: Facts) -> tuple[str, str] | None:
    if space in _CONSTANT:
        if access.ordering and access.ordering != "unordered":
            return f"`addrspace({space})` is constant memory, which has no atomics", "use `addrspace(1)`"
        is_store = access.opcode == "store" and space == AddressSpace.CONSTANT_32BIT
        return ("`addrspace(6)` cannot be written", "use `addrspace(1)`") if is_store else None
    if space == AddressSpace.REGION:
        gpu = facts.target.processor
        if access.opcode in ("load", "store"):
            return (
                "the global data share, `addrspace(2)`, takes only atomic updates",
                "constant memory is `addrspace(4)`",
            )
        is_absent = gpu and (gpu.major >= 11 or has_feature(gpu, "gds") is False)
        return (
            (f"LLVM has no atomics on the global data share for {gpu}", "use global memory")
            if is_absent
            else None
        )
    if space == AddressSpace.BUFFER_RESOURCE:
        return "a buffer resource is not an address", "cast it to `addrspace(7)`, or use a buffer intrinsic"
    if isinstance(access.operands[pointer_index(access)].value, Constant):
        return None
    return f"AMDGPU has no accesses to `addrspace({space})`", "global memory is `addrspace(1)`"


def _bad_atomics(facts: Facts) -> Iterator[Fault]:
    atomics = facts.get(atomics_of)
    layout = facts.function.scope.data_layout if atomics else None
    for atomic in atomics:
        size = layout and layout.store_size(type_accessed(atomic))
        if not size or space_accessed(atomic) == AddressSpace.BUFFER_FAT_POINTER:
            continue
        if size > _WIDEST_ATOMIC:
            yield atomic, f"this atomic is {size * 8} bits wide", "AMDGPU's have at most 64"
        elif (atomic.alignment or size) < size:
            yield (
                atomic,
                f"this atomic of {size} bytes has `align {atomic.alignment}`",
                f"it needs `align {size}`",
            )


def _descriptor_steps(facts: Facts) -> Iterator[Fault]:
    if AddressSpace.BUFFER_RESOURCE not in map(address_space_of, facts.get(scalar_types)):
        return
    for step in instructions_with(facts, "getelementptr"):
        if address_space_of(step.type) == AddressSpace.BUFFER_RESOURCE and not all(
            is_all_zero_bits(each.value) for each in step.operands[1:]
        ):
            yield step, "a buffer resource is not an address", "cast it to `addrspace(7)` first"
