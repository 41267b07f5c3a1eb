"""Decimals such as `float 0.1`, which LLVM 22 refuses to round and later versions read."""

from collections.abc import Iterator

from wavelens.ir.floats import FORMATS
from wavelens.ir.slips.slip import Slip, Topic
from wavelens.ir.typecheck.constant_types import all_operands
from wavelens.ir.versions import newer_float
from wavelens.syntax.literals import HAND_TYPED_DECIMAL
from wavelens.syntax.nodes import Form, OperandNode
from wavelens.syntax.statement import Statement

is_typed_by_hand = HAND_TYPED_DECIMAL.fullmatch


def narrow_floats(statement: Statement) -> Iterator[OperandNode]:
    """The literals of a type that is narrower than `double`, as which LLVM reads a decimal."""
    for operand in all_operands(statement):
        type = operand.type.text
        if operand.value.form is Form.NUMBER and type in FORMATS and type != "double":
            yield operand


def float_slips(statement: Statement) -> Iterator[Slip]:
    for operand in narrow_floats(statement):
        text = statement.slice(operand.value)
        if is_typed_by_hand(text) and (spelling := newer_float(text, operand.type.text)):
            message = f"`{text[:40]}` is not exactly a `{operand.type}`, and LLVM 22 does not round it"
            start, end = statement.offsets(operand.value)
            yield Slip(Topic.FLOAT, start, end, message, spelling.replacement, may_be_newer=True)
