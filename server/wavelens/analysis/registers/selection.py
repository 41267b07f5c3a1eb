"""Which unit llc picks for an instruction whose operands are uniform.

The tables record what llc 22 does with its default instruction selector. Where it decides by patterns that
span several instructions, the answer is `UNKNOWN`.
"""

from math import ceil

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.calls import called_intrinsic, is_call_to
from wavelens.amdgpu.intrinsics import Divergence, divergence_of
from wavelens.analysis.facts import Facts
from wavelens.analysis.registers.floats import float_selection
from wavelens.analysis.registers.loads import load_selection
from wavelens.analysis.registers.units import PINNED, UNKNOWN, Selection, scalar, vector
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.analysis.values.known_bits import KnownBitsAnalysis
from wavelens.analysis.values.vector_elements import constant_position
from wavelens.ir.constants import Constant, IntConstant, is_all_zero_bits
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.opcodes import DIVISIONS, INTEGER_OPERATORS
from wavelens.ir.values import Value
from wavelens.syntax.types import I1, I8, I64, FloatType, IntType, Type, VectorType

_FREE = frozenset(
    {"bitcast", "trunc", "inttoptr", "ptrtoint", "ptrtoaddr", "freeze", "phi", "extractvalue", "insertvalue"}
)
_ELEMENT_MOVES = ("insertelement", "extractelement", "shufflevector")
_BITWISE = ("and", "or", "xor")
_ABSORBING_BITS = frozenset({"add", "sub", "icmp", "lshr", "udiv", "freeze", "uitofp", "sitofp", *_BITWISE})
_MINIMA_AND_MAXIMA = ("llvm.umin", "llvm.umax", "llvm.smin", "llvm.smax")
_INTEGER_INTRINSIC_COSTS = {
    **dict.fromkeys((*_MINIMA_AND_MAXIMA, "llvm.abs", "llvm.ctpop", "llvm.bitreverse"), 1),
    **dict.fromkeys(("llvm.ctlz", "llvm.cttz"), 2),
}
_VECTOR_ONLY = frozenset(
    {"llvm.bswap", "llvm.uadd.sat", "llvm.usub.sat", "llvm.sadd.sat", "llvm.ssub.sat"}
    | {"perm", "mul.u24", "mul.i24", "mulhi.u24", "mulhi.i24", "alignbyte", "lerp", "ubfe", "sbfe"}
)
_SCALAR_RESULTS = ("s.", "wave.reduce.", "wavefrontsize", "groupstaticsize", "dispatch.", "lds.kernel.id")
_SCALAR_POINTERS = ("implicitarg.ptr", "kernarg.segment.ptr", "queue.ptr", "implicit.buffer.ptr")
_FLOAT_DIVISION_BITS = 24
_LONG = 12
"""Stands for any sequence of instructions that is long enough to be worth keeping in the scalar unit."""
_EXTRA_DIVISION_STEPS = {"udiv": 0, "sdiv": 2, "urem": 2, "srem": 4}


def selection_of(instruction: Instruction, facts: Facts) -> Selection:
    opcode = instruction.opcode
    if instruction.is_broken:
        return UNKNOWN
    if opcode in ("trunc", "bitcast") and is_wide_mask(instruction.local_operand(0)):
        return UNKNOWN
    if opcode in _FREE:
        return scalar(0)
    if opcode in _ELEMENT_MOVES:
        return _element_move(instruction)
    if opcode == "load":
        return load_selection(instruction, facts)
    if isinstance(instruction, Call):
        return _call(instruction, facts)
    if any(isinstance(each.scalar, FloatType) for each in (instruction.type, *instruction.operand_types)):
        return float_selection(instruction, opcode, facts)
    if opcode in ("zext", "sext"):
        return _extension(instruction)
    if opcode == "icmp":
        # The scalar unit cannot order 64-bit numbers. The vector unit does, but into a scalar mask.
        is_wide = _bits(instruction.operand_types[0]) > 32
        return PINNED if is_wide and instruction.predicate not in ("eq", "ne") else scalar(1)
    if opcode == "select":
        return _select(instruction)
    if opcode == "getelementptr":
        return _address(instruction)
    if opcode == "addrspacecast":
        spaces = {address_space_of(each) for each in (instruction.type, *instruction.operand_types)}
        return scalar(3 if spaces & {AddressSpace.LDS, AddressSpace.PRIVATE} else 0)
    if opcode in INTEGER_OPERATORS or opcode in DIVISIONS:
        return _arithmetic(instruction, facts)
    return UNKNOWN


