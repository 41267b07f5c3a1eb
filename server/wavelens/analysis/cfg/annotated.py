"""Reads a branch's own condition back from the intrinsics that llc puts in once it has structured the code.

    %masks = call { i1, i64 } @llvm.amdgcn.if(i1 %inside)
    %enters = extractvalue { i1, i64 } %masks, 0
    br i1 %enters, label %then, label %Flow

sends each lane where `br i1 %inside` did. `else` takes the lanes that its `if` left out, and `loop` lets
those out for which the condition of its `if.break` holds.
"""

from typing import NamedTuple

from wavelens.amdgpu.calls import is_call_to
from wavelens.ir.instructions import Call, Instruction, Local
from wavelens.syntax.types import I1


class Condition(NamedTuple):
    holder: Instruction
    """The condition is its first operand."""
    is_negated: bool = False


def condition_of(branch: Instruction) -> Condition:
    """For a conditional `br`."""
    tested = branch.inputs[0] if branch.inputs else None
    if is_call_to(tested, "loop") and _is_test(breaking := _first_input(tested), "if.break"):
        assert isinstance(breaking, Call)
        return Condition(breaking)
    call = _struct_with_field(tested, 0)
    is_else = is_call_to(call, "else")
    if is_else:
        call = _struct_with_field(_first_input(call), 1)
    return Condition(call, is_else) if isinstance(call, Call) and _is_test(call, "if") else Condition(branch)


def _is_test(value: Local | None, intrinsic: str) -> bool:
    return is_call_to(value, intrinsic) and value.argument_count > 0 and value.operand_types[0] is I1


def _first_input(value: Local | None) -> Local | None:
    return value.local_operand(0) if isinstance(value, Call) and value.argument_count else None


def _struct_with_field(field: Local | None, index: int) -> Local | None:
    if isinstance(field, Instruction) and field.opcode == "extractvalue" and list(field.indices) == [index]:
        return field.local_operand(0)
    return None
