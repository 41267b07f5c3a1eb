"""The operands that the hardware reads from scalar registers, and what llc does if they are not there."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.calls import called_intrinsic, intrinsic_of
from wavelens.amdgpu.catalogue import IfDivergent, lookup, scalar_operands
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import Convention, launch_of
from wavelens.analysis.uniformity.propagation import Caution
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.function import Function
from wavelens.ir.instructions import Call, Instruction, Local, Operand
from wavelens.ir.values import InlineAsm
from wavelens.syntax.types import I1, IntType, PointerType

FAT_POINTER_SPACES = (AddressSpace.BUFFER_FAT_POINTER, AddressSpace.BUFFER_STRIDED_POINTER)
MEMORY_OPCODES = ("load", "store", "atomicrmw", "cmpxchg")

_MAX_FIELDS = 256
_NAMED_SCALAR = re.compile(r"\{s(\d+|\[\d+(:\d+)?\])\}")
_GRAPHICS = (Convention.SHADER, Convention.CALLABLE_SHADER)


class Otherwise(Enum):
    """What llc 22 does with a value that is in a vector register."""

    LOOPS = auto()
    READS_ONE_LANE = auto()
    """That is harmless if the lanes agree."""
    FAILS = auto()
    FAILS_IF_DIVERGENT = auto()
    """It reads one lane of a value that it knows to be uniform."""
    SUBSTITUTES = auto()
    """It writes the vector register into the assembly."""


class ScalarUse(NamedTuple):
    user: Instruction
    position: int | None
    """Among the user's operands. None for the callee."""
    role: str
    """A parameter's name, an assembly constraint, `pointer7`, `callee`, `inreg` or `return`."""
    otherwise: Otherwise

    @property
    def operand(self) -> Operand | None:
        return None if self.position is None else self.user.operands[self.position]

    @property
    def is_for_assembly(self) -> bool:
        return isinstance(self.user, Call) and self.user.signature.is_inline_asm

    @property
    def value(self) -> Local | None:
        """None for a constant."""
        if self.position is not None:
            return self.user.local_operand(self.position)
        # It goes by name, because a pointer to code may be in any address space.
        name = self.user.callee.text if isinstance(self.user, Call) else ""
        return next((each for each in self.user.inputs if each and each.text == name), None)


def scalar_uses(instruction: Instruction, facts: Facts) -> Iterator[ScalarUse]:
    if not isinstance(instruction, Call):
        if instruction.opcode in MEMORY_OPCODES:
            yield from _fat_pointers(instruction, [1 if instruction.opcode == "store" else 0])
        elif instruction.opcode == "ret" and facts.get(launch_of).convention is Convention.SHADER:
            yield from _returned(instruction)
    elif intrinsic := intrinsic_of(instruction):
        yield from _parameters(instruction, intrinsic, facts)
    elif instruction.callee_name is None and (assembly := instruction.inline_asm):
        yield from _assembly_inputs(instruction, assembly)
    elif name := called_intrinsic(instruction):
        if name.startswith("llvm.mem"):
            yield from _fat_pointers(instruction, range(instruction.argument_count))
    else:
        yield from _call_operands(instruction)


def calls_that_may_need_scalars(function: Function) -> Iterator[Call]:
    """A large kernel has thousands of calls to a few intrinsics, most of which need no scalar."""
    for name, calls in function.callees.items():
        if not name or _has_scalar_operand(calls[0]):
            yield from calls
        elif not called_intrinsic(calls[0]):
            yield from (call for call in calls if "inreg" in call.source_text)


def _has_scalar_operand(call: Call) -> bool:
    if intrinsic := intrinsic_of(call):
        entry = lookup(intrinsic)
        forms = entry.signatures if entry else ()
        return any(parameter.if_divergent for form in forms for parameter in form.parameters)
    return (called_intrinsic(call) or "").startswith("llvm.mem")


