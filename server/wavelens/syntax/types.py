"""LLVM types. Each is interned by its canonical text, so compare them with `is`."""

from collections.abc import Sequence
from typing import TypeVar
from weakref import WeakValueDictionary

_FLOAT_BITS = {
    "half": 16,
    "bfloat": 16,
    "float": 32,
    "double": 64,
    "x86_fp80": 80,
    "fp128": 128,
    "ppc_fp128": 128,
}


class Type:
    """Any type; by itself, one without parts such as `void`, `label` or `token`."""

    __slots__ = ("__weakref__", "text")

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return self.text

    @property
    def scalar(self) -> "Type":
        """A vector's element type, or else the type itself."""
        return self

    def with_scalar(self, scalar: "Type") -> "Type":
        """The same number of elements, of another type."""
        return scalar


class IntType(Type):
    __slots__ = ("bits",)

    def __init__(self, bits: int) -> None:
        super().__init__(f"i{bits}")
        self.bits = bits


class FloatType(Type):
    __slots__ = ("bits",)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.bits = _FLOAT_BITS[name]


class PointerType(Type):
    """Typed pointers read as opaque ones, as in LLVM. A symbolic address space is a string."""

    __slots__ = ("address_space",)

    def __init__(self, address_space: int | str) -> None:
        super().__init__(f"ptr addrspace({address_space})" if address_space else "ptr")
        self.address_space = address_space


class VectorType(Type):
    __slots__ = ("count", "element", "scalable")

    def __init__(self, count: int, element: Type, scalable: bool) -> None:
        super().__init__(f"<{'vscale x ' * scalable}{count} x {element}>")
        self.count = count
        self.element = element
        self.scalable = scalable

    @property
    def scalar(self) -> Type:
        return self.element

    def with_scalar(self, scalar: Type) -> Type:
        return vector(self.count, scalar, self.scalable)


class ArrayType(Type):
    __slots__ = ("count", "element")

    def __init__(self, count: int, element: Type) -> None:
        super().__init__(f"[{count} x {element}]")
        self.count = count
        self.element = element


class StructType(Type):
    __slots__ = ("fields", "is_packed")

    def __init__(self, fields: Sequence[Type], packed: bool) -> None:
        body = f"{{ {', '.join(field.text for field in fields)} }}" if fields else "{}"
        super().__init__(f"<{body}>" if packed else body)
        self.fields = tuple(fields)
        self.is_packed = packed


class FunctionType(Type):
    __slots__ = ("parameters", "result", "variadic")

    def __init__(self, result: Type, parameters: Sequence[Type], variadic: bool) -> None:
        spelled = [parameter.text for parameter in parameters] + ["..."] * variadic
        super().__init__(f"{result} ({', '.join(spelled)})")
        self.result = result
        self.parameters = tuple(parameters)
        self.variadic = variadic


class NamedType(Type):
    """`%name`. Only the module knows its body."""

    __slots__ = ()


_T = TypeVar("_T", bound=Type)
_interned: WeakValueDictionary[str, Type] = WeakValueDictionary()


def _intern(new: _T) -> _T:
    known = _interned.setdefault(new.text, new)
    assert isinstance(known, type(new))
    return known


def simple(name: str) -> Type:
    if name in _FLOAT_BITS:
        return _intern(FloatType(name))
    if name[0] == "i" and name[1:].isdigit():
        return integer(int(name[1:]))
    return _intern(Type(name))


def integer(bits: int) -> IntType:
    return _intern(IntType(bits))


def pointer(address_space: int | str = 0) -> PointerType:
    return _intern(PointerType(address_space))


def vector(count: int, element: Type, scalable: bool = False) -> VectorType:
    return _intern(VectorType(count, element, scalable))


def vector_or_scalar(count: int, element: Type) -> Type:
    return element if count == 1 else vector(count, element)


def array(count: int, element: Type) -> ArrayType:
    return _intern(ArrayType(count, element))


def struct(fields: Sequence[Type], packed: bool = False) -> StructType:
    return _intern(StructType(fields, packed))


def function(result: Type, parameters: Sequence[Type], variadic: bool = False) -> FunctionType:
    return _intern(FunctionType(result, parameters, variadic))


def named(name: str) -> NamedType:
    return _intern(NamedType(f"%{name}"))


def member(aggregate: Type, index: int) -> Type:
    """The type of an array's or struct's member; UNKNOWN if it has no such member."""
    if isinstance(aggregate, ArrayType) and index < aggregate.count:
        return aggregate.element
    if isinstance(aggregate, StructType) and index < len(aggregate.fields):
        return aggregate.fields[index]
    return UNKNOWN


UNKNOWN = simple("?")
VOID, LABEL, METADATA, TOKEN = map(simple, ("void", "label", "metadata", "token"))
HALF, BFLOAT, FLOAT, DOUBLE = map(simple, ("half", "bfloat", "float", "double"))
I1, I8, I16, I32, I64 = map(integer, (1, 8, 16, 32, 64))
PTR = pointer()
