"""Lets callers that still hold a type's text use the catalogue, until they pass the type itself."""

from wavelens.amdgpu.catalogue import notation
from wavelens.syntax import types
from wavelens.syntax.types import Type


def as_type(type: Type | str) -> Type:
    if isinstance(type, str):
        return types._interned.get(type) or notation.read_type(type)
    return type


def mangle(text: str) -> str | None:
    return notation.mangle(as_type(text))
