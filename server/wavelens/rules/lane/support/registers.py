"""Which types the lane instructions can move."""

from wavelens.amdgpu.catalogue import check_call
from wavelens.amdgpu.target import Target
from wavelens.analysis.facts import Facts
from wavelens.rules.shared.sizes import size_in_bits
from wavelens.syntax import types
from wavelens.syntax.types import Type, VectorType

REGISTER_BITS = 32

_TUPLE_LENGTHS = {16: (2, 4, 8, 16, 32), 32: (*range(2, 13), 16, 32), 64: (2, 3, 4, 8, 16)}


def register_count(type: Type) -> int:
    return -(-size_in_bits(type) // REGISTER_BITS)


def is_register_type(type: Type, target: Target) -> bool:
    """Whether a register or a register tuple holds it as it is."""
    bits = size_in_bits(type.scalar)
    if bits == 16 and not target.has("16-bit-insts"):
        return False
    if isinstance(type, VectorType):
        return not type.scalable and type.count in _TUPLE_LENGTHS.get(bits, ())
    return type is types.I1 or bits in _TUPLE_LENGTHS


def can_read(intrinsic: str, type: Type, facts: Facts) -> bool:
    """Whether `readlane`, `readfirstlane` or `permlane64` takes this type. Old versions take `i32` alone."""
    arguments = [type, types.I32] if intrinsic == "readlane" else [type]
    return is_register_type(type, facts.target) and not check_call(
        intrinsic, type, arguments, facts.llvm_version
    )
