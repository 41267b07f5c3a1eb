"""The constants in an instruction that are worth putting into words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wavelens.amdgpu.calls import intrinsic_of, is_generic_call_to
from wavelens.amdgpu.catalogue import parameters_of
from wavelens.amdgpu.immediates import IS_FPCLASS, decode
from wavelens.amdgpu.target import Target
from wavelens.ir.constants import FloatConstant, IntConstant, read_constant
from wavelens.ir.instructions import Call, Instruction
from wavelens.syntax.nodes import Form
from wavelens.text.span import Span

_HEXADECIMAL = re.compile(r"[-+]?f?0x")
_MOST_FLOATS = 16


class Reading(NamedTuple):
    """`span` counts lines from the start of the segment."""

    span: Span
    label: str
    detail: str
    parameter: str | None = None
    is_plain: bool = False
    """The usual value of its parameter, which a hint would only clutter."""


def decoded_immediates(instruction: Instruction, target: Target) -> Iterator[Reading]:
    base = IS_FPCLASS if is_generic_call_to(instruction, "is.fpclass") else intrinsic_of(instruction)
    if base is None or not isinstance(instruction, Call):
        return
    arguments = instruction.arguments
    names = [parameter.name for parameter in parameters_of(base, len(arguments))]
    for index, argument in enumerate(arguments):
        if isinstance(argument.value, IntConstant):
            value = argument.value.value
            if decoded := decode(base, index, value, target.processor, len(arguments)):
                name = names[index] if index < len(names) else None
                is_plain = (name, value) in (("cachepolicy", 0), ("row_mask", 15), ("bank_mask", 15))
                yield Reading(argument.span, decoded.label, decoded.detail, name, is_plain)


def hexadecimal_floats(instruction: Instruction) -> Iterator[Reading]:
    statement = instruction.statement
    if "0x" not in statement.text:
        return
    for operand in statement.node.operands:
        for node in operand.value.operands[:_MOST_FLOATS] or [operand]:
            if node.value.form is Form.NUMBER and _HEXADECIMAL.match(statement.slice(node.value)):
                constant = read_constant(statement, node)
                if isinstance(constant, FloatConstant):
                    value = constant.value
                    detail = (
                        f"{constant.type} {value}, with the bits 0x{value.bits:0{value.format.width // 4}X}."
                    )
                    yield Reading(instruction.span_of(node.value), str(value), detail)
