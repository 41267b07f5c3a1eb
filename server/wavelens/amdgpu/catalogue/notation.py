"""Types as the catalogue's tables write them, and as the names of intrinsics do."""

import re
from functools import cache

from wavelens.syntax import types
from wavelens.syntax.types import ArrayType, IntType, NamedType, PointerType, StructType, Type, VectorType

_FLOAT_MANGLING = {
    "half": "f16",
    "bfloat": "bf16",
    "float": "f32",
    "double": "f64",
    "x86_fp80": "f80",
    "fp128": "f128",
    "ppc_fp128": "ppcf128",
}
_VECTOR = re.compile(r"<(\d+) x (.+)>")
_POINTER = re.compile(r"ptr(?: addrspace\((\d+)\))?")
_PLAIN_NAME = re.compile(r"%[A-Za-z_$.][\w$.]*")


class TypeVariable(Type):
    """`$N`, which stands for a signature's overloaded type N."""

    __slots__ = ("number",)

    def __init__(self, number: int) -> None:
        super().__init__(f"${number}")
        self.number = number


@cache
def read_type(text: str) -> Type:
    """Reads a type from a table. Those hold only scalars, pointers, vectors, `$N` and flat structs."""
    if text.startswith("$"):
        return TypeVariable(int(text[1:]))
    if text.startswith("{"):
        return types.struct([read_type(field) for field in text.strip("{ }").split(", ")])
    if vector := _VECTOR.fullmatch(text):
        return types.vector(int(vector[1]), read_type(vector[2]))
    if pointer := _POINTER.fullmatch(text):
        return types.pointer(int(pointer[1] or 0))
    return types.simple(text)


def mangle(type: Type) -> str | None:
    """The type as it appears in an intrinsic's name: `<4 x float>` is `v4f32`. None if that is not known."""
    if isinstance(type, IntType):
        return type.text
    if isinstance(type, PointerType):
        return f"p{type.address_space}" if isinstance(type.address_space, int) else None
    if isinstance(type, StructType):
        parts = [mangle(field) for field in type.fields]
        return None if None in parts else f"sl_{''.join(filter(None, parts))}s"
    if isinstance(type, ArrayType | VectorType):
        prefix = "a" if isinstance(type, ArrayType) else "nxv" if type.scalable else "v"
        element = mangle(type.element)
        return element and f"{prefix}{type.count}{element}"
    if isinstance(type, NamedType):
        return f"s_{type.text[1:]}s" if _PLAIN_NAME.fullmatch(type.text) else None
    return "isVoid" if type is types.VOID else _FLOAT_MANGLING.get(type.text)