def is_wide_mask(value: Value | None) -> bool:
    """Whether it is a 64-bit ballot, half of which llc 22 sometimes hands on in a vector register."""
    return is_call_to(value, "ballot", "icmp", "fcmp") and value.type is I64


def register_count(type: Type) -> int:
    """Of a number, a plain pointer or a vector of them; 1 for anything else."""
    count = type.count if isinstance(type, VectorType) else 1
    return max(1, ceil(count * _bits(type) / 32))


def _bits(type: Type) -> int:
    """Of one element."""
    if isinstance(type.scalar, IntType | FloatType):
        return type.scalar.bits
    is_long = address_space_of(type) in (AddressSpace.FLAT, AddressSpace.GLOBAL, AddressSpace.CONSTANT)
    return 64 if is_long else 32


def _element_move(move: Instruction) -> Selection:
    if move.opcode != "shufflevector" and constant_position(move) is None:
        return UNKNOWN
    return scalar(1 if _bits(move.type) < 32 else 0)


def _extension(extension: Instruction) -> Selection:
    source = extension.operands[0].value
    if source.type.scalar is not I1:
        # A short load extends its result by itself.
        is_loaded = isinstance(source, Instruction) and source.opcode == "load"
        is_free = is_loaded if _bits(source.type) < 32 else extension.opcode == "zext"
        return scalar(0 if is_free else 1)
    # An addition takes the bit as its carry, and other users may fold the extension into a select.
    is_comparison = isinstance(source, Instruction) and source.opcode in ("icmp", "fcmp")
    may_fold = any(user.opcode in _ABSORBING_BITS for user in extension.users)
    if is_comparison and not may_fold:
        return vector("turns a comparison into a number, which llc does in the vector unit")
    return UNKNOWN


def _select(select: Instruction) -> Selection:
    choices = [each.value for each in select.operands[1:]]
    # A choice between neighbouring constants, or between 0 and a power of two, can become an extension.
    if all(isinstance(each, IntConstant) for each in choices):
        first, second = (each.value for each in choices if isinstance(each, IntConstant))
        if abs(first - second) in (1, (1 << _bits(select.type)) - 1):
            return UNKNOWN
    return scalar(register_count(select.type))


def _address(address: Instruction) -> Selection:
    indices = [each.value for each in address.operands[1:] if not is_all_zero_bits(each.value)]
    variables = [each for each in indices if not isinstance(each, Constant)]
    # Each variable index is widened, scaled and added. The constant ones are added together.
    widenings = len([each for each in variables if _bits(each.type) < _bits(address.type)])
    scalings = 0 if address.source_element_type is I8 else len(variables)
    additions = len(variables) + 1 if len(indices) > len(variables) else len(variables)
    return scalar(widenings + scalings + additions)


def _arithmetic(operation: Instruction, facts: Facts) -> Selection:
    opcode, bits, registers = operation.opcode, _bits(operation.type), register_count(operation.type)
    if opcode in _BITWISE:
        return scalar(registers)
    has_gfx9 = facts.target.has("gfx9-insts")
    if isinstance(operation.type, VectorType) and bits < 32:
        is_packed = has_gfx9 and bits == 16 and opcode not in DIVISIONS
        return vector("is packed arithmetic, which only the vector unit has") if is_packed else UNKNOWN
    if opcode in DIVISIONS:
        return _division(operation, facts)
    if opcode == "mul" and bits > 32:
        if _is_power_of_two(operation.operands[1].value):
            return scalar(1)
        # The scalar unit gained the high half of a product in gfx9.
        return scalar(1 if facts.target.has("gfx12-insts") else 4) if has_gfx9 else UNKNOWN
    return scalar(1 if bits == 64 and registers == 2 else registers)


