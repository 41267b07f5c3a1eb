"""What a function hands to the world apart from its result and its plain stores."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.immediates.masks import EXPORT_ENABLING_BITS
from wavelens.amdgpu.immediates.messages import find_message
from wavelens.amdgpu.processors import Processor
from wavelens.ir.instructions import Instruction
from wavelens.semantics.arrays.values import Array, LaneValue, immediate
from wavelens.syntax.types import Type


class Part(NamedTuple):
    name: str
    type: Type
    value: LaneValue


class Effect(NamedTuple):
    name: str
    """A noun phrase, such as `a call to @use`."""
    instruction: Instruction
    lanes: Array
    parts: Sequence[Part]


Reader = Callable[[Sequence[LaneValue]], tuple[str, list[Part]]]
"""From an instruction's operands to the name and the parts of its effect."""


def operand_parts(instruction: Instruction, operands: Sequence[LaneValue]) -> list[Part]:
    pairs = zip(instruction.operand_types, operands, strict=False)
    return [Part(f"operand {index}", *pair) for index, pair in enumerate(pairs)]


def is_volatile_store(instruction: Instruction) -> bool:
    return instruction.opcode == "store" and "volatile" in instruction.flags


def reader_for(instruction: Instruction, gpu: Processor | None) -> Reader | None:
    """For the effects of instructions that the machine runs itself."""
    name = intrinsic_of(instruction)

    def of_store(operands: Sequence[LaneValue]) -> tuple[str, list[Part]]:
        value, address = operand_parts(instruction, operands)
        return "a volatile store", [value._replace(name="the value"), address._replace(name="the address")]

    def of_export(operands: Sequence[LaneValue]) -> tuple[str, list[Part]]:
        mask, enabling = immediate(operands[1]), EXPORT_ENABLING_BITS[name or ""]
        unread = {2 + source for source, bits in enumerate(enabling) if not mask & bits}
        parts = operand_parts(instruction, operands)
        return "an export", [part for index, part in enumerate(parts) if index not in unread]

    def of_message(operands: Sequence[LaneValue]) -> tuple[str, list[Part]]:
        message = find_message(immediate(operands[0]), gpu)
        return "a message", operand_parts(
            instruction, operands[:1] if message and message.ignores_m0 else operands
        )

    if is_volatile_store(instruction):
        return of_store
    if name in EXPORT_ENABLING_BITS:
        return of_export
    return of_message if name in ("s.sendmsg", "s.sendmsghalt") else None