def deciding_positions(call: Call, intrinsic: str) -> list[int]:
    """The arguments on which the scalar uses of an intrinsic depend, leaving out those that are constants."""
    positions = [each.index for each in scalar_operands(intrinsic, call.argument_count)]
    offset = [1] if positions and intrinsic.endswith("s.buffer.load") else []
    return [each for each in positions + offset if call.signature.unfixed[each]]


def _fat_pointers(access: Instruction, positions: Iterable[int]) -> Iterator[ScalarUse]:
    types = access.operand_types
    for position in positions:
        if address_space_of(types[position]) in FAT_POINTER_SPACES:
            yield ScalarUse(access, position, "pointer7", Otherwise.LOOPS)


def _returned(ret: Instruction) -> Iterator[ScalarUse]:
    """A shader returns integers and pointers in scalar registers, and floats in vector ones.

    For a struct, the use is where each field is inserted.
    """
    places = [(ret, 0)] if ret.inputs else []
    fields: set[tuple[int, ...]] = set()
    aggregate = ret.local_operand(0) if ret.inputs else None
    for _ in range(_MAX_FIELDS):
        if not (isinstance(aggregate, Instruction) and aggregate.opcode == "insertvalue"):
            break
        if tuple(aggregate.indices) not in fields:
            fields.add(tuple(aggregate.indices))
            places.append((aggregate, 1))
        aggregate = aggregate.local_operand(0)
    for user, position in reversed(places):
        if isinstance(user.operand_types[position].scalar, IntType | PointerType):
            yield ScalarUse(user, position, "return", Otherwise.READS_ONE_LANE)


def _parameters(call: Call, intrinsic: str, facts: Facts) -> Iterator[ScalarUse]:
    for parameter in scalar_operands(intrinsic, call.argument_count):
        role = parameter.name or "operand"
        otherwise = (
            Otherwise.LOOPS if parameter.if_divergent is IfDivergent.WATERFALL else Otherwise.READS_ONE_LANE
        )
        if intrinsic == "s.setreg" or (role == "soffset" and facts.get(launch_of).convention in _GRAPHICS):
            otherwise = Otherwise.FAILS
        elif intrinsic.endswith("s.buffer.load") and _has_divergent_offset(call, facts):
            otherwise = Otherwise.LOOPS
        yield ScalarUse(call, parameter.index, role, otherwise)


def _has_divergent_offset(load: Call, facts: Facts) -> bool:
    """A scalar buffer load then becomes a vector one, whose descriptor gets a loop like any other."""
    offset = load.local_operand(1)
    return offset is not None and facts.get(Uniformity).at(Caution.ASSUMPTIONS).is_divergent_at(offset, load)


def _assembly_inputs(call: Call, assembly: InlineAsm) -> Iterator[ScalarUse]:
    constraints = assembly.constraints.split(",")
    # An input that is tied to an output takes that output's constraint.
    outputs = {str(place): each.lstrip("=&") for place, each in enumerate(constraints) if each[:1] == "="}
    inputs = (each for each in constraints if "*" in each or not each.startswith(("=", "~", "!")))
    for position, (written, type) in enumerate(zip(inputs, call.operand_types, strict=False)):
        constraint = outputs.get(written, written)
        # An i1 is a lane mask, which is in scalar registers whether or not the lanes agree.
        if type.scalar is I1:
            continue
        if constraint == "s":
            yield ScalarUse(call, position, constraint, Otherwise.SUBSTITUTES)
        elif constraint == "{m0}":
            yield ScalarUse(call, position, constraint, Otherwise.READS_ONE_LANE)
        elif _NAMED_SCALAR.fullmatch(constraint):
            yield ScalarUse(call, position, constraint, Otherwise.FAILS)


def _call_operands(call: Call) -> Iterator[ScalarUse]:
    if call.callee_name is None:
        yield ScalarUse(call, None, "callee", Otherwise.LOOPS)
    # Reading the attributes of every call's arguments would show in the time for a large library.
    for position, argument in enumerate(call.arguments if "inreg" in call.source_text else ()):
        if "inreg" in argument.attributes and "alwaysinline" not in call.attributes:
            yield ScalarUse(call, position, "inreg", Otherwise.FAILS_IF_DIVERGENT)