def _division(division: Instruction, facts: Facts) -> Selection:
    divisor, is_signed = division.operands[1].value, division.opcode[0] == "s"
    if _is_power_of_two(divisor):
        return scalar(4 if is_signed else 1)
    if not facts.target.has("gfx9-insts"):
        return UNKNOWN
    if isinstance(divisor, Constant):
        # It multiplies by the reciprocal and shifts. A sign and a remainder each take two more steps.
        return scalar((2 if _bits(division.type) <= 32 else _LONG) + _EXTRA_DIVISION_STEPS[division.opcode])
    known = [facts.get(KnownBitsAnalysis).of(each.value) for each in division.operands]
    width = max(each.max.bit_length() if each else 128 for each in known)
    if width <= _FLOAT_DIVISION_BITS and division.opcode == "udiv" and not facts.target.has("salu-float"):
        return vector("is a division of small numbers, which llc does with floats")
    if width > 32 and _bits(division.type) == 64 and not facts.target.has("gfx10-insts"):
        is_widened = all(
            isinstance(each.value, Instruction) and each.value.opcode == "sext" for each in division.operands
        )
        return UNKNOWN if is_widened else vector("is a 64-bit division, which llc does in the vector unit")
    # llc takes the reciprocal in the vector unit, and mostly reads it back for the long scalar part.
    return Selection(UNKNOWN.unit, UNKNOWN.reason, _LONG)


def _is_power_of_two(value: object) -> bool:
    return isinstance(value, IntConstant) and value.value.bit_count() == 1


def _call(call: Call, facts: Facts) -> Selection:
    name = called_intrinsic(call)
    if name is None:
        return UNKNOWN
    if name == "make.buffer.rsrc":
        processor = facts.target.processor
        has_stride = not all(is_all_zero_bits(each.value) for each in call.arguments[1:2])
        steps = 2 if has_stride else 1
        # On gfx1250 the size shares a word with the address.
        return scalar(steps + 1 if processor and processor.is_gfx1250_family else steps)
    if name in ("readlane", "ballot") and _is_folded_by_llc(call, facts):
        return scalar(0)
    if name.endswith("s.buffer.load") or name.startswith(_SCALAR_RESULTS) or name in _SCALAR_POINTERS:
        return PINNED
    if not name.startswith("llvm."):
        if divergence_of(name) is Divergence.ALWAYS_UNIFORM:
            return PINNED
        if name.startswith("image.") or "buffer.load" in name:
            return vector("is loaded by a vector memory instruction")
        if name.startswith(("workitem.id.", "ds.")) or divergence_of(name) is Divergence.SOURCE:
            return vector("has a place in each lane, though all lanes hold the same")
    if any(isinstance(each.scalar, FloatType) for each in (call.type, *call.operand_types)):
        return float_selection(call, name, facts)
    return _integer_intrinsic(call, name, facts)


def _is_folded_by_llc(call: Call, facts: Facts) -> bool:
    """llc itself removes a `readlane` of a uniform value, and a uniform `ballot` that is compared with 0."""
    if call.argument_count == 0 or not facts.get(Uniformity).is_uniform(call.arguments[0]):
        return False
    return called_intrinsic(call) == "readlane" or any(user.opcode == "icmp" for user in call.users)


def _integer_intrinsic(call: Call, name: str, facts: Facts) -> Selection:
    bits = _bits(call.type)
    if name.endswith("bfe") and all(isinstance(each.value, Constant) for each in call.arguments[1:]):
        return scalar(1)
    if name in _VECTOR_ONLY and (bits <= 32 or name == "llvm.bswap") and facts.target.has("gfx9-insts"):
        return vector(f"is a `{name}`, which only the vector unit has")
    if name not in _INTEGER_INTRINSIC_COSTS or isinstance(call.type, VectorType):
        return UNKNOWN
    if name in _MINIMA_AND_MAXIMA and _is_clamp(call):
        return UNKNOWN
    if bits > 32:
        processor = facts.target.processor
        return scalar(2) if processor and not processor.is_gfx1250_family else UNKNOWN
    return scalar(_INTEGER_INTRINSIC_COSTS[name])


def _is_clamp(call: Call) -> bool:
    """A minimum of a maximum, or the reverse, can become the vector unit's median of three."""
    return any(called_intrinsic(each) in _MINIMA_AND_MAXIMA for each in call.inputs)
