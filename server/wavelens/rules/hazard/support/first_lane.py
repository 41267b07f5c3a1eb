"""The fixes that move a value to scalar registers with `readfirstlane`."""

import re
from collections.abc import Sequence

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.amdgpu.calls import called_intrinsic
from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call, Instruction, Local, Operand
from wavelens.ir.values import Value
from wavelens.rewrite.rewriter import Rewriter, Source, typed
from wavelens.syntax import types
from wavelens.syntax.types import Type

_DESCRIPTOR = types.pointer(int(AddressSpace.BUFFER_RESOURCE))
_I128, _WORDS = types.integer(128), types.vector(4, types.I32)
_FITS_REGISTERS = re.compile(
    r"i1|i16|i32|i64|half|float|double|ptr( addrspace\([1-6]\))?|<([2-8]|16) x (i32|float)>"
)


def first_lane_of(source: Source, before: Instruction, rewrite: Rewriter, facts: Facts) -> Value | None:
    """Inserts the read. None if no `readfirstlane` of that type can go there."""
    # A function may not mix convergent calls that have a token with ones that have none.
    if facts.get(_uses_tokens) and not _has_token(before):
        return None

    def read(value: Source) -> Value:
        return rewrite.insert_call(before, "uniform", "readfirstlane", value.type, [value], convergent=True)

    def cast(opcode: str, value: Source, type: Type, stem: str) -> Value:
        return rewrite.insert(before, stem, type, f"{opcode} {typed(value)} to {type}")

    if source.type is _DESCRIPTOR:
        # llc crashes on readfirstlane of this type.
        words = cast("bitcast", cast("ptrtoint", source, _I128, "bits"), _WORDS, "words")
        return cast("inttoptr", cast("bitcast", read(words), _I128, "uniform.bits"), source.type, "rsrc")
    return read(source) if _FITS_REGISTERS.fullmatch(source.type.text) else None


def read_first_lane_at(operands: Sequence[Operand], facts: Facts) -> Rewriter | None:
    """Starts a fix that passes each of the operands through `readfirstlane`, just before its user."""
    rewrite = Rewriter(facts)
    for operand in operands:
        first = first_lane_of(operand, operand.user, rewrite, facts)
        if first is None:
            return None
        rewrite.set_operand(operand, first)
    return rewrite if operands else None


def read_first_lane_after(value: Local, facts: Facts) -> Rewriter | None:
    """Starts a fix that reads the value once, right after its definition, for all its users."""
    block, start = (value.block, value.index + 1) if isinstance(value, Instruction) else (None, 0)
    instructions = (block or facts.function.blocks[0]).instructions
    following = next((each for each in instructions if each.index >= start and each.opcode != "phi"), None)
    rewrite = Rewriter(facts)
    first = following and first_lane_of(value, following, rewrite, facts)
    if first is None:
        return None
    for user in dict.fromkeys(value.users):
        if isinstance(user, Call) and user.callee is value:
            rewrite.set_callee(user, first)
        for operand in user.operands:
            if operand.value is value:
                rewrite.set_operand(operand, first, same_value=True)
    return rewrite


def _has_token(instruction: Instruction) -> bool:
    return isinstance(instruction, Call) and any(
        each.tag == "convergencectrl" for each in instruction.bundles
    )


def _uses_tokens(facts: Facts) -> bool:
    names = (called_intrinsic(call) or "" for call in facts.function.calls)
    return any(name.startswith("llvm.experimental.convergence.") for name in names)
