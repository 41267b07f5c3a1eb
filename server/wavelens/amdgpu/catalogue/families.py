"""Parameter names and a sentence for each intrinsic.

In a list of names, `name@` is a scalar operand that costs a waterfall loop when it is divergent, and `name!`
one that is then read from a single lane.
"""

from collections.abc import Sequence
from functools import cache

from wavelens.amdgpu.catalogue.memory_families import describe_buffer, describe_image
from wavelens.amdgpu.tables import read_table


def summary_of(base: str) -> str | None:
    return _family(base)[0]


def parameter_names(base: str, types: Sequence[str]) -> list[str] | None:
    """The names for the form of `base` that has these parameter types."""
    for choice in _family(base)[1:]:
        # `name:type` tells apart two forms of the same length.
        entries = [entry.partition(":") for entry in (choice or "").split()]
        if len(entries) == len(types) and all(
            wanted in ("", actual) for (_, _, wanted), actual in zip(entries, types, strict=True)
        ):
            return [name for name, _, _ in entries]
    return None


def _family(base: str) -> Sequence[str | None]:
    """The sentence, then one list of names for each form. The longest listed prefix of the name decides."""
    prefix = base
    while prefix and prefix not in _families():
        prefix = prefix.rpartition(".")[0]
    if prefix:
        return _families()[prefix].split("\t")
    return describe_image(base) or describe_buffer(base) or [None]


@cache
def _families() -> dict[str, str]:
    return {name: row for names, row in read_table("families").items() for name in names.split()}
