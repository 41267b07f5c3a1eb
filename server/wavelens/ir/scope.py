"""How a segment's code sees its module. Every look-up is recorded, so results can be invalidated."""

from collections.abc import Iterable

from wavelens.caches import bounded_cache
from wavelens.ir.attributes import Attributes
from wavelens.ir.constants import read_constant
from wavelens.ir.module import Definition, Module
from wavelens.ir.values import Value
from wavelens.syntax import types
from wavelens.syntax.names import canonical, unquote
from wavelens.syntax.nodes import AttributeNode, Kind, ValueNode
from wavelens.syntax.segment import Segment
from wavelens.syntax.statement import Statement
from wavelens.syntax.types import Type

_MAX_ALIASES = 200


class Scope:
    def __init__(self, module: Module, segment: Segment) -> None:
        self.module = module
        self.segment = segment
        self.consulted: set[str] = set()
        """Results built on this scope hold until one of these keys changes."""
        self.has_searched = False
        """Whether they may depend on the bodies of other functions."""

    def definition(self, key: str) -> Definition | None:
        """Where the definition stands must not go into a cached result: it moves without notice."""
        self.consulted.add(key)
        return self.module.definition(key)

    def statement(self, key: str) -> Statement | None:
        """The definition, if there is one and it parses."""
        found = self.definition(key)
        return found.statement if found and not found.statement.problem else None

    def statements_with(self, text: str) -> frozenset[Statement]:
        """Searches the whole module. Any edit to a segment that holds `text` outdates the results."""
        self.consulted.add(text)
        self.has_searched = True
        return self.module.statements_with(text)

    @property
    def triple(self) -> str | None:
        found = self.statement("triple")
        return unquote(found.slice(found.node.value)) if found and found.node.value else None

    def attributes(self, statement: Statement, nodes: Iterable[AttributeNode]) -> Attributes:
        """Reads attributes, with the groups that they name."""
        result = Attributes()
        for node in nodes:
            text = statement.slice(node)
            if text[0] != "#":
                result.add(node.word, text)
            elif group := self.statement("#" + canonical(text[1:])):
                result.update(_read_group(group))
            else:
                result.is_complete = False
        return result

    def function_header(self, name: str) -> Statement | None:
        """The `define` or `declare` of a function, by its name without the `@`."""
        found = self.statement(f"@{name}")
        return found if found and found.shape.kind in (Kind.DEFINE, Kind.DECLARE) else None

    def metadata(self, statement: Statement, kind: str) -> list[Value] | None:
        """The elements of the tuple attached as `!kind`; None if there is none, or it cannot be read."""
        node = next((each.value for each in statement.node.attachments if each.kind == kind), None)
        if node is not None and not node.operands and statement.slice(node)[1:].isdigit():
            definition = self.statement("!" + canonical(statement.slice(node)[1:]))
            if definition is None or not isinstance(definition.node.value, ValueNode):
                return None
            statement, node = definition, definition.node.value
        return [read_constant(statement, operand) for operand in node.operands] if node else None

    def resolve(self, type: Type) -> Type:
        """A named type's body, UNKNOWN if it has none; any other type as it is."""
        for _ in range(_MAX_ALIASES):
            if not isinstance(type, types.NamedType):
                return type
            definition = self.statement(type.text)
            type = definition.shape.type if definition else types.UNKNOWN
        return types.UNKNOWN


@bounded_cache(256)
def _read_group(group: Statement) -> Attributes:
    result = Attributes()
    for node in group.node.trailing:
        text = group.slice(node)
        if text[0] != "#":
            result.add(node.word, text)
    return result
