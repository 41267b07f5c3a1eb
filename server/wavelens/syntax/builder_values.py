"""Builds the nodes for types, values, attributes and metadata as lark reduces them."""

from collections.abc import Sequence
from typing import Any, TypeVar

from lark import Token

from wavelens.syntax import types
from wavelens.syntax.names import canonical
from wavelens.syntax.nodes import (
    AttachmentNode,
    AttributeNode,
    Form,
    Mention,
    Node,
    OperandNode,
    Role,
    TypeNode,
    ValueNode,
)

Parts = list[Any]
"""The tokens and nodes of one grammar rule, in order."""

_T = TypeVar("_T")
_ROLES = {
    "LOCAL": Role.TYPE,
    "GLOBAL": Role.GLOBAL,
    "METADATA_ID": Role.METADATA,
    "GROUP_ID": Role.ATTRIBUTE_GROUP,
    "COMDAT": Role.COMDAT,
}
_FORMS = {
    "LOCAL": Form.LOCAL,
    "GLOBAL": Form.GLOBAL,
    "NUMBER": Form.NUMBER,
    "KEYWORD_CONSTANT": Form.KEYWORD,
    "BYTES": Form.BYTES,
}
_MAX_DIGITS = 20
_WIDEST_INTEGER = 1 << 23


class MalformedError(Exception):
    """Text that fits the grammar but means nothing."""

    def __init__(self, message: str, where: Node) -> None:
        super().__init__(message)
        self.where = where


def extent(parts: Sequence[Any]) -> tuple[int, int]:
    first, last = parts[0], parts[-1]
    return (
        first.start if isinstance(first, Node) else first.start_pos,
        last.end if isinstance(last, Node) else last.end_pos,
    )


def node_at(part: Token | Node) -> Node:
    return Node(*extent((part,)))


def only(kind: type[_T], parts: Sequence[Any]) -> list[_T]:
    return [part for part in parts if type(part) is kind]


def whole_number(digits: str, token: Token) -> int:
    if not digits.isdigit() or len(digits) > _MAX_DIGITS:
        raise MalformedError("expected a whole number that fits in 64 bits", node_at(token))
    return int(digits)


