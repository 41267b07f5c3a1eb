"""The words that LLVM's parser knows. `words.tsv` is generated from LLVM 22's headers."""

import os
from functools import cache

from wavelens.syntax.near_misses import nearest_word

TABLE = os.path.join(os.path.dirname(__file__), "words.tsv")

# What the headers of LLVM 22 do not list, since only earlier or later versions have it, or it is upgraded.
_ALSO = {
    "function attributes": """
        argmemonly inaccessiblememonly inaccessiblemem_or_argmemonly readnone readonly writeonly align
        denormal_fpenv flatten noipa nooutline
    """,
    "parameter attributes": "nocapture",
    "attributes of pointers": "nocapture",
    "attributes with an argument": "denormal_fpenv",
    "conventions": "webkit_jscc",
    "keywords": "no_sanitize_address no_sanitize_hwaddress sanitize_address_dyninit elementwise prefalign",
}


@cache
def words_of(group: str) -> frozenset[str]:
    """Such as `parameter attributes`, `conventions` or `DW_TAG`."""
    return frozenset(f"{_rows()[group]} {_ALSO.get(group, '')}".split())


@cache
def all_words() -> frozenset[str]:
    places = ("function", "parameter", "result")
    return words_of("keywords").union(*(words_of(f"{place} attributes") for place in places))


def word_meant(written: str, expected: frozenset[str]) -> str | None:
    """The word that an unknown one is a slip for, by preference one that may stand in its place."""
    return nearest_word(written, expected) or nearest_word(written, all_words())


@cache
def _rows() -> dict[str, str]:
    with open(TABLE, encoding="utf-8") as file:
        return dict(row.split("\t") for row in file.read().splitlines() if not row.startswith("#"))
