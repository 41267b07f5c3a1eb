"""Which overloads and immediates of an intrinsic each processor takes.

A row of `forms.tsv` belongs to a family of intrinsics, and each of its entries is `form=verdicts`. A form is
either the overloaded types, as in `<8 x float>;<8 x half>`, or one immediate, as in `size 16`. Types with
`;unused` after them are for a call whose result nothing uses.
"""

import re
from collections.abc import Sequence

from wavelens.amdgpu.catalogue.notation import read_type
from wavelens.amdgpu.catalogue.support import Support, support_in, table
from wavelens.amdgpu.processors import Processor
from wavelens.caches import bounded_cache
from wavelens.syntax.types import Type

UNUSED = ";unused"
OTHER_TYPES = "other types"
"""The form that stands for all unlisted types, in a family whose instructions have fixed shapes."""

_WITH_AN_INDEX = 4
_IMMEDIATE = re.compile(r"(\w+) (\d+)")
_SPELLING_ONLY = re.compile(r"\.ptr(?=\.)|\.(?:[123]d|cube)(?:array)?(?:msaa)?$")


def family_of(base: str) -> str:
    """Neither an image's dimension nor how a buffer is addressed bears on what else a call takes."""
    return _SPELLING_ONLY.sub("", base).replace("struct.", "raw.")


def types_form(overloads: Sequence[Type], is_used: bool = True) -> str:
    return ";".join(each.text for each in overloads) + UNUSED * (not is_used)


def immediate_form(name: str, value: int) -> str:
    return f"{name} {value}"


class Forms:
    """The probed forms of one family."""

    def __init__(self, row: str) -> None:
        self._verdicts = dict(entry.split("=") for entry in row.split("\t"))
        self.immediates = sorted({each[1] for each in map(_IMMEDIATE.fullmatch, self._verdicts) if each})
        """The names of the parameters whose values were probed."""

    def of_types(
        self, overloads: Sequence[Type], is_used: bool, processor: Processor, wave_size: int | None
    ) -> Support:
        row = self._verdicts.get(types_form(overloads, is_used)) or self._verdicts.get(types_form(overloads))
        if row is None and len(overloads) == _WITH_AN_INDEX:
            # The index of a sparse matrix is the one operand that may well have a type that was not tried.
            matrices = list(overloads[:-1])
            if any(each[:-1] == matrices for each in self.types_taken(processor, wave_size)):
                return Support.UNKNOWN
        return support_in(row or self._verdicts.get(OTHER_TYPES), processor, wave_size)

    def of_immediate(self, name: str, value: int, processor: Processor) -> Support:
        return support_in(self._verdicts.get(immediate_form(name, value)), processor)

    def types_taken(self, processor: Processor, wave_size: int | None) -> list[list[Type]]:
        forms = (form for form in self._taken(processor, wave_size) if not _IMMEDIATE.fullmatch(form))
        return [[*map(read_type, form.split(";"))] for form in forms if not form.endswith(UNUSED)]

    def values_taken(self, name: str, processor: Processor) -> list[int]:
        found = map(_IMMEDIATE.fullmatch, self._taken(processor, None))
        return [int(each[2]) for each in found if each and each[1] == name]

    def _taken(self, processor: Processor, wave_size: int | None) -> list[str]:
        rows = self._verdicts.items()
        return [form for form, row in rows if support_in(row, processor, wave_size) is Support.COMPILES]


@bounded_cache(2048)
def forms_of(base: str) -> Forms | None:
    """None if every processor that has the intrinsic takes every form that was tried."""
    row = table("forms").get(family_of(base))
    return Forms(row) if row else None