class ValueBuilder:
    """Each public method is named after the grammar rule that calls it."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._mentions: list[Mention] = []
        self._fixed: list[Node] = []
        self._debug_nodes: list[Node] = []

    def simple_type(self, parts: Parts) -> TypeNode:
        name = parts[0]
        if name[1:].isdigit() and not 0 < whole_number(name[1:], name) <= _WIDEST_INTEGER:
            raise MalformedError(f"expected a width of 1 to {_WIDEST_INTEGER} bits", node_at(name))
        return TypeNode(name.start_pos, name.end_pos, types.simple(name.value))

    def address_space(self, parts: Parts) -> TypeNode:
        space = parts[2]
        number = whole_number(space, space) if space.type == "NUMBER" else space.value
        return self._type(parts, types.pointer(number))

    def pointer_type(self, parts: Parts) -> TypeNode:
        spaces = only(TypeNode, parts[1:])
        return TypeNode(*extent(parts), spaces[0].type if spaces else types.PTR)

    def named_type(self, parts: Parts) -> TypeNode:
        self._mention(parts[0], Role.TYPE)
        return self._type(parts, types.named(canonical(parts[0][1:])))

    def vector_type(self, parts: Parts) -> TypeNode:
        count = whole_number(parts[-4], parts[-4])
        return self._type(parts, types.vector(count, parts[-2].type, scalable=parts[1] == "vscale"))

    def array_type(self, parts: Parts) -> TypeNode:
        return self._type(parts, types.array(whole_number(parts[1], parts[1]), parts[3].type))

    def struct_type(self, parts: Parts) -> TypeNode:
        fields = [node.type for node in only(TypeNode, parts)]
        return self._type(parts, types.struct(fields, packed=parts[-1] == ">"))

    def function_type(self, parts: Parts) -> TypeNode:
        result, *parameters = (node.type for node in only(TypeNode, parts))
        return self._type(parts, types.function(result, parameters, variadic=parts[-2] == "..."))

    def target_type(self, parts: Parts) -> TypeNode:
        arguments = (part.type.text if type(part) is TypeNode else part for part in parts[2:-1:2])
        return self._type(parts, types.simple(f"target({', '.join(arguments)})"))

    def attribute(self, parts: Parts) -> AttributeNode:
        first = parts[0]
        if type(first) is TypeNode:
            return AttributeNode(first.start, first.end, "addrspace")
        self._mention_any(parts[:1])
        return AttributeNode(*extent(parts), "" if first[0] in '#"' else first.value)

    setting = flag = attribute

    def group(self, parts: Parts) -> Node:
        return Node(*extent(parts))

    def loose_token(self, parts: Parts) -> Token:
        self._mention_any(parts)
        token: Token = parts[0]
        return token

    def atom(self, parts: Parts) -> ValueNode:
        token = parts[0]
        form = _FORMS[token.type]
        node = ValueNode(token.start_pos, token.end_pos, form, token.value if form is Form.KEYWORD else "")
        if form is Form.LOCAL or form is Form.GLOBAL:
            node.mention = self._mention(token, Role.VALUE if form is Form.LOCAL else Role.GLOBAL)
        return node

    def aggregate(self, parts: Parts) -> ValueNode:
        return ValueNode(*extent(parts), Form.AGGREGATE, operands=only(OperandNode, parts))

    def splat(self, parts: Parts) -> ValueNode:
        return ValueNode(*extent(parts), Form.SPLAT, operands=[parts[2]])

    def inline_asm(self, parts: Parts) -> ValueNode:
        node = ValueNode(*extent(parts), Form.INLINE_ASM)
        node.flags = [AttributeNode(*extent([word]), word.value) for word in parts[1:-3]]
        return node

    def expression(self, parts: Parts) -> ValueNode:
        self._mention_any(parts, local=Role.FOREIGN_BLOCK)
        node = ValueNode(*extent(parts), Form.EXPRESSION, parts[0].value, only(OperandNode, parts))
        node.flags = only(AttributeNode, parts)
        node.stated_type = next((each.type for each in only(TypeNode, parts)), None)
        return node

    def operand(self, parts: Parts) -> OperandNode:
        type_node, *attributes, value = parts
        if type_node.type is types.LABEL and value.form is Form.LOCAL:
            value.mention.role = Role.BLOCK
        return OperandNode(value, type_node.type, type_node, attributes)

    argument = operand

    def metadata(self, parts: Parts) -> ValueNode:
        if type(parts[-1]) is Node:
            self._debug_nodes.append(Node(*extent(parts)))
        for token in only(Token, parts):
            if token.type == "KEYWORD_CONSTANT" and token.value != "null":
                raise MalformedError(f"expected a type before `{token.value}`", node_at(token))
        self._mention_any(parts[:1])
        return ValueNode(*extent(parts), Form.METADATA, operands=self._metadata_operands(parts))

    def metadata_argument(self, parts: Parts) -> OperandNode:
        keyword, content = parts
        value = ValueNode(content.start, content.end, Form.METADATA, operands=self._metadata_operands(parts))
        return OperandNode(value, types.METADATA, TypeNode(*extent([keyword]), types.METADATA))

    def attachment(self, parts: Parts) -> AttachmentNode:
        return AttachmentNode(*extent(parts), parts[-2][1:], parts[-1])

    def _metadata_operands(self, parts: Parts) -> list[OperandNode]:
        operands = []
        for part in parts:
            if type(part) is ValueNode:
                operands.append(OperandNode(part, types.METADATA))
            elif type(part) is OperandNode:
                operands.append(part)
                if part.value.mention and part.value.mention.role is Role.VALUE:
                    part.value.mention.role = Role.DEBUG_VALUE
        return operands

    def _type(self, parts: Parts, built: types.Type) -> TypeNode:
        node = TypeNode(*extent(parts), built)
        self._fixed.append(node)
        return node

    def _mention(self, token: Token, role: Role) -> Mention:
        mention = Mention(*extent((token,)), role)
        self._mentions.append(mention)
        return mention

    def _mention_any(self, parts: Parts, local: Role = Role.TYPE) -> None:
        for token in only(Token, parts):
            if token.type in _ROLES:
                self._mention(token, local if token.type == "LOCAL" else _ROLES[token.type])
