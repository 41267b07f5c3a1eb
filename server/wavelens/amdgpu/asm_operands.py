"""Which registers and constants the constraints of inline assembly can stand for."""

import re
from collections.abc import Iterator

from wavelens.amdgpu.limits import VECTOR_REGISTERS, scalar_register_count
from wavelens.amdgpu.processors import Processor
from wavelens.ir.data_layout import DataLayout
from wavelens.syntax.types import IntType, Type, VectorType

_REGISTER = re.compile(r"\{([vsa])(?:(\d{1,9})|\[(\d{1,9}):(\d{1,9})\])\}")
_TUPLE_LENGTHS = (*range(2, 13), 16, 32)
_VECTOR_LENGTHS = {16: (2, 4, 8, 16, 32), 32: _TUPLE_LENGTHS, 64: (2, 3, 4, 8, 16)}
_KINDS = {"v": "vector", "s": "scalar", "a": "accumulation"}
_CONSTANT_RANGES = {
    "I": range(-16, 65),
    "J": range(-(1 << 15), 1 << 15),
    "B": range(-(1 << 31), 1 << 31),
    "C": range(-(1 << 31), 1 << 32),
}
_LAYOUT = DataLayout()
# For the instructions that read or write one bit for each lane, which of their operands hold those bits.
_LANE_MASK_PLACES = (
    (re.compile(r"v_(?:mad(?:_co)?_[ui]64_[ui]32|(?:add|sub|subrev)_co_u32|div_scale_f\d+)"), (1,)),
    (re.compile(r"v_(?:(?:addc|subb|subbrev)_co|(?:add|sub|subrev)_co_ci)_u32"), (1, 4)),
    (re.compile(r"v_cndmask_b32"), (3,)),
    (re.compile(r"v_cmp_\w+"), (0,)),
)
_ASSEMBLY_LINE = re.compile(r"^\s*(v_\w+?)(?:_e32|_e64)?[ \t]+([^;/\n]*)", re.MULTILINE)
_LEAST_OPERANDS_WITH_A_MASK = 3


def register_kind(code: str) -> str | None:
    """`v`, `s` or `a`, for a class of registers or a named one."""
    named = _REGISTER.fullmatch(code)
    return named[1] if named else {"r": "s"}.get(code, code if code in _KINDS else None)


def registers_named(code: str) -> range:
    """The numbers of the registers in a constraint such as `{v[4:7]}`. Empty for a class."""
    named = _REGISTER.fullmatch(code)
    return range(int(named[2] or named[3]), int(named[2] or named[4]) + 1) if named else range(0)


def register_count(type: Type) -> int:
    return -(-(_LAYOUT.size_in_bits(type) or 0) // 32)


def type_fault(type: Type) -> str | None:
    """Why no class of registers holds the type."""
    bits = _LAYOUT.size_in_bits(type.scalar)
    if isinstance(type, VectorType):
        is_held = type.count in _VECTOR_LENGTHS.get(bits or 0, ())
    else:
        is_held = not isinstance(type, IntType) or bits in (16, 32, 64, 128)
    if is_held:
        return None
    words = register_count(type)
    instead = (
        "`i32`" if words <= 1 else f"`<{words} x i32>`" if words in _TUPLE_LENGTHS else "several operands"
    )
    return f"no register holds `{type}`; use {instead}"


def named_register_fault(code: str, type: Type | None, gpu: Processor | None) -> str | None:
    """What is wrong with a register such as `{s[2:3]}` for a value of this type."""
    if not _REGISTER.fullmatch(code):
        return None
    kind, name, numbers = code[1], code[1:-1], registers_named(code)
    first, last, length = numbers.start, numbers.stop - 1, len(numbers)
    count = VECTOR_REGISTERS if kind != "s" else scalar_register_count(gpu) if gpu else 106
    if last >= count:
        return f"`{name}` does not exist; the last {_KINDS[kind]} register is `{kind}{count - 1}`"
    if ":" not in name:
        bits = _LAYOUT.size_in_bits(type) if isinstance(type, VectorType) else None
        return f"`{name}` holds 32 bits, and `{type}` has {bits}" if bits and bits > 32 else None
    if length not in _TUPLE_LENGTHS:
        return f"`{name}` is no register tuple; they have 2 to 12, 16 or 32 registers"
    step = (2 if length == 2 else 4) if kind == "s" else 2 if gpu and _aligns_vector_tuples(gpu) else 1
    if first % step:
        what = f"a {32 * length}-bit {_KINDS[kind]} register {'pair' if length == 2 else 'tuple'}"
        where = "" if kind == "s" else f" on {gpu}"
        start = "an even number" if step == 2 else "a multiple of 4"
        return f"{what} must start at {start}{where}, and `{name}` does not"
    bits = _LAYOUT.size_in_bits(type) if type else None
    return (
        f"`{name}` holds {32 * length} bits, and `{type}` has {bits}"
        if bits and bits != 32 * length
        else None
    )


def constant_fault(code: str, value: int) -> str | None:
    allowed = _CONSTANT_RANGES.get(code)
    return (
        None
        if allowed is None or value in allowed
        else f"`{code}` takes {allowed[0]} to {allowed[-1]}, not {value}"
    )


def lane_mask_operands(template: str) -> Iterator[tuple[str, str]]:
    """Each instruction that takes a lane mask, with that operand as written, such as `$1` or `vcc`."""
    if ".if" in template or ".macro" in template or "/*" in template:
        return
    for mnemonic, listed in _ASSEMBLY_LINE.findall(template):
        operands = [each.strip() for each in listed.split(",")]
        for pattern, places in _LANE_MASK_PLACES:
            if pattern.fullmatch(mnemonic) and len(operands) >= _LEAST_OPERANDS_WITH_A_MASK:
                yield from ((mnemonic, operands[place]) for place in places if place < len(operands))


def _aligns_vector_tuples(gpu: Processor) -> bool:
    return gpu.is_gfx90a_family or gpu.is_gfx1250_family
