"""The constants in an instruction that are worth putting into words."""

from collections.abc import Iterator
from typing import NamedTuple

from wavelens.amdgpu.calls import intrinsic_of, is_call_to
from wavelens.amdgpu.catalogue import parameters_of
from wavelens.amdgpu.immediates import IS_FPCLASS, decode
from wavelens.amdgpu.immediates.descriptor import is_of_other_family
from wavelens.amdgpu.intrinsics import PREFIX
from wavelens.amdgpu.target import Target
from wavelens.caches import bounded_cache
from wavelens.ir.constants import FloatConstant, IntConstant
from wavelens.ir.instructions import Call, Instruction
from wavelens.syntax.literals import HEXADECIMAL_FLOAT
from wavelens.text.span import SegmentSpan

_MOST_FLOATS = 16


class Reading(NamedTuple):
    span: SegmentSpan
    label: str
    detail: str
    parameter: str | None = None
    is_plain: bool = False
    """The usual value of its parameter, which a hint would only clutter."""


@bounded_cache(4096)
def may_have_immediates(callee: str | None) -> bool:
    """A quick test, by the name alone, of whether `decoded_immediates` can find anything in a call."""
    return callee is not None and callee.startswith((PREFIX, "llvm.is.fpclass"))


def decoded_immediates(instruction: Instruction, target: Target) -> Iterator[Reading]:
    base = IS_FPCLASS if is_call_to(instruction, "llvm.is.fpclass") else intrinsic_of(instruction)
    if base is None or not isinstance(instruction, Call):
        return
    arguments = instruction.arguments
    names = [parameter.name for parameter in parameters_of(base, len(arguments))]
    for index, argument in enumerate(arguments):
        if isinstance(argument.value, IntConstant):
            value = argument.value.value
            if decoded := decode(base, index, value, target.processor, len(arguments)):
                name = names[index] if index < len(names) else None
                is_plain = _is_plain(name, value, target)
                yield Reading(argument.span, decoded.label, decoded.detail, name, is_plain)


def _is_plain(parameter: str | None, value: int, target: Target) -> bool:
    if parameter == "flags":
        return not is_of_other_family(value, target.processor)
    return (parameter, value) in (("cachepolicy", 0), ("row_mask", 15), ("bank_mask", 15))


def hexadecimal_floats(instruction: Instruction) -> Iterator[Reading]:
    for span, constant in instruction.literals(_MOST_FLOATS) if "0x" in instruction.source_text else ():
        if isinstance(constant, FloatConstant) and HEXADECIMAL_FLOAT.match(constant.text):
            value = constant.value
            detail = f"{constant.type} {value}, with the bits 0x{value.bits:0{value.format.width // 4}X}."
            yield Reading(span, str(value), detail)
