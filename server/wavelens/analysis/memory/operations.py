"""Which instructions access memory, and which of their operands make up the address."""

import re
from typing import NamedTuple

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.calls import called_intrinsic
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Instruction
from wavelens.ir.recurring import per_line
from wavelens.syntax import types
from wavelens.syntax.types import PointerType, StructType, Type

OPCODES = frozenset({"load", "store", "atomicrmw", "cmpxchg", "call"})

SPACE_NAMES: dict[int | str | None, str] = {
    AddressSpace.FLAT: "flat",
    AddressSpace.GLOBAL: "global",
    AddressSpace.LDS: "lds",
    AddressSpace.CONSTANT: "constant",
    AddressSpace.PRIVATE: "private",
    AddressSpace.CONSTANT_32BIT: "constant",
    AddressSpace.BUFFER_FAT_POINTER: "buffer",
    AddressSpace.BUFFER_STRIDED_POINTER: "buffer",
}

_BUFFER = re.compile(
    r"(raw|struct|s)\.(?:ptr\.)?(?:atomic\.)?t?buffer\.(load|store|atomic)|ptr\.(s)\.buffer\.(load)"
)
_TO_LDS = re.compile(r"(global\.)?load\.(async\.)?(to\.)?lds")
_ASYNC_COPY = re.compile(r"(?:global|cluster)\.(load|store)\.async\.(?:to|from)\.lds\.b(\d+)")
_THROUGH_POINTER = re.compile(
    r"(?P<load>ds\.(read|load)\.tr|(global|flat|cluster|av)\.load\.(tr|monitor|b\d)|cooperative\.atomic\.load|llvm\.masked\.load)"
    r"|(?P<store>av\.store|cooperative\.atomic\.store|llvm\.masked\.store)"
    r"|(?P<atomic>(global|flat)\.atomic\.|ds\.f(add|min|max)|atomic\.(inc|dec|cond))"
)


class Operation(NamedTuple):
    """One side of an access. A copy between LDS and global memory has two. Numbers are operand positions."""

    kind: str
    """`load`, `store` or `atomic`."""
    space: str
    type: Type
    """Of what each lane moves."""
    base: int
    """A pointer, or a buffer's descriptor."""
    offsets: tuple[int, ...] = ()
    """Added to the base, in bytes."""
    record: int | None = None
    """A buffer's index, which counts in the descriptor's stride."""
    lane_step: int = 0
    """The bytes that the hardware adds for each lane, when it writes a whole wave's data to LDS."""
    alignment: int | None = None
    form: str = "plain"
    """Only `plain` ones are merged. Others are `ordered`, `transposed`, `copy`, `format` or `fixed`."""


def may_access_memory(intrinsic: str) -> bool:
    """By the name alone, whether `operations_of` can find anything in a call."""
    return any(each.match(intrinsic) for each in (_BUFFER, _TO_LDS, _ASYNC_COPY, _THROUGH_POINTER))


@per_line
def operations_of(instruction: Instruction) -> tuple[Operation, ...]:
    operands = instruction.operand_types
    if instruction.opcode == "call":
        return _of_intrinsic(instruction, called_intrinsic(instruction) or "", operands)
    kind = instruction.opcode if instruction.opcode in ("load", "store") else "atomic"
    base = int(kind == "store")
    space = _space_at(operands, base)
    if space is None:
        return ()
    type = instruction.type if kind == "load" else operands[0 if kind == "store" else -1]
    form = "ordered" if instruction.ordering or "volatile" in instruction.flags else "plain"
    return (Operation(kind, space, type, base, alignment=instruction.alignment, form=form),)


def _space_at(operands: list[Type], position: int) -> str | None:
    is_pointer = position < len(operands) and isinstance(operands[position], PointerType)
    return SPACE_NAMES.get(address_space_of(operands[position])) if is_pointer else None


def _of_intrinsic(call: Instruction, name: str, operands: list[Type]) -> tuple[Operation, ...]:
    if found := _BUFFER.match(name):
        return _of_buffer(call, name, *filter(None, found.groups()))
    source = _space_at(operands, 0)
    if _TO_LDS.fullmatch(name) and source and len(operands) >= 4 and (size := _constant(call, 2)):
        return Operation("load", source, _bytes(size), 0, (3,), form="copy"), _into_lds(size, 3)
    if (found := _ASYNC_COPY.fullmatch(name)) and len(operands) >= 3:
        outside = Operation(found[1], "global", _bytes(int(found[2]) // 8), 0, (2,), form="copy")
        return outside, outside._replace(kind="store" if found[1] == "load" else "load", space="lds", base=1)
    found = _THROUGH_POINTER.match(name)
    base = next((place for place, each in enumerate(operands) if isinstance(each, PointerType)), 0)
    if found is None or found.lastgroup is None or not (space := _space_at(operands, base)):
        return ()
    if found.lastgroup == "store" and len(operands) < 2:
        return ()
    type = operands[int(base == 0)] if found.lastgroup == "store" else call.type
    return (Operation(found.lastgroup, space, type, base, form="transposed" if ".tr" in name else "fixed"),)


def _of_buffer(call: Instruction, name: str, flavour: str, kind: str) -> tuple[Operation, ...]:
    operands = call.operand_types
    is_to_lds = name.endswith(".lds")
    base = 0 if kind == "load" else 2 if name.endswith("cmpswap") else 1
    first = 3 if is_to_lds else base + 1
    record = first if flavour == "struct" else None
    first += record is not None
    offsets = tuple(range(first, first + (1 if flavour == "s" else 3 if is_to_lds else 2)))
    if offsets[-1] >= len(operands):
        return ()
    if is_to_lds:
        size = _constant(call, 2)
        if not size:
            return ()
        return Operation("load", "buffer", _bytes(size), 0, offsets, record, form="copy"), _into_lds(
            size, offsets[-1]
        )
    type = call.type if kind == "load" else operands[0]
    if isinstance(type, StructType) and type.fields:
        # The second field only says whether the access failed.
        type = type.fields[0]
    is_format = "format" in name or "tbuffer" in name
    form = "format" if is_format else "ordered" if "atomic" in name else "plain"
    return (Operation(kind, "buffer", type, base, offsets, record, form=form),)


def _into_lds(size: int, offset: int) -> Operation:
    """Each lane gets a slot of 4 bytes, or of 16 for the wide forms."""
    return Operation(
        "store", "lds", _bytes(size), 1, (offset,), lane_step=4 if size <= 4 else 16, form="copy"
    )


def _bytes(count: int) -> Type:
    return types.integer(8 * count)


def _constant(call: Instruction, position: int) -> int | None:
    value = call.operands[position].value
    return value.value if isinstance(value, IntConstant) and value.value <= 16 else None
