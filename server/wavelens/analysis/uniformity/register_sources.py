"""Values whose register decides their uniformity: outputs of inline assembly, and `llvm.read_register`."""

import re

from wavelens.analysis.uniformity.seeds import Seeds, SourceKind
from wavelens.ir.data_layout import DataLayout
from wavelens.ir.instructions import Call
from wavelens.ir.values import InlineAsm
from wavelens.syntax import types

_VECTOR_OUTPUT = re.compile(r"[va]|\^VA|\{[va]([0-9]+|\[[0-9:]+\])\}")
_SPECIAL_OUTPUT = re.compile(r"\{((vcc|exec|flat_scratch)(_lo|_hi)?|m0|scc)\}")
_NUMBERED_OUTPUT = re.compile(r"\{s(?:([0-9]{1,3})|\[([0-9]{1,3}):([0-9]{1,3})\])\}")
_REGISTER_NAME = re.compile(r'!"([^"]*)"')
_SCALAR_REGISTERS = 106
_TUPLE_BITS = frozenset(32 * count for count in (*range(1, 13), 16, 32))
_LAYOUT = DataLayout()


def seed_assembly(seeds: Seeds, call: Call, assembly: InlineAsm) -> None:
    constraints = assembly.constraints.split(",")
    outputs = [each.lstrip("=&$") for each in constraints if each.startswith("=") and "*" not in each]
    result = call.function.scope.resolve(call.type)
    fields = result.fields if isinstance(result, types.StructType) else (result,)
    if len(outputs) != len(fields):
        seeds.assume(call, "comes from inline assembly whose outputs do not match its constraints")
        return
    scalar = {index for index, output in enumerate(outputs) if _is_scalar(output, fields[index])}
    reason = "is an output of inline assembly in a scalar register"
    if len(scalar) == len(outputs):
        # A `callbr` is a branch too, and follows its operands as one.
        if not call.is_terminator:
            seeds.always_uniform[call] = reason
        return
    seeds.scalar_fields.update(seeds.pin_fields(call, scalar, reason))
    if any(map(_VECTOR_OUTPUT.fullmatch, outputs)):
        seeds.add(call, SourceKind.REAL, "is an output of inline assembly in a vector register")
    elif types.I1 in fields:
        seeds.add(call, SourceKind.REAL, "is an i1 output of inline assembly, which has a bit for each lane")
    else:
        seeds.assume(call, "comes from inline assembly whose constraint names no register for its type")


def _is_scalar(output: str, type: types.Type) -> bool:
    """Whether the constraint names scalar registers that can hold the type."""
    bits = _bits_of(type)
    if type.scalar is types.I1:
        return False
    if output in ("s", "r"):
        return bits in (_TUPLE_BITS if isinstance(type, types.VectorType) else (16, 32, 64, 128))
    numbered = _NUMBERED_OUTPUT.fullmatch(output)
    if numbered is None:
        return bool(_SPECIAL_OUTPUT.fullmatch(output))
    if numbered[1]:
        return int(numbered[1]) < _SCALAR_REGISTERS and (bits == 32 or not isinstance(type, types.VectorType))
    first, last = int(numbered[2]), int(numbered[3])
    is_aligned = first % (2 if bits == 64 else 4) == 0
    return first < last < _SCALAR_REGISTERS and bits == 32 * (last - first + 1) and is_aligned


def _bits_of(type: types.Type) -> int:
    count = type.count if isinstance(type, types.VectorType) else 1
    scalar = type.scalar
    if isinstance(scalar, types.PointerType):
        return count * (_LAYOUT.size_in_bits(scalar) or 64)
    return count * scalar.bits if isinstance(scalar, types.IntType | types.FloatType) else 0


def seed_register(seeds: Seeds, call: Call) -> None:
    name = _register_name(call)
    if name is None:
        seeds.assume(call, "reads a register whose name cannot be found")
    elif call.type is types.I1:
        seeds.add(call, SourceKind.REAL, f"reads each lane's own bit of {name}")
    elif name.startswith(("v", "a")) and not name.startswith("vcc"):
        seeds.add(call, SourceKind.REAL, f"reads the vector register {name}")


def _register_name(call: Call) -> str | None:
    text = call.arguments[0].text if call.arguments else ""
    found = _REGISTER_NAME.search(call.function.scope.metadata_text(text) or "")
    return found[1] if found and found[1] else None
