"""How a segment's code sees its module. Every look-up is recorded, so results can be invalidated."""

from collections.abc import Iterable
from typing import Any

from wavelens.caches import bounded_cache
from wavelens.ir.attributes import Attributes
from wavelens.ir.constants import read_constant
from wavelens.ir.data_layout import AMDGPU_LAYOUT, DataLayout
from wavelens.ir.module import EXCERPT, Definition, Module
from wavelens.ir.sightings import Sightings
from wavelens.ir.symbols import GlobalVariable, Prototype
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
        self.answers: dict[object, tuple[object, int, tuple[Any, ...]]] = {}
        """What editor features have worked out about the segment. It goes when the scope does."""

    def definition(self, key: str) -> Definition | None:
        """Where the definition stands must not go into a cached result: it moves without notice."""
        self.consulted.add(key)
        return self.module.definition(key)

    def statement(self, key: str) -> Statement | None:
        """The definition, if there is one and it parses."""
        self.consulted.add(key)
        found = self.module.definition(key)
        return found.statement if found and not found.statement.problem else None

    def statements_with(self, text: str) -> frozenset[Statement]:
        """Searches the whole module. Any edit to a segment that holds `text` outdates the results."""
        self.consulted.add(text)
        self.has_searched = True
        return self.module.statements_with(text)

    def mentions(self, text: str) -> bool:
        """Whether any statement of the module holds the text."""
        return bool(self.statements_with(text))

    def sightings(self, text: str) -> Sightings:
        return Sightings(self.statements_with(text))

    @property
    def excerpt_start(self) -> Segment | None:
        self.consulted.add(EXCERPT)
        return self.module.excerpt_start

    @property
    def may_lack_definitions(self) -> bool:
        """Whether the module is a pass's dump or an excerpt. Ask only once something is found missing."""
        return self.module.is_partial or self.excerpt_start is not None

    @property
    def triple(self) -> str | None:
        return self._target_string("triple")

    @property
    def data_layout(self) -> DataLayout:
        """The module's, or AMDGPU's if it states none. Keep it while you work: it remembers its answers."""
        return DataLayout(self._target_string("datalayout") or AMDGPU_LAYOUT, self.resolve)

    def is_broken(self, key: str) -> bool:
        """Whether it has a definition that does not parse."""
        return self.defines(key) and not self.statement(key)

    def defines(self, key: str) -> bool:
        """Whether the module has `@f`, `%T`, `#0` or `!7`, even in a statement that does not parse."""
        return self.definition(key) is not None

    def prototype(self, name: str) -> Prototype | None:
        """A function of the module, by its name without the `@`."""
        found = self.function_header(name)
        return Prototype(found, self._scope_of(f"@{name}")) if found else None

    def variable(self, name: str) -> GlobalVariable | None:
        """A global variable, by its name without the `@`."""
        found = self.statement(f"@{name}")
        if found is None or found.shape.kind is not Kind.VARIABLE:
            return None
        return GlobalVariable(found, self._scope_of(f"@{name}"))

    def metadata_text(self, reference: str) -> str | None:
        """What `!7` is defined as, such as `!{!"exec"}`. Inline metadata stands for itself."""
        name = reference[1:]
        if not name or name[-1] in '})"':
            return reference
        found = self.statement("!" + canonical(name))
        return found.slice(found.node.value) if found and found.node.value else None

    def metadata_elements(self, reference: str) -> list[Value] | None:
        """The elements of the tuple `!7` or `!llvm.module.flags`. A bare `null` is left out."""
        found = self.statement("!" + canonical(reference[1:])) if reference[1:] else None
        if found is None or not isinstance(found.node.value, ValueNode):
            return None
        return [read_constant(found, each) for each in found.node.value.operands]

    def attributes(self, statement: Statement, nodes: Iterable[AttributeNode]) -> Attributes:
        """Reads attributes, with the groups that they name."""
        result = Attributes()
        for node in nodes:
            if node.end - node.start == len(node.word):
                # Most are one word, whose text need not be looked for.
                result.words[node.word] = ""
            elif (hole := statement.shape.group_holes.get(node.start)) is None:
                result.add(node.word, statement.slice(node))
            elif group := self.statement("#" + canonical(statement.holes[hole])):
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
            return self.metadata_elements(statement.slice(node))
        return [read_constant(statement, operand) for operand in node.operands] if node else None

    def resolve(self, type: Type) -> Type:
        """A named type's body, UNKNOWN if it has none; any other type as it is."""
        for _ in range(_MAX_ALIASES):
            if not isinstance(type, types.NamedType):
                return type
            definition = self.statement(type.text)
            type = definition.shape.type if definition else types.UNKNOWN
        return types.UNKNOWN

    def _scope_of(self, key: str) -> "Scope":
        """A definition that a dump inherits is read with the numbers of the dump that it stands in."""
        found = self.module.definition(key) if self.module.inheritance else None
        return Scope(self.module.document.module_of(found.segment), found.segment) if found else self

    def _target_string(self, key: str) -> str | None:
        found = self.statement(key)
        return _string_in(found) if found else None


@bounded_cache(16)
def _string_in(statement: Statement) -> str | None:
    return unquote(statement.slice(statement.node.value)) if statement.node.value else None


@bounded_cache(256)
def _read_group(group: Statement) -> Attributes:
    result = Attributes()
    for node in group.node.trailing:
        text = group.slice(node)
        if text[0] != "#":
            result.add(node.word, text)
    return result
