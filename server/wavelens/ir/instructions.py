"""Local values and their uses."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from wavelens.caches import bounded_cache
from wavelens.ir.attributes import Attributes
from wavelens.ir.constants import IntConstant, read_value
from wavelens.ir.signatures import CallSignature, signature_of
from wavelens.ir.sites import Site
from wavelens.ir.symbols import Prototype
from wavelens.ir.values import InlineAsm, Unresolved, Value
from wavelens.syntax import types
from wavelens.syntax.names import canonical, number_in, unquote
from wavelens.syntax.nodes import Form, Node, OperandNode, ParameterNode, Role, ValueNode
from wavelens.syntax.statement import Shape, Statement
from wavelens.syntax.types import Type
from wavelens.text.span import SegmentSpan

if TYPE_CHECKING:
    from wavelens.ir.function import Block, Function


class Local(Value):
    """An argument or an instruction."""

    __slots__ = ("index", "line", "name", "statement", "users")

    name: str | None
    """As LLVM names it, without the `%`: implicit numbers are filled in. None if it has no result."""
    index: int
    """Its place in `Function.locals`, for analyses that keep their results in lists."""
    users: list["Instruction"]
    """One entry per use, in source order. Uses in metadata and debug records do not count."""
    statement: Statement
    line: int

    @property
    def function(self) -> "Function":
        raise NotImplementedError

    @property
    def text(self) -> str:
        return f"%{self.name}"

    @property
    def span(self) -> SegmentSpan:
        raise NotImplementedError

    @property
    def name_span(self) -> SegmentSpan | None:
        """None if the name is not written."""
        raise NotImplementedError

    @property
    def sole_user(self) -> "Instruction | None":
        """The user, if there is exactly one use."""
        return self.users[0] if len(self.users) == 1 else None

    @property
    def site(self) -> Site:
        """The statement that defines it, which for an argument is the function's header."""
        return Site(self.line, self.statement)

    def span_of(self, node: Node) -> SegmentSpan:
        return self.statement.span(node, self.line)


class Argument(Local):
    __slots__ = ("_function", "node")

    def __init__(self, function: "Function", node: ParameterNode | None, name: str, index: int) -> None:
        self._function = function
        self.node = node
        """None if the header is broken and the argument is only a name in it."""
        self.line, self.statement = function.source.header
        self.type = node.type if node else types.UNKNOWN
        self.name = name
        self.index = index
        self.users = []

    @property
    def function(self) -> "Function":
        return self._function

    @property
    def span(self) -> SegmentSpan:
        return self.span_of(self.node or self.statement.node)

    @property
    def name_span(self) -> SegmentSpan | None:
        return self.span_of(self.node.name) if self.node and self.node.name else None

    @property
    def is_broken(self) -> bool:
        """Whether the header does not parse, so that only the argument's name is known."""
        return self.node is None

    @property
    def attributes(self) -> Attributes:
        return self._function.scope.attributes(self.statement, self.node.attributes if self.node else ())


