"""Sees through the names of types."""

from contextlib import suppress

from wavelens.ir.scope import Scope
from wavelens.syntax import types
from wavelens.syntax.types import ArrayType, FunctionType, NamedType, StructType, Type, VectorType

_MAX_DEPTH = 20
_MAX_LENGTH = 10_000


class UnknownTypeError(Exception):
    """The type is undefined, opaque or broken, or depends on the data layout: nothing can be said."""


class NamedTypes:
    """With no scope, every name is taken for a struct of its own, with no members."""

    def __init__(self, scope: Scope | None) -> None:
        self._scope = scope
        self._plain: dict[Type, Type] = {}

    def plain(self, type: Type, depth: int = 0) -> Type:
        """The type with aliases such as `%word = type i32` replaced. A named struct stays as it is."""
        text = type.text
        if self._scope is None or not ("%" in text or "?" in text or '"' in text):
            return type
        if type not in self._plain:
            expanded = self._expand(type, depth + 1) if depth < _MAX_DEPTH else types.UNKNOWN
            if expanded is types.UNKNOWN or len(expanded.text) > _MAX_LENGTH:
                raise UnknownTypeError
            self._plain[type] = expanded
        return self._plain[type]

    def body(self, type: Type) -> Type:
        """Like `plain`, but gives a named struct's members."""
        type = self.plain(type)
        return self._scope.resolve(type) if self._scope else type

    def differ(self, first: Type, second: Type) -> bool:
        return first is not second and self.plain(first) is not self.plain(second)

    def certainly_differ(self, first: Type, second: Type) -> bool:
        with suppress(UnknownTypeError):
            return self.differ(first, second)
        return False

    def _expand(self, type: Type, depth: int) -> Type:
        if isinstance(type, NamedType):
            definition = self._scope and self._scope.statement(type.text)
            body = definition.shape.type if definition else types.UNKNOWN
            # As the type of a call, the name of a function type stands for that function's result.
            if isinstance(body, FunctionType):
                return types.UNKNOWN
            return type if isinstance(body, StructType) else self.plain(body, depth)
        if isinstance(type, VectorType):
            return type.with_scalar(self.plain(type.element, depth))
        if isinstance(type, ArrayType):
            return types.array(type.count, self.plain(type.element, depth))
        if isinstance(type, StructType):
            return types.struct([self.plain(each, depth) for each in type.fields], type.is_packed)
        return type if type.text.startswith("target") and "%" not in type.text else types.UNKNOWN
