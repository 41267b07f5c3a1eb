"""The constraint string of inline assembly, matched with the types of its call."""

from typing import NamedTuple

from wavelens.caches import bounded_cache
from wavelens.syntax import types
from wavelens.syntax.types import StructType, Type


class Constraint(NamedTuple):
    code: str
    """Without its prefixes: `v` for `=&v`, and `{s[0:1]}` for `~{s[0:1]}`."""
    is_output: bool
    is_clobber: bool
    is_indirect: bool
    is_label: bool

    @property
    def is_result(self) -> bool:
        return self.is_output and not self.is_indirect

    @property
    def is_argument(self) -> bool:
        return not (self.is_result or self.is_clobber or self.is_label)


@bounded_cache(1024)
def read_constraints(text: str) -> tuple[Constraint, ...]:
    return tuple(map(_read, text.split(","))) if text else ()


def result_types(result: Type, count: int) -> tuple[Type, ...]:
    """The type of each output. Several outputs come back as the fields of a struct."""
    if count > 1 and isinstance(result, StructType):
        return result.fields
    return () if result is types.VOID else (result,)


def _read(text: str) -> Constraint:
    code = text.lstrip("=~!*&%")
    prefix = text[: len(text) - len(code)]
    return Constraint(
        code, prefix.startswith("="), prefix.startswith("~"), "*" in prefix, prefix.startswith("!")
    )
