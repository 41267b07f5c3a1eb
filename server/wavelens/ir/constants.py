"""Constants. Two are equal when they are the same constant, however they are spelled."""

from collections.abc import Sequence

from wavelens.ir.float_spelling import parse_float, spell_float
from wavelens.ir.floats import FORMATS, FloatBits
from wavelens.ir.values import InlineAsm, MetadataValue, Spelled, Unresolved, Value
from wavelens.syntax import types
from wavelens.syntax.names import canonical
from wavelens.syntax.nodes import Form, OperandNode, ValueNode
from wavelens.syntax.statement import Statement
from wavelens.syntax.types import IntType, Type, VectorType

# Wider integers and longer vectors stay opaque, so that a short line cannot cost much time or memory.
_MAX_BITS = 4096
_MAX_ELEMENTS = 4096
_MAX_LITERAL_LENGTH = 2000


class Constant(Spelled):
    """By itself, one that is not taken apart, such as a string of bytes."""

    __slots__ = ()

    def _identity(self) -> object:
        return self.text

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Constant)
            and type(other) is type(self)
            and other.type is self.type
            and other._identity() == self._identity()
        )

    def __hash__(self) -> int:
        return hash((self.type, self._identity()))


class IntConstant(Constant):
    __slots__ = ("signed", "value")
    __match_args__ = ("value",)

    def __init__(self, type: Type, value: int, text: str | None = None) -> None:
        assert isinstance(type, IntType)
        self.value = value % (1 << type.bits)
        """Unsigned."""
        self.signed = self.value - (1 << type.bits) * (2 * self.value >> type.bits)
        super().__init__(
            type, text or (("false", "true")[self.value] if type.bits == 1 else str(self.signed))
        )

    def _identity(self) -> object:
        return self.value


class FloatConstant(Constant):
    __slots__ = ("value",)
    __match_args__ = ("value",)

    def __init__(self, type: Type, value: FloatBits, text: str | None = None) -> None:
        super().__init__(type, text or spell_float(value))
        self.value = value

    def _identity(self) -> object:
        return self.value


class VectorConstant(Constant):
    """Written element by element, as `splat (...)` or as `zeroinitializer`."""

    __slots__ = ("elements",)
    __match_args__ = ("elements",)

    def __init__(self, elements: Sequence[Value], text: str | None = None) -> None:
        self.elements = tuple(elements)
        super().__init__(
            types.vector(len(elements), elements[0].type),
            text or f"<{', '.join(element.typed_text for element in elements)}>",
        )

    def _identity(self) -> object:
        return self.elements


class NullPointer(Constant):
    __slots__ = ()

    def __init__(self, type: Type) -> None:
        super().__init__(type, "null")


class Undefined(Constant):
    """`undef` or `poison`."""

    __slots__ = ()


class Undef(Undefined):
    __slots__ = ()

    def __init__(self, type: Type) -> None:
        super().__init__(type, "undef")


class Poison(Undefined):
    __slots__ = ()

    def __init__(self, type: Type) -> None:
        super().__init__(type, "poison")


class GlobalAddress(Constant):
    __slots__ = ()

    @property
    def name(self) -> str:
        """Without the `@`."""
        return canonical(self.text[1:])


class Compound(Constant):
    """A constant made of others: an array, a struct or an expression. They are read when asked for."""

    __slots__ = ("_node", "_statement")

    def __init__(self, type: Type, statement: Statement, node: ValueNode) -> None:
        super().__init__(type, statement.slice(node))
        self._statement = statement
        self._node = node

    @property
    def operands(self) -> list[Value]:
        return [read_constant(self._statement, each) for each in self._node.operands]


class ConstantExpression(Compound):
    """Such as `getelementptr (i8, ptr addrspace(3) @lds, i32 16)`."""

    __slots__ = ()

    @property
    def opcode(self) -> str:
        return self._node.word

    @property
    def source_element_type(self) -> Type | None:
        """What a `getelementptr` steps over."""
        return self._node.stated_type if self.opcode == "getelementptr" else None


def zero(type: Type) -> Constant:
    """The constant whose bits are all zero."""
    if isinstance(type, IntType) and type.bits <= _MAX_BITS:
        return IntConstant(type, 0)
    if type.text in FORMATS:
        return FloatConstant(type, FloatBits(FORMATS[type.text], 0))
    if isinstance(type, types.PointerType):
        return NullPointer(type)
    if _has_few_elements(type):
        assert isinstance(type, VectorType)
        return VectorConstant([zero(type.element)] * type.count, "zeroinitializer")
    return Constant(type, "zeroinitializer")


def is_all_zero_bits(value: Value) -> bool:
    """-0.0 is not; ask `FloatBits` where either zero will do."""
    return isinstance(value, Constant) and value == zero(value.type)


def read_constant(statement: Statement, operand: OperandNode) -> Value:
    return read_value(statement, operand.value, operand.type)


def read_value(statement: Statement, node: ValueNode, type: Type) -> Value:
    """Any value but a local one."""
    text = statement.slice(node)
    match node.form:
        case Form.NUMBER:
            return _read_number(text, type)
        case Form.KEYWORD:
            return _read_keyword(text, type)
        case Form.GLOBAL:
            return GlobalAddress(type, text)
        case Form.METADATA:
            return MetadataValue(type, text)
        case Form.INLINE_ASM:
            return InlineAsm(type, text)
        case Form.LOCAL:
            return Unresolved(type, text)
        case Form.AGGREGATE | Form.SPLAT if isinstance(type, VectorType) and _has_few_elements(type):
            elements = [read_constant(statement, operand) for operand in node.operands]
            elements *= type.count if node.form is Form.SPLAT else 1
            fits = all(isinstance(each, Constant) and each.type is type.element for each in elements)
            return (
                VectorConstant(elements, text)
                if fits and len(elements) == type.count
                else Unresolved(type, text)
            )
        case Form.AGGREGATE:
            return Compound(type, statement, node)
        case Form.EXPRESSION:
            return ConstantExpression(type, statement, node)
    return Constant(type, text)


def _has_few_elements(type: Type) -> bool:
    return (
        isinstance(type, VectorType)
        and 0 < type.count <= _MAX_ELEMENTS
        and not type.scalable
        and not isinstance(type.element, VectorType)
    )


def _read_keyword(word: str, type: Type) -> Value:
    if word in ("true", "false"):
        return IntConstant(type, word == "true") if type is types.I1 else Unresolved(type, word)
    if word == "null":
        return NullPointer(type) if isinstance(type, types.PointerType) else Unresolved(type, word)
    if word == "zeroinitializer":
        return zero(type)
    return Undef(type) if word == "undef" else Poison(type) if word == "poison" else Constant(type, word)


def _read_number(text: str, type: Type) -> Value:
    if type.text in FORMATS:
        bits = parse_float(text, FORMATS[type.text])
        return Unresolved(type, text) if bits is None else FloatConstant(type, bits, text)
    if not isinstance(type, IntType) or type.bits > _MAX_BITS or len(text) > _MAX_LITERAL_LENGTH:
        return Constant(type, text)
    if text.lstrip("-").isdigit():
        return IntConstant(type, int(text), text)
    if text.startswith(("u0x", "s0x")):
        value = int(text[3:], 16)
        # LLVM takes the highest set bit of an `s0x` literal as its sign.
        return IntConstant(type, value - (1 << value.bit_length()) * (text[0] == "s" and value > 0), text)
    return Unresolved(type, text)
