"""The parsed form of a statement shape.

Offsets are those of the first statement that had the shape. Read a node's text or position
through a `Statement`, which maps them to its own.
"""

from collections.abc import Sequence
from enum import Enum, auto

from wavelens.syntax.types import UNKNOWN, Type


class Kind(Enum):
    # An enum's own hash is computed in Python, and these are looked up for every segment.
    __hash__ = object.__hash__

    INSTRUCTION = auto()
    LABEL = auto()
    DEBUG_RECORD = auto()
    USE_LIST_ORDER = auto()
    CLOSE = auto()
    BROKEN = auto()
    DEFINE = auto()
    DECLARE = auto()
    VARIABLE = auto()
    ALIAS = auto()
    TYPE = auto()
    ATTRIBUTE_GROUP = auto()
    METADATA = auto()
    COMDAT = auto()
    TARGET = auto()
    OTHER = auto()


class Role(Enum):
    """What a name in a statement refers to."""

    VALUE = auto()
    DEBUG_VALUE = auto()
    """A value inside metadata or a use-list order: it does not keep the value alive."""
    BLOCK = auto()
    FOREIGN_BLOCK = auto()
    """The block of a `blockaddress`, in the function that the mention before it names."""
    GLOBAL = auto()
    TYPE = auto()
    ATTRIBUTE_GROUP = auto()
    METADATA = auto()
    COMDAT = auto()


class Form(Enum):
    """How a value is written."""

    LOCAL = auto()
    GLOBAL = auto()
    NUMBER = auto()
    KEYWORD = auto()
    BYTES = auto()
    AGGREGATE = auto()
    SPLAT = auto()
    EXPRESSION = auto()
    INLINE_ASM = auto()
    METADATA = auto()


class Node:
    __slots__ = ("end", "start")

    def __init__(self, start: int, end: int) -> None:
        self.start = start
        self.end = end


class Mention(Node):
    """A name with its sigil. `type` is what a local is used as; `hole` is its place in `Statement.holes`."""

    __slots__ = ("hole", "role", "type")

    def __init__(self, start: int, end: int, role: Role) -> None:
        super().__init__(start, end)
        self.role = role
        self.type = UNKNOWN
        self.hole = -1


class TypeNode(Node):
    __slots__ = ("type",)

    def __init__(self, start: int, end: int, type: Type) -> None:
        super().__init__(start, end)
        self.type = type


class AttributeNode(Node):
    """An attribute, flag, calling convention or linkage. `word` is empty for `#0` and for strings."""

    __slots__ = ("word",)

    def __init__(self, start: int, end: int, word: str) -> None:
        super().__init__(start, end)
        self.word = word


class ValueNode(Node):
    """`word` is the keyword or operator, if there is one."""

    __slots__ = ("flags", "form", "mention", "operands", "stated_type", "word")

    def __init__(
        self, start: int, end: int, form: Form, word: str = "", operands: Sequence["OperandNode"] = ()
    ) -> None:
        super().__init__(start, end)
        self.form = form
        self.word = word
        self.operands = operands
        self.mention: Mention | None = None
        self.flags: Sequence[AttributeNode] = ()
        """Of a constant expression or of inline assembly."""
        self.stated_type: Type | None = None
        """In a constant expression, what a cast gives or what a `getelementptr` steps over."""


class OperandNode(Node):
    """A value with its type. `type_node` is None where the type is implied, as for `b` in `add i32 a, b`."""

    __slots__ = ("attributes", "type", "type_node", "value")

    def __init__(
        self,
        value: ValueNode,
        type: Type,
        type_node: TypeNode | None = None,
        attributes: Sequence[AttributeNode] = (),
    ) -> None:
        super().__init__((type_node or value).start, value.end)
        self.value = value
        self.type = type
        self.type_node = type_node
        self.attributes = attributes
        if value.mention:
            value.mention.type = type


class ParameterNode(Node):
    __slots__ = ("attributes", "name", "type")

    def __init__(
        self, start: int, end: int, type: Type, attributes: Sequence[AttributeNode], name: Node | None
    ) -> None:
        super().__init__(start, end)
        self.type = type
        self.attributes = attributes
        self.name = name


class AttachmentNode(Node):
    """`, !kind value`, with its comma if it has one."""

    __slots__ = ("kind", "value")

    def __init__(self, start: int, end: int, kind: str, value: ValueNode) -> None:
        super().__init__(start, end)
        self.kind = kind
        self.value = value


class BundleNode(Node):
    __slots__ = ("operands", "tag")

    def __init__(self, start: int, end: int, tag: Node, operands: Sequence[OperandNode]) -> None:
        super().__init__(start, end)
        self.tag = tag
        self.operands = operands


class StatementNode(Node):
    """Any statement. A field that its kind lacks keeps the default given here."""

    name: Node | None = None
    """What it defines, with the sigil; a label without its colon."""
    opcode = ""
    """For a top-level entity, its keyword: `global`, `alias`, `triple` and so on."""
    operation: Node | None = None
    """An instruction after its `=` and before its attachments."""
    type: Type = UNKNOWN
    """An instruction's result, a function's signature, a variable's content or a named type's body."""
    type_node: TypeNode | None = None
    """The type that stands by itself, as in a load, call, cast, phi or getelementptr."""
    operands: Sequence[OperandNode] = ()
    """Values in source order. For a call: its arguments, then its bundles' operands, not the callee."""
    leading: Sequence[AttributeNode] = ()
    """Words before the type: flags, a predicate, linkage, calling convention, return attributes."""
    trailing: Sequence[AttributeNode] = ()
    """Function attributes, or the content of an attribute group."""
    attachments: Sequence[AttachmentNode] = ()
    indices: Sequence[int] = ()
    alignment: Node | None = None
    """The number after an instruction's `align`."""
    orderings: tuple[str, ...] = ()
    """An atomic's ordering. A `cmpxchg` has a second one, for when it fails."""
    sync_scope: Node | None = None
    """The string inside `syncscope(...)`."""
    parameters: Sequence[ParameterNode] = ()
    callee: ValueNode | None = None
    tail_marker: str | None = None
    argument_count = 0
    argument_list: Node | None = None
    """The parentheses of a call or function header, and all between them."""
    bundles: Sequence[BundleNode] = ()
    value: Node | None = None
    """A metadata definition's body, or the string of `target triple`."""
    mentions: Sequence[Mention] = ()
    """Every name that it uses, in source order."""
    debug_nodes: Sequence[Node] = ()
    """Each `!DILocation(...)` or the like that is not inside another, with its `distinct`."""
    fixed: Sequence[Node] = ()
    """Stretches whose text went into this node, and so cannot vary within the shape."""

    def __init__(self, start: int, end: int, kind: Kind) -> None:
        super().__init__(start, end)
        self.kind = kind

    @property
    def attributed_values(self) -> list["ParameterNode | OperandNode"]:
        """The parameters and arguments that have attributes."""
        values: list[ParameterNode | OperandNode] = [*self.parameters, *self.operands]
        return [each for each in values if each.attributes]

    @property
    def all_attributes(self) -> list[AttributeNode]:
        """Its own, then those of its parameters and arguments."""
        inner = (attribute for each in self.attributed_values for attribute in each.attributes)
        return [*self.leading, *self.trailing, *inner]
