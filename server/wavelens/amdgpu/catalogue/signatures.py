"""An intrinsic's signature, and whether a call fits it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from wavelens.amdgpu.catalogue.notation import TypeVariable, read_type
from wavelens.syntax.types import FloatType, IntType, PointerType, StructType, Type, VectorType

_OVERLOAD = re.compile(r"\$(\d)")
_KIND_PHRASES = {
    "anyint": "an integer or a vector of integers",
    "anyfloat": "a floating-point type or a vector of one",
    "anyvector": "a vector",
    "anyptr": "a pointer",
}


class IfDivergent(Enum):
    """What becomes of a divergent value in an operand that the hardware reads from a scalar register."""

    WATERFALL = "the compiler emits a waterfall loop, with one pass for each distinct value"
    ONE_LANE = "one lane's value is used for the whole wave"


@dataclass(frozen=True, slots=True)
class Parameter:
    index: int
    type: Type
    """A `TypeVariable` if it is overloaded."""
    name: str | None
    is_immediate: bool
    if_divergent: IfDivergent | None
    """None if any value will do."""


@dataclass(frozen=True, slots=True)
class Mismatch:
    message: str
    argument_index: int | None = None
    """None if the fault is in the result type or the number of arguments."""


@dataclass(frozen=True, slots=True)
class Signature:
    overloads: tuple[str, ...]
    """What each `$N` accepts: any, anyint, anyfloat, anyvector or anyptr."""
    result: Type
    parameters: tuple[Parameter, ...]
    is_variadic: bool
    versions: frozenset[int]
    """The LLVM versions that accept this form."""

    def takes(self, argument_count: int) -> bool:
        expected = len(self.parameters)
        return argument_count >= expected if self.is_variadic else argument_count == expected

    def mismatches(self, return_type: Type, argument_types: Sequence[Type]) -> list[Mismatch]:
        """All that is wrong with a call of these types."""
        return self._match(return_type, argument_types)[1]

    def overloaded_types(self, return_type: Type, argument_types: Sequence[Type]) -> list[Type] | None:
        """What each `$N` is in a call of these types; None if the call does not fit."""
        bound, mismatches = self._match(return_type, argument_types)
        if mismatches or len(bound) < len(self.overloads):
            return None
        return [bound[number] for number in range(len(self.overloads))]

    def describe(self, name: str) -> str:
        """Such as `T @llvm.amdgcn.readlane(T %value, i32 %lane)`."""
        return f"{self._spell(self.result)} @{name}({', '.join(self.parameter_labels())})"

    def parameter_labels(self) -> list[str]:
        """Each parameter as `describe` prints it."""
        labels = [
            self._spell(each.type) + " immarg" * each.is_immediate + (f" %{each.name}" if each.name else "")
            for each in self.parameters
        ]
        return labels + ["..."] * self.is_variadic

    def constraints(self) -> list[str]:
        """What the type variables of `describe` stand for, such as `T: a pointer`."""
        return [
            f"{self._spell(read_type(f'${number}'))}: {_KIND_PHRASES.get(kind, 'any type')}"
            for number, kind in enumerate(self.overloads)
        ]

    def _spell(self, pattern: Type) -> str:
        return _OVERLOAD.sub("T" if len(self.overloads) == 1 else r"T\1", pattern.text)

    def _match(self, return_type: Type, arguments: Sequence[Type]) -> tuple[dict[int, Type], list[Mismatch]]:
        if not self.takes(len(arguments)):
            count = len(self.parameters)
            wanted = f"{'at least ' * self.is_variadic}{count} argument{'s' * (count != 1)}"
            return {}, [Mismatch(f"takes {wanted}, not {len(arguments)}")]
        bound: dict[int, Type] = {}
        mismatches = []
        for pattern, actual, parameter in self._pairs(return_type, arguments):
            if expected := self._unmet(pattern, actual, bound):
                mismatches.append(_mismatch(parameter, expected, actual))
        return bound, mismatches

    def _pairs(
        self, return_type: Type, arguments: Sequence[Type]
    ) -> Iterator[tuple[Type, Type, Parameter | None]]:
        patterns, actuals = _fields(self.result), _fields(return_type)
        if not (patterns and len(patterns) == len(actuals)):
            patterns, actuals = (self.result,), (return_type,)
        for pattern, actual in zip(patterns, actuals, strict=True):
            yield pattern, actual, None
        for parameter, actual in zip(self.parameters, arguments, strict=False):
            yield parameter.type, actual, parameter

    def _unmet(self, pattern: Type, actual: Type, bound: dict[int, Type]) -> str | None:
        """What was expected, if `actual` is not that. A named type may stand for anything."""
        expected = pattern
        if isinstance(pattern, TypeVariable):
            kind = self.overloads[pattern.number]
            if pattern.number not in bound and not (_has_name(actual) or is_of_kind(actual, kind)):
                return _KIND_PHRASES[kind]
            expected = bound.setdefault(pattern.number, actual)
        return (
            None if actual is expected or _has_name(actual) or _has_name(expected) else self._spell(expected)
        )


def _fields(type: Type) -> tuple[Type, ...]:
    return type.fields if isinstance(type, StructType) else ()


def _has_name(type: Type) -> bool:
    return "%" in type.text


def is_of_kind(type: Type, kind: str) -> bool:
    """Whether an overload of this kind takes the type. `anyint` and `anyfloat` take vectors too."""
    match kind:
        case "anyint":
            return isinstance(type.scalar, IntType)
        case "anyfloat":
            return isinstance(type.scalar, FloatType)
        case "anyvector":
            return isinstance(type, VectorType)
        case "anyptr":
            return isinstance(type, PointerType)
    return True


def _mismatch(parameter: Parameter | None, expected: str, actual: Type) -> Mismatch:
    if parameter is None:
        return Mismatch(f"returns {expected}, not {actual}")
    name = f" ({parameter.name})" if parameter.name else ""
    return Mismatch(
        f"takes {expected} as argument {parameter.index + 1}{name}, not {actual}", parameter.index
    )
