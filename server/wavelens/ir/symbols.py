"""Functions and global variables, as the rest of a module sees them."""

import re
from typing import TYPE_CHECKING

from wavelens.caches import bounded_cache
from wavelens.ir.attributes import Attributes
from wavelens.ir.constants import read_constant
from wavelens.ir.values import Value
from wavelens.syntax.names import number_in
from wavelens.syntax.nodes import AttributeNode, Kind
from wavelens.syntax.statement import Shape, Statement
from wavelens.syntax.types import FunctionType, Type

if TYPE_CHECKING:
    from wavelens.ir.scope import Scope

LINKAGES = frozenset(
    {"private", "internal", "available_externally", "linkonce", "weak", "common", "appending"}
    | {"extern_weak", "linkonce_odr", "weak_odr", "external"}
)

_CONVENTION = re.compile(r"(?:amdgpu|spir|ptx)_.*|.*(?:cc|_pcs)|cc[0-9]+")


class Symbol:
    """Attribute groups and metadata are read through the scope that asked, which records the look-ups."""

    __slots__ = ("_scope", "_statement")

    def __init__(self, statement: Statement, scope: "Scope") -> None:
        self._statement = statement
        self._scope = scope

    @property
    def name(self) -> str:
        """Without the `@`."""
        return self._statement.name or ""

    @property
    def linkage(self) -> str:
        """`external` if none is written."""
        return next((word for word in self._statement.shape.words if word in LINKAGES), "external")

    @property
    def qualifiers(self) -> tuple[str, ...]:
        """The words before the type, such as `internal`, `hidden` or `externally_initialized`."""
        return self._statement.shape.words

    def has_metadata(self, kind: str) -> bool:
        return any(each.kind == kind for each in self._statement.node.attachments)

    def metadata(self, kind: str) -> list[Value] | None:
        return self._scope.metadata(self._statement, kind)


class Prototype(Symbol):
    """A `declare`, or the first line of a `define`."""

    __slots__ = ()

    @property
    def is_declaration(self) -> bool:
        return self._statement.shape.kind is Kind.DECLARE

    @property
    def is_broken(self) -> bool:
        """Only a function's own `prototype` can be: a look-up by name skips those that do not parse."""
        return self._statement.problem is not None

    @property
    def type(self) -> FunctionType | None:
        """None if it is broken."""
        type = self._statement.shape.type
        return type if isinstance(type, FunctionType) else None

    @property
    def calling_convention(self) -> str:
        """`amdgpu_kernel`, `fastcc`, `cc 91` and so on; `ccc` if none is written."""
        node = _convention_in(self._statement.shape)
        if node is None:
            return "ccc"
        if node.word.startswith("cc") and node.word[2:].isdigit():
            return f"cc {node.word[2:]}"
        return " ".join(self._statement.slice(node).split())

    @property
    def attributes(self) -> Attributes:
        result = self._scope.attributes(self._statement, self._statement.node.trailing)
        result.is_complete &= not self.is_broken
        return result

    @property
    def return_attributes(self) -> Attributes:
        return self._scope.attributes(self._statement, self._statement.node.leading)

    def text_with_parameters(self, parameters: str) -> str:
        """The declaration as it is written, with other text between its parentheses."""
        statement = self._statement
        assert statement.node.argument_list
        start, end = statement.offsets(statement.node)
        opening, closing = statement.offsets(statement.node.argument_list)
        return f"{statement.text[start:opening]}({parameters}){statement.text[closing:end]}"

    def parameter_attributes(self, index: int) -> Attributes:
        """Empty past the last parameter."""
        parameters = self._statement.node.parameters
        nodes = parameters[index].attributes if index < len(parameters) else ()
        return self._scope.attributes(self._statement, nodes)


class GlobalVariable(Symbol):
    __slots__ = ()

    @property
    def value_type(self) -> Type:
        return self._statement.shape.type

    @property
    def is_constant(self) -> bool:
        return self._statement.shape.opcode == "constant"

    @property
    def address_space(self) -> int | str:
        """A symbolic one, as in `addrspace("G")`, is a string with its quotes."""
        written = self._scope.attributes(self._statement, self._statement.node.leading).words
        space = written.get("addrspace", "0")
        return number_in(space) if number_in(space) >= 0 else space

    @property
    def alignment(self) -> int | None:
        """In bytes, if it is written."""
        written = self._scope.attributes(self._statement, self._statement.node.trailing).words
        number = number_in(written.get("align", ""))
        return number if number > 0 else None

    @property
    def initializer(self) -> Value | None:
        """None if the variable is only declared."""
        operands = self._statement.node.operands
        return read_constant(self._statement, operands[0]) if operands else None


def states_a_convention(shape: Shape) -> bool:
    return _convention_in(shape) is not None


@bounded_cache(8192)
def _convention_in(shape: Shape) -> AttributeNode | None:
    return next((node for node in shape.node.leading if _CONVENTION.fullmatch(node.word)), None)
