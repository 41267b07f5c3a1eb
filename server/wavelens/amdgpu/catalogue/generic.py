"""LLVM's own intrinsics, such as `llvm.fma`: their names, and the signatures that LLVM 22 gives them."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from wavelens.amdgpu.catalogue.notation import TypeVariable, read_type
from wavelens.amdgpu.catalogue.signatures import Mismatch, Parameter, Signature
from wavelens.amdgpu.intrinsics import PREFIX, base_name
from wavelens.amdgpu.tables import read_table
from wavelens.caches import bounded_cache
from wavelens.syntax import types
from wavelens.syntax.near_misses import nearest_word
from wavelens.syntax.types import Type

_TARGETS = "(targets)"
# The numbers of arguments that earlier versions took. LLVM rewrites such a call as it reads it.
_OLDER_COUNTS = {
    **dict.fromkeys(("llvm.ctlz", "llvm.cttz"), (1,)),
    **dict.fromkeys(("llvm.lifetime.start", "llvm.lifetime.end", "llvm.coro.end"), (2,)),
    **dict.fromkeys(
        ("llvm.masked.load", "llvm.masked.store", "llvm.masked.gather", "llvm.masked.scatter"), (4,)
    ),
    **dict.fromkeys(("llvm.ptr.annotation", "llvm.var.annotation"), (4,)),
    **dict.fromkeys(("llvm.memcpy", "llvm.memmove", "llvm.memset"), (5,)),
    "llvm.objectsize": (2, 3),
}
_UPGRADED_NAMES = (
    "llvm.dbg.addr",
    "llvm.experimental.",
    "llvm.flt.rounds",
    "llvm.invariant.group.barrier",
    "llvm.stackprotectorcheck",
)
_LONGEST_NAME = 200


class Derived(NamedTuple):
    """A type that follows from an overloaded one: its element, or the same length of another scalar."""

    number: int
    """The overload that stands in for it in the signature."""
    source: int
    scalar: Type | None
    """None for the element."""


class GenericIntrinsic(NamedTuple):
    name: str
    signature: Signature
    derived: Sequence[Derived]

    def has_older_form(self, argument_count: int) -> bool:
        return argument_count in _OLDER_COUNTS.get(self.name, ())

    def mismatch(self, result: Type, arguments: Sequence[Type]) -> Mismatch | None:
        bound = self.signature.overloaded_types(result, arguments)
        if bound is None:
            return next(iter(self.signature.mismatches(result, arguments)), None)
        for number, source, scalar in self.derived:
            wanted = bound[source].with_scalar(scalar) if scalar else bound[source].scalar
            if bound[number] is not wanted:
                places = (each.index for each in self.signature.parameters if each.type.text == f"${number}")
                index = next(places, None)
                role = f"returns {wanted}" if index is None else f"takes {wanted} as argument {index + 1}"
                return Mismatch(f"{role}, not {bound[number]}", index)
        return None


@bounded_cache(4096)
def generic_intrinsic(callee: str) -> GenericIntrinsic | None:
    """As LLVM finds it: by the longest name that fits, after which an overloaded one may have any suffix."""
    name = callee[:_LONGEST_NAME]
    while name and name not in _rows():
        name = name.rpartition(".")[0]
    is_overloaded = bool(name) and not _rows()[name].startswith(";")
    return _read(name) if name and (name == callee or is_overloaded) else None


@bounded_cache(4096)
def is_unknown_generic(callee: str) -> bool:
    """Whether it starts with `llvm.`, belongs to no target, and is none of LLVM 22's own."""
    return (
        callee.startswith("llvm.")
        and generic_intrinsic(callee) is None
        and callee.split(".")[1] not in _rows()[_TARGETS].split()
    )


def may_be_upgraded(callee: str) -> bool:
    return callee.startswith(_UPGRADED_NAMES)


def nearest_generic(callee: str) -> str | None:
    """The callee with one slip in its name mended, and its suffix kept."""
    if callee.startswith(stem := PREFIX.removesuffix(".")):  # The dot is missing or mistyped.
        guesses = (PREFIX + callee[len(stem) + skipped :] for skipped in (0, 1))
        if meant := next(filter(base_name, guesses), None):
            return meant
    words = callee[:_LONGEST_NAME].split(".")
    for count in range(len(words), 1, -1):
        if meant := nearest_word(".".join(words[:count]), _names()):
            mended = ".".join([meant, *words[count:]])
            return meant if is_unknown_generic(mended) else mended
    return None


@cache
def _rows() -> dict[str, str]:
    return read_table("generic")


@cache
def _names() -> frozenset[str]:
    return frozenset(_rows().keys() - {_TARGETS} | {"llvm.amdgcn"})


@cache
def _read(name: str) -> GenericIntrinsic:
    kinds, results, *listed = _rows()[name].split(";")
    overloads, derived = kinds.split(), []

    def read(text: str) -> Type:
        scalar, is_shaped, source = text.partition(" shaped like $")
        if text.startswith("element of $"):
            derived.append(Derived(len(overloads), int(text.removeprefix("element of $")), None))
        elif is_shaped:
            derived.append(Derived(len(overloads), int(source), read_type(scalar)))
        elif text != "any":
            return read_type(text)
        overloads.append("any")
        return TypeVariable(len(overloads) - 1)

    fields = [read(each) for each in results.split("|")]
    parameters = tuple(
        Parameter(index, read(text.removesuffix(" immarg")), None, text.endswith(" immarg"), None)
        for index, text in enumerate(listed)
        if text != "..."
    )
    result = types.struct(fields) if len(fields) > 1 else fields[0]
    signature = Signature(tuple(overloads), result, parameters, "..." in listed, frozenset())
    return GenericIntrinsic(name, signature, derived)
