"""Builds a statement's node as lark reduces it, and works out an instruction's result type."""

from collections.abc import Sequence
from functools import reduce

from lark import Token

from wavelens.syntax import types
from wavelens.syntax.builder_values import (
    MalformedError,
    Parts,
    ValueBuilder,
    extent,
    node_at,
    only,
    whole_number,
)
from wavelens.syntax.nodes import (
    AttachmentNode,
    AttributeNode,
    BundleNode,
    Form,
    Kind,
    Node,
    OperandNode,
    ParameterNode,
    Role,
    StatementNode,
    TypeNode,
    ValueNode,
)

_ORDERED = ("oeq", "ogt", "oge", "olt", "ole", "one", "ord")
_UNORDERED = ("ueq", "ugt", "uge", "ult", "ule", "une", "uno")
_PREDICATES = {
    "icmp": ("eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"),
    "fcmp": ("false", *_ORDERED, *_UNORDERED, "true"),
}


class _Index(Node):
    __slots__ = ("number",)
    number: int


class _Alignment(Node):
    __slots__ = ("number",)
    number: Node


class StatementBuilder(ValueBuilder):
    """Each public method is named after the grammar rule that calls it."""

    def define(self, parts: Parts) -> StatementNode:
        return self._function(parts, Kind.DEFINE)

    def declare(self, parts: Parts) -> StatementNode:
        return self._function(parts, Kind.DECLARE)

    def parameter(self, parts: Parts) -> ParameterNode:
        name = node_at(parts[-1]) if type(parts[-1]) is Token else None
        return ParameterNode(*extent(parts), parts[0].type, only(AttributeNode, parts), name)

    def close(self, parts: Parts) -> StatementNode:
        return self._finish(self._gather(parts, Kind.CLOSE))

    def variable(self, parts: Parts) -> StatementNode:
        node = self._global(parts, Kind.VARIABLE)
        node.operands = [OperandNode(value, node.type) for value in only(ValueNode, parts)]
        return node

    def alias(self, parts: Parts) -> StatementNode:
        return self._global(parts, Kind.ALIAS)

    def type_definition(self, parts: Parts) -> StatementNode:
        return self._definition(parts, Kind.TYPE, parts[0])

    def attribute_group(self, parts: Parts) -> StatementNode:
        return self._definition(parts, Kind.ATTRIBUTE_GROUP, parts[1])

    def comdat(self, parts: Parts) -> StatementNode:
        node = self._definition(parts, Kind.COMDAT, parts[0])
        node.trailing = [self.attribute([word]) for word in parts[2:]]
        return node

    def metadata_definition(self, parts: Parts) -> StatementNode:
        node = self._definition(parts, Kind.METADATA, parts[0])
        node.value = parts[2]
        return node

    def target(self, parts: Parts) -> StatementNode:
        if parts[1] not in ("triple", "datalayout"):
            raise MalformedError("expected `triple` or `datalayout`", node_at(parts[1]))
        node = self._finish(self._gather(parts, Kind.TARGET))
        node.opcode, node.value = parts[1].value, node_at(parts[3])
        return node

    def module_text(self, parts: Parts) -> StatementNode:
        return self._finish(self._gather(parts, Kind.OTHER))

    summary = module_text

    def use_list_order(self, parts: Parts) -> StatementNode:
        self._metadata_operands(parts)
        self._mention_any(parts, local=Role.FOREIGN_BLOCK)
        return self._finish(self._gather(parts, Kind.USE_LIST_ORDER))

    def label(self, parts: Parts) -> StatementNode:
        node = self._finish(self._gather(parts, Kind.LABEL))
        node.name = Node(node.start, node.end - 1)
        return node

    def debug_record(self, parts: Parts) -> StatementNode:
        node = self._gather(parts, Kind.DEBUG_RECORD)
        node.opcode, node.operands = parts[0].value, self._metadata_operands(parts)
        return self._finish(node)

    def instruction(self, parts: Parts) -> StatementNode:
        node: StatementNode = parts[-1]
        if len(parts) > 1:
            node.name = node_at(parts[0])
            node.start = node.name.start
        return self._finish(node)

    def void_operation(self, parts: Parts) -> StatementNode:
        return self._operation(parts, types.VOID)

    def pad(self, parts: Parts) -> StatementNode:
        return self._operation(parts, types.TOKEN)

    def stated_type(self, parts: Parts) -> StatementNode:
        return self._operation(parts, only(TypeNode, parts)[0].type)

    def like_first(self, parts: Parts) -> StatementNode:
        return self._operation(parts, only(OperandNode, parts)[0].type)

    def like_second(self, parts: Parts) -> StatementNode:
        return self._operation(parts, only(OperandNode, parts)[1].type)

    def binary(self, parts: Parts) -> StatementNode:
        node = self.like_first(parts)
        node.operands = [*node.operands, OperandNode(only(ValueNode, parts)[0], node.type)]
        return node

    def compare(self, parts: Parts) -> StatementNode:
        node = self.binary(parts)
        node.type = node.type.with_scalar(types.I1)
        known = _PREDICATES[node.opcode]
        if node.leading[-1].word not in known:
            raise MalformedError(f"expected a predicate: {', '.join(known)}", node.leading[-1])
        return node

    def cmpxchg(self, parts: Parts) -> StatementNode:
        return self._operation(parts, types.struct([only(OperandNode, parts)[1].type, types.I1]))

    def phi(self, parts: Parts) -> StatementNode:
        node = self.stated_type(parts)
        node.operands = [OperandNode(operand.value, node.type) for operand in node.operands]
        return node

    def alloca(self, parts: Parts) -> StatementNode:
        _, *space = only(TypeNode, parts)
        return self._operation(parts, space[0].type if space else types.PTR)

    def getelementptr(self, parts: Parts) -> StatementNode:
        given = [operand.type for operand in only(OperandNode, parts)]
        widest = next((each for each in given if isinstance(each, types.VectorType)), given[0])
        return self._operation(parts, widest.with_scalar(given[0].scalar))

    def extractelement(self, parts: Parts) -> StatementNode:
        source = parts[1].type
        return self._operation(parts, source.element if type(source) is types.VectorType else types.UNKNOWN)

    def shufflevector(self, parts: Parts) -> StatementNode:
        return self._operation(parts, parts[5].type.with_scalar(parts[1].type.scalar))

    def extractvalue(self, parts: Parts) -> StatementNode:
        node = self.like_first(parts)
        node.type = reduce(types.member, node.indices, node.type)
        return node

    def call(self, parts: Parts) -> StatementNode:
        stated = only(TypeNode, parts)[0].type
        node = self._operation(parts, stated.result if isinstance(stated, types.FunctionType) else stated)
        if parts[0].type == "TAIL":
            node.opcode, node.tail_marker = "call", parts[0].value
        node.callee = only(ValueNode, parts)[0]
        node.argument_list = _parentheses(parts)
        node.argument_count = len(node.operands)
        node.bundles = only(BundleNode, parts)
        node.operands = [*node.operands, *(each for bundle in node.bundles for each in bundle.operands)]
        return node

    def bundle(self, parts: Parts) -> BundleNode:
        return BundleNode(*extent(parts), node_at(parts[0]), only(OperandNode, parts))

    def block(self, parts: Parts) -> Node:
        self._mention(parts[1], Role.BLOCK)
        return Node(*extent(parts))

    def incoming(self, parts: Parts) -> OperandNode:
        self._mention(parts[3], Role.BLOCK)
        operand = OperandNode(parts[1], types.UNKNOWN)
        operand.start, operand.end = extent(parts)
        return operand

    def token(self, parts: Parts) -> OperandNode:
        return OperandNode(parts[0], types.TOKEN)

    def index(self, parts: Parts) -> Node:
        node = _Index(*extent(parts))
        node.number = whole_number(parts[1], parts[1])
        self._fixed.append(node)
        return node

    def alignment(self, parts: Parts) -> Node:
        node = _Alignment(*extent(parts))
        node.number = node_at(parts[-1])
        return node

    def _operation(self, parts: Parts, result: types.Type) -> StatementNode:
        node = self._gather(parts, Kind.INSTRUCTION)
        node.opcode, node.type = parts[0].value, result
        node.operation = Node(*extent(parts[: len(parts) - len(node.attachments)]))
        node.indices = [index.number for index in only(_Index, parts)]
        for part in parts:
            if type(part) is _Alignment:
                node.alignment = part.number
            elif type(part) is Token and part.type == "ORDERING":
                node.orderings += (part.value,)
            elif type(part) is Token and part.type == "STRING":
                node.sync_scope = node_at(part)
        return node

    def _function(self, parts: Parts, kind: Kind) -> StatementNode:
        node = self._definition(parts, kind, only(Token, parts)[1])
        node.parameters = only(ParameterNode, parts)
        node.argument_list = _parentheses(parts)
        node.type = types.function(node.type, [each.type for each in node.parameters], "..." in parts)
        return node

    def _global(self, parts: Parts, kind: Kind) -> StatementNode:
        node = self._definition(parts, kind, parts[0])
        node.opcode = only(Token, parts)[2].value
        return node

    def _definition(self, parts: Parts, kind: Kind, name: Token) -> StatementNode:
        node = self._gather(parts, kind)
        node.name = node_at(name)
        if node.type_node:
            node.type = node.type_node.type
        return self._finish(node)

    def _gather(self, parts: Parts, kind: Kind) -> StatementNode:
        node = StatementNode(*extent(parts), kind)
        node.operands = only(OperandNode, parts)
        node.attachments = only(AttachmentNode, parts)
        node.type_node = next(iter(only(TypeNode, parts)), None)
        # Without a type between them, an instruction's words all lead, and a group's all trail.
        divide = node.end if kind is Kind.INSTRUCTION else 0
        divide = node.type_node.start if node.type_node else divide
        attributes = only(AttributeNode, parts)
        node.leading = [each for each in attributes if each.start < divide]
        node.trailing = attributes[len(node.leading) :]
        return node

    def _finish(self, node: StatementNode) -> StatementNode:
        node.mentions = sorted(self._mentions, key=lambda mention: mention.start)
        node.fixed, node.debug_nodes = self._fixed, self._debug_nodes
        for operand in node.operands:
            _refuse_locals_in_constants(operand.value)
        return node


def _parentheses(parts: Parts) -> Node:
    return Node(*extent([parts[parts.index("(")], parts[parts.index(")")]]))


def _refuse_locals_in_constants(value: ValueNode) -> None:
    pending: list[Sequence[OperandNode]] = [] if value.form is Form.METADATA else [value.operands]
    while pending:
        for operand in pending.pop():
            if operand.value.form is Form.LOCAL:
                raise MalformedError(
                    "expected a constant: a local value cannot be part of one", operand.value
                )
            pending.append(operand.value.operands)
