"""Which intrinsic a callee names, and how it bears on uniformity. The catalogue has the rest."""

import re
from enum import Enum
from functools import cache

from wavelens.amdgpu.tables import read_table
from wavelens.caches import bounded_cache

PREFIX = "llvm.amdgcn."

# LLVM ignores an overload's suffix, so files hold near misses such as `.u8` and `.half`. A word that is
# no type at all is a misspelt name. Struct names may hold any character.
_MANGLING = re.compile(r"(?:\.(?:(?:[abfipuv]|bf|nxv)\d\w*|half|bfloat|float|double|ptr|))*(?:\.sl?_.*)?")


class Divergence(Enum):
    SOURCE = "D"
    ALWAYS_UNIFORM = "U"
    FOLLOWS_OPERANDS = "-"


@cache
def _names() -> dict[str, str]:
    """Each name's row: its divergence, then `*` if it takes a type suffix."""
    return read_table("names")


@bounded_cache(4096)
def base_name(callee: str) -> str | None:
    """`llvm.amdgcn.readlane.i32` gives `readlane`. None if no LLVM has such an AMDGPU intrinsic."""
    if not callee.startswith(PREFIX):
        return None
    names = _names()
    name = base = callee.removeprefix(PREFIX)
    while base and base not in names:
        base = base.rpartition(".")[0]
    if not base:
        return None
    takes_suffix = names[base].endswith("*")
    return base if base == name or (takes_suffix and is_type_suffix(name[len(base) :])) else None


def is_type_suffix(text: str) -> bool:
    """Whether text such as `.v4f32.i32` reads as the mangled types at the end of a name."""
    return bool(_MANGLING.fullmatch(text))


def divergence_of(base: str) -> Divergence:
    """LLVM's verdict, the more cautious one where versions differ. An unknown name is a source."""
    return Divergence(_names().get(base, "D")[0])


def base_names() -> list[str]:
    """Every known name, removed ones included, in alphabetical order."""
    return list(_names())
