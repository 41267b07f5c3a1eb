"""Whether the constants of a statement fit the types that they are written with."""

from collections.abc import Iterator, Sequence

from wavelens.caches import bounded_cache
from wavelens.ir.float_spelling import parse_float
from wavelens.ir.floats import FORMATS
from wavelens.ir.scope import Scope
from wavelens.ir.typecheck.named_types import NamedTypes
from wavelens.ir.typecheck.operation_types import TypeFault
from wavelens.syntax import types
from wavelens.syntax.literals import BYTE_TYPE, INTEGER, byte_count
from wavelens.syntax.nodes import Form, OperandNode, StatementNode, ValueNode
from wavelens.syntax.statement import Statement
from wavelens.syntax.types import ArrayType, FloatType, IntType, PointerType, StructType, Type, VectorType

_QUOTED_LENGTH = 30


def all_operands(statement: Statement) -> Iterator[OperandNode]:
    return operands_within(statement.node)


def operands_within(node: StatementNode) -> Iterator[OperandNode]:
    """A statement's operands and those nested in them, in source order."""
    pending = [*reversed(node.value.operands if isinstance(node.value, ValueNode) else node.operands)]
    while pending:
        operand = pending.pop()
        yield operand
        pending += reversed(operand.value.operands)


def constant_fault(
    statement: Statement, operand: OperandNode, names: NamedTypes, scope: Scope | None
) -> TypeFault | None:
    """What is wrong with this operand itself, leaving aside the values nested in it."""
    value = operand.value
    if value.form is Form.AGGREGATE or value.form is Form.SPLAT:
        return _aggregate_fault(statement, operand, names)
    if value.form is Form.NUMBER:
        reason = number_misfit(statement.slice(value), names.plain(operand.type))
    elif value.form is Form.KEYWORD:
        reason = _keyword_misfit(value.word, names.plain(operand.type))
    elif value.form is Form.BYTES:
        reason = _string_misfit(
            byte_count(statement.text, *statement.offsets(value)), names.plain(operand.type)
        )
    elif value.form is Form.GLOBAL and value.mention:
        reason = global_misfit(statement.key_of(value.mention), names.plain(operand.type), scope)
    elif value.form is Form.EXPRESSION and value.stated_type and value.word != "getelementptr":
        reason = _cast_misfit(value.stated_type, operand.type, names)
    else:
        return None
    if reason is None:
        return None
    text = statement.slice(value)
    quoted = f"`{text}`" if len(text) <= _QUOTED_LENGTH else "this constant"
    return TypeFault(value, f"{quoted} does not fit `{operand.type}`: {reason}")


@bounded_cache(8192)
def number_misfit(text: str, type: Type) -> str | None:
    """An integer that is too large does fit: LLVM truncates it."""
    is_integer = bool(INTEGER.fullmatch(text))
    if isinstance(type, IntType):
        if is_integer:
            return None
        return "a hexadecimal integer starts with `u0x`" if text.startswith("0x") else "it is not an integer"
    if isinstance(type, FloatType):
        if is_integer:
            return "a floating-point literal needs a decimal point"
        if type.text in FORMATS and parse_float(text, FORMATS[type.text]) is None:
            return "it is not exactly a value of that type"
        return None
    if isinstance(type, PointerType):
        return "the only pointer literal is `null`"
    if isinstance(type, VectorType):
        return f"a vector is written element by element, or as `splat ({type.element} ...)`"
    return None if BYTE_TYPE.fullmatch(type.text) else "it is a number"


def global_misfit(key: str, type: Type, scope: Scope | None) -> str | None:
    if not isinstance(type, PointerType):
        return "a global stands for its address, which is a pointer"
    # A function or an alias may take its address space from elsewhere, so only a variable is checked.
    variable = scope.variable(key[1:]) if scope else None
    space = variable.address_space if variable else None
    actual = types.pointer(space) if isinstance(space, int) else None
    return f"its address is a `{actual}`" if actual and actual is not type else None


def _cast_misfit(given: Type, type: Type, names: NamedTypes) -> str | None:
    return f"the cast gives `{given}`" if names.differ(given, type) else None


def _keyword_misfit(word: str, type: Type) -> str | None:
    if word in ("true", "false") and type is not types.I1:
        return "it is an `i1`"
    if word == "null" and not isinstance(type, PointerType):
        return "it is a pointer"
    return "it is a `token`" if word == "none" and type is not types.TOKEN else None


def _string_misfit(length: int, type: Type) -> str | None:
    actual = types.array(length, types.I8)
    return None if type is actual or type.text == f"[{actual.count} x b8]" else f"it is a `{actual}`"


def _aggregate_fault(statement: Statement, operand: OperandNode, names: NamedTypes) -> TypeFault | None:
    value, type = operand.value, names.body(operand.type)
    given = value.operands
    opening = "splat" if value.form is Form.SPLAT else _opening(statement.slice(value))
    wanted: Sequence[Type]
    if isinstance(type, VectorType | ArrayType) and opening in (
        type.text[0],
        "splat" * (type.text[0] == "<"),
    ):
        count, wanted = 1 if opening == "splat" else type.count, [type.element] * len(given)
    elif isinstance(type, StructType) and opening == _opening(type.text):
        count, wanted = len(type.fields), type.fields
    else:
        kind = {"[": "an array", "{": "a struct", "<{": "a packed struct"}.get(opening, "a vector")
        return TypeFault(value, f"this constant does not fit `{operand.type}`: it is {kind}")
    if len(given) != count:
        return TypeFault(value, f"`{operand.type}` has {count} element{'s' * (count != 1)}, not {len(given)}")
    for element, member in zip(given, wanted, strict=True):
        if names.differ(element.type, member):
            return TypeFault(
                element.type_node or element, f"this element must be `{member}`, not `{element.type}`"
            )
    return None


def _opening(text: str) -> str:
    return "<{" if text[0] == "<" and text[1:].lstrip().startswith("{") else text[0]