class Instruction(Local):
    """A statement that does not parse is one too: `is_broken`, with an empty opcode and an UNKNOWN type."""

    __slots__ = ("_operands", "block", "inputs", "opcode")

    inputs: Sequence[Local | None]
    """What `statement.reads` resolve to, None where undefined. Much cheaper than `operands`."""

    def __init__(self, statement: Statement, line: int, block: "Block", index: int) -> None:
        shape = statement.shape
        self.statement = statement
        self.line = line
        self.block = block
        self.index = index
        self.opcode = shape.opcode
        self.type = shape.type
        self.name = statement.name
        self.users = []
        self._operands: list[Operand] | None = None

    def unlink(self) -> None:
        """For `Function.dismantle`."""
        del self.users, self.inputs, self._operands

    @property
    def function(self) -> "Function":
        return self.block.function

    @property
    def is_broken(self) -> bool:
        return not self.opcode

    @property
    def is_terminator(self) -> bool:
        return self.statement.shape.is_terminator

    @property
    def span(self) -> SegmentSpan:
        """From its name to the end of its operation, without attachments."""
        node = self.statement.node
        return self.span_of(Node(node.start, (node.operation or node).end))

    @property
    def name_span(self) -> SegmentSpan | None:
        name = self.statement.node.name
        return self.span_of(name) if name else None

    @property
    def flags(self) -> tuple[str, ...]:
        """The words after the opcode: `nsw`, `volatile`, fast-math flags, a predicate, return attributes."""
        return self.statement.shape.words

    @property
    def form(self) -> Hashable:
        """The same for instructions that differ only in names and numbers, but not in types or indices."""
        return self.statement.shape

    @property
    def predicate(self) -> str:
        """Of an `icmp` or `fcmp`."""
        return self.flags[-1]

    @property
    def operands(self) -> list["Operand"]:
        """Values only, in source order; blocks are in `targets`."""
        if self._operands is None:
            self._operands = [Operand(self, node) for node in self.statement.node.operands]
        return self._operands

    @property
    def targets(self) -> list["Block | None"]:
        """The blocks that it names: successors, or a phi's incoming blocks, one per operand."""
        by_name = self.function.blocks_by_name
        return [by_name.get(name) for name in self.statement.blocks]

    @property
    def target_names(self) -> Sequence[str]:
        """The name behind each of `targets`, without the `%`."""
        return self.statement.blocks

    @property
    def target_count(self) -> int:
        """How many blocks it names, defined or not. Cheaper than `targets`."""
        return len(self.statement.shape.pick_blocks(self.statement.holes))

    @property
    def operand_types(self) -> list[Type]:
        """Much cheaper than `operands`."""
        return [each.type for each in self.statement.node.operands]

    @property
    def input_names(self) -> Sequence[str]:
        """The name behind each of `inputs`, without the `%`."""
        return self.statement.reads

    @property
    def input_types(self) -> Sequence[Type]:
        """What each of `inputs` is used as."""
        return self.statement.shape.read_types

    @property
    def input_blocks(self) -> list["Block | None"]:
        """For each of a phi's `inputs`, the block that it comes from; None if that is not defined."""
        find, holes = self.block.function.blocks_by_name.get, self.statement.holes
        return [find(canonical(holes[hole])) for hole in _label_holes(self.statement.shape)]

    @property
    def source_text(self) -> str:
        """With its indentation and comment, if it has its line to itself. Equal text parses alike."""
        return self.statement.text

    def local_operand(self, index: int) -> Local | None:
        """The local value that this operand is, if any. Much cheaper than `operands`."""
        node = self.statement.node.operands[index].value
        if node.form is not Form.LOCAL or node.mention is None:
            return None
        return self.block.function.values.get(self.statement.name_of(node.mention))

    @property
    def source_element_type(self) -> Type | None:
        """What a `getelementptr` steps over."""
        return self._stated_type("getelementptr")

    @property
    def allocated_type(self) -> Type | None:
        """What an `alloca` makes room for."""
        return self._stated_type("alloca")

    @property
    def allocated_count(self) -> int | None:
        """How many of `allocated_type` an `alloca` makes room for. None if that is not a constant."""
        count = self.operands[0].value if self.operands else IntConstant(types.I32, 1)
        return count.value if self.opcode == "alloca" and isinstance(count, IntConstant) else None

    @property
    def alignment(self) -> int | None:
        """The bytes after the `align` of a load, store, atomic or `alloca`, if it has one."""
        node = self.statement.node.alignment
        number = number_in(self.statement.slice(node)) if node else 0
        return number if number > 0 else None

    @property
    def indices(self) -> Sequence[int]:
        """Of an `extractvalue` or `insertvalue`."""
        return self.statement.node.indices

    @property
    def ordering(self) -> str | None:
        """Such as `monotonic`; None if the instruction is not atomic."""
        return next(iter(self.statement.node.orderings), None)

    @property
    def failure_ordering(self) -> str | None:
        """The second ordering of a `cmpxchg`."""
        return next(iter(self.statement.node.orderings[1:]), None)

    @property
    def sync_scope(self) -> str:
        """Such as `agent`. It is empty if none is written, which means the whole system."""
        node = self.statement.node.sync_scope
        return unquote(self.statement.slice(node)) if node else ""

    @property
    def attachments(self) -> dict[str, str]:
        """Its metadata by kind, as written: `, !dbg !7` gives `{"dbg": "!7"}`."""
        return {each.kind: self.statement.slice(each.value) for each in self.statement.node.attachments}

    @property
    def operation_text(self) -> str:
        """As written, after the `=` and before the attachments."""
        node = self.statement.node
        return self.statement.slice(node.operation or node)

    def literals(self, most_elements: int) -> Iterator[tuple[SegmentSpan, Value]]:
        """The numbers among its operands, and among the first elements of those that are aggregates."""
        for operand in self.statement.node.operands:
            for node in operand.value.operands[:most_elements] or [operand]:
                if node.value.form is Form.NUMBER:
                    yield self.span_of(node.value), read_value(self.statement, node.value, node.type)

    def metadata(self, kind: str) -> list[Value] | None:
        return self.function.scope.metadata(self.statement, kind)

    def resolve(self, node: ValueNode, type: Type) -> Value:
        if node.form is not Form.LOCAL or node.mention is None:
            return read_value(self.statement, node, type)
        local = self.function.values.get(self.statement.name_of(node.mention))
        if local is not None and (
            local.type is type or local.type is types.UNKNOWN or "%" in f"{type}{local.type}"
        ):
            return local
        return Unresolved(type, self.statement.slice(node))

    def _stated_type(self, opcode: str) -> Type | None:
        node = self.statement.node.type_node
        return node.type if node and self.opcode == opcode else None


