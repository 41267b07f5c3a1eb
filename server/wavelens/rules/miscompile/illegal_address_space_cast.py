from collections.abc import Iterator

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.analysis.facts import Facts
from wavelens.ir.constants import ConstantExpression, NullPointer, Undefined
from wavelens.ir.instructions import Instruction
from wavelens.ir.locating import instructions_holding
from wavelens.ir.values import Value
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.shared.selection import is_compiled

_OWN_WINDOWS: dict[int, str] = {
    AddressSpace.LDS: "LDS",
    AddressSpace.PRIVATE: "private memory",
    AddressSpace.REGION: "the GDS",
}
_NAMES: dict[int, str] = {
    **_OWN_WINDOWS,
    AddressSpace.FLAT: "flat",
    AddressSpace.GLOBAL: "global memory",
    AddressSpace.CONSTANT: "constant memory",
    AddressSpace.CONSTANT_32BIT: "32-bit constant memory",
}
_MOST_DEPTH = 8


@function_check(Severity.WARNING, needs=["addrspacecast"])
def illegal_address_space_cast(facts: Facts) -> Iterator[Finding]:
    """An `addrspacecast` goes between two memories that share no addresses.

    LDS, private and global memory are separate, and only a flat pointer can point into any of them. Since
    LLVM 21, llc makes such a cast `poison` without a word, and an access through it goes to whatever address
    a register happens to hold. A buffer pointer is a descriptor, and comes from `make.buffer.rsrc` alone.

    GPUs: all.

    Not when: the pointer is null or undefined, or the cast goes by way of a flat pointer, which is legal.

    Example:
        define amdgpu_kernel void @clear(ptr addrspace(3) %tile) {
          %global = addrspacecast ptr addrspace(3) %tile to ptr addrspace(1)
          store i32 0, ptr addrspace(1) %global
          ret void
        }
    """
    for instruction in instructions_holding("addrspacecast", facts.function):
        message = next(filter(None, (_fault(*cast) for cast in _casts_in(instruction))), None)
        if message and is_compiled(instruction, facts):
            yield Finding(instruction, message)


def _casts_in(instruction: Instruction) -> Iterator[tuple[Value, Value]]:
    """The source and the result of the instruction, if it is a cast, and of each cast among its constants."""
    values = [each.value for each in instruction.operands]
    if instruction.opcode == "addrspacecast":
        yield values[0], instruction
    for _ in range(_MOST_DEPTH):
        expressions = [each for each in values if isinstance(each, ConstantExpression)]
        yield from ((each.operands[0], each) for each in expressions if each.opcode == "addrspacecast")
        values = [operand for each in expressions for operand in each.operands]


def _fault(source: Value, result: Value) -> str | None:
    old, new = address_space_of(source.type), address_space_of(result.type)
    if (
        not (isinstance(old, int) and isinstance(new, int))
        or old == new
        or isinstance(source, NullPointer | Undefined)
    ):
        return None
    if new in (AddressSpace.BUFFER_FAT_POINTER, AddressSpace.BUFFER_RESOURCE) and old in _NAMES:
        return "a plain pointer cannot be cast to a buffer pointer; build one with `make.buffer.rsrc`"
    if old not in _NAMES or new not in _NAMES or (old not in _OWN_WINDOWS and new not in _OWN_WINDOWS):
        return None
    if AddressSpace.FLAT in (old, new) and AddressSpace.REGION not in (old, new):
        return None
    return f"a pointer to {_NAMES[old]} cannot be cast to {_NAMES[new]}; llc makes the result poison"
