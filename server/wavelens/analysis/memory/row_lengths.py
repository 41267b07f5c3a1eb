"""Finds the instructions that must change when the rows of an array become longer."""

from collections.abc import Iterator, Sequence

from wavelens.analysis.facts import Facts
from wavelens.analysis.memory.accesses import Access
from wavelens.ir.addresses import strides_of
from wavelens.ir.constants import ConstantExpression, IntConstant
from wavelens.ir.instructions import Instruction
from wavelens.ir.values import Value
from wavelens.syntax.types import Type

_PASS_THROUGH = frozenset({"sext", "zext", "trunc", "addrspacecast", "bitcast", "freeze", "phi", "select"})
_SUMS = frozenset({"add", "sub", "or", "xor", "and"})
_MOST_STEPS = 256

Step = tuple[Value, int]
"""A value on the way to an address, and the bytes that one unit of it moves that address."""


def depending_on_row(accesses: Sequence[Access], row: int, facts: Facts) -> list[Instruction]:
    """In source order: those with a type, a factor or a constant that counts whole rows of `row` bytes."""
    found: set[Instruction] = set()
    for access in accesses:
        pointer = access.instruction.operands[access.operation.base].value
        own = set(_walk(access.instruction, pointer, row, facts))
        if not own and isinstance(pointer, Instruction) and _spans_rows(access, row):
            # One flat index runs over several rows, and must be taken apart.
            own = {pointer}
        found |= own
    return sorted(found, key=lambda each: each.index)


def _spans_rows(access: Access, row: int) -> bool:
    column = access.address.column
    return len(access.address.atoms) > 1 or (column is not None and max(column.values) >= row)


def _walk(access: Instruction, pointer: Value, row: int, facts: Facts) -> Iterator[Instruction]:
    pending: list[tuple[Instruction, Value, int]] = [(access, pointer, 1)]
    seen: set[tuple[Instruction, int]] = set()
    for user, value, scale in pending:
        if isinstance(value, IntConstant):
            if abs(value.signed) * scale >= row and not (user.opcode == "and" and scale < row):
                yield user
        elif isinstance(value, Instruction | ConstantExpression) and len(seen) < _MOST_STEPS:
            # A constant expression has no line of its own, so its user stands for it.
            owner = value if isinstance(value, Instruction) else user
            if value is owner and (owner, scale) in seen:
                continue
            seen.add((owner, scale))
            for operand, factor in _steps_into(value, facts):
                if scale * factor % row == 0:
                    if not (isinstance(operand, IntConstant) and operand.value == 0):
                        yield owner
                else:
                    pending.append((owner, operand, scale * factor))


def _steps_into(value: Instruction | ConstantExpression, facts: Facts) -> list[Step]:
    """Its operands, each with how far one unit of it moves the result."""
    operands = (
        [each.value for each in value.operands] if isinstance(value, Instruction) else list(value.operands)
    )
    if value.opcode == "getelementptr" and value.source_element_type:
        return [(operands[0], 1), *_indices(value.source_element_type, operands[1:], facts)]
    if value.opcode in ("mul", "shl") and isinstance(amount := operands[1], IntConstant):
        return [(operands[0], abs(amount.signed) if value.opcode == "mul" else 1 << amount.value % 64)]
    if value.opcode in _PASS_THROUGH or value.opcode in _SUMS:
        return [(each, 1) for each in (operands[1:] if value.opcode == "select" else operands)]
    return []


def _indices(element: Type, indices: list[Value], facts: Facts) -> list[Step]:
    scope = facts.function.scope
    numbers = [each.signed if isinstance(each, IntConstant) else None for each in indices]
    strides = strides_of(element, numbers, scope.data_layout, scope.resolve)
    if strides is None:
        return []
    fixed = [(IntConstant(indices[0].type, 1), abs(strides.fixed))] if strides.fixed else []
    return [*fixed, *((indices[place], size) for place, size in strides.steps)]