class Operand:
    """One use of a value."""

    __slots__ = ("node", "type", "user", "value")
    __match_args__ = ("value",)

    def __init__(self, user: Instruction, node: OperandNode) -> None:
        self.user = user
        self.node = node
        self.type = node.type
        self.value = user.resolve(node.value, node.type)

    @property
    def text(self) -> str:
        return self.value.text

    @property
    def span(self) -> SegmentSpan:
        """Of the value alone."""
        return self.user.span_of(self.node.value)

    @property
    def source_text(self) -> str:
        """As written, with its type and attributes."""
        return self.user.statement.slice(self.node)

    @property
    def typed_span(self) -> SegmentSpan:
        """Of the value with its type and attributes."""
        return self.user.span_of(self.node)

    @property
    def attributes(self) -> Attributes:
        return self.user.function.scope.attributes(self.user.statement, self.node.attributes)


class Bundle(NamedTuple):
    tag: str
    operands: list[Operand]


class Call(Instruction):
    """A `call`, `invoke` or `callbr`."""

    __slots__ = ("callee_name",)

    def __init__(self, statement: Statement, line: int, block: "Block", index: int) -> None:
        Instruction.__init__(self, statement, line, block, index)
        self.callee_name = statement.callee_name
        """Without the `@`. None for an indirect call or inline assembly."""

    @property
    def callee(self) -> Value:
        return self.resolve(self._callee_node, types.PTR)

    @property
    def prototype(self) -> Prototype | None:
        """The function that it calls by name, if the module declares or defines it."""
        return self.function.scope.prototype(self.callee_name) if self.callee_name else None

    @property
    def inline_asm(self) -> InlineAsm | None:
        node = self._callee_node
        return InlineAsm(types.PTR, self.statement.slice(node)) if node.form is Form.INLINE_ASM else None

    @property
    def signature(self) -> CallSignature:
        return signature_of(self.statement.shape)

    @property
    def argument_count(self) -> int:
        return self.statement.node.argument_count

    @property
    def tail_marker(self) -> str | None:
        """`tail`, `musttail` or `notail`."""
        return self.statement.node.tail_marker

    @property
    def callee_span(self) -> SegmentSpan:
        return self.span_of(self._callee_node)

    @property
    def arguments(self) -> list[Operand]:
        return self.operands[: self.statement.node.argument_count]

    local_argument = Instruction.local_operand

    @property
    def bundles(self) -> list[Bundle]:
        return [
            Bundle(
                unquote(self.statement.slice(bundle.tag)), [Operand(self, node) for node in bundle.operands]
            )
            for bundle in self.statement.node.bundles
        ]

    @property
    def return_attributes(self) -> Attributes:
        """At the call site."""
        return self.function.scope.attributes(self.statement, self.statement.node.leading)

    @property
    def own_attributes(self) -> Attributes:
        """Function attributes, at the call site."""
        return self.function.scope.attributes(self.statement, self.statement.node.trailing)

    @property
    def attributes(self) -> Attributes:
        """Function attributes, of the call site and of the callee's declaration together."""
        scope = self.function.scope
        name = self.callee_name
        header = scope.function_header(name) if name else None
        result = scope.attributes(header, header.node.trailing) if header else Attributes()
        result.update(self.own_attributes)
        return result

    @property
    def _callee_node(self) -> ValueNode:
        node = self.statement.node.callee
        assert node
        return node


def by_signature(calls: list[Call]) -> dict[CallSignature, list[Call]]:
    by_shape = defaultdict(list)
    for call in calls:
        by_shape[call.statement.shape].append(call)
    return {signature_of(shape): alike for shape, alike in by_shape.items()}


@bounded_cache(1024)
def _label_holes(phi: Shape) -> list[int]:
    """The hole that has the label of each entry whose value is local."""
    labels = (mention.hole for mention in phi.node.mentions if mention.role is Role.BLOCK)
    entries = zip(labels, phi.node.operands, strict=True)
    return [hole for hole, entry in entries if entry.value.form is Form.LOCAL]
