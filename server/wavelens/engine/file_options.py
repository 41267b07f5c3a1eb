"""What a file's own comments say: RUN lines, and file-wide `; wavelens:` entries."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from wavelens.amdgpu.target import Claim, Origin, claims_of_run_lines
from wavelens.amdgpu.workgroups import parse_workgroup_size
from wavelens.syntax.directives import Entry, read_directive


class FileOptions(NamedTuple):
    claims: list[Claim]
    llvm_version: int | None
    ignored: frozenset[str]


def read_file_options(comments: Sequence[str]) -> FileOptions:
    first: dict[str, Entry] = {}
    ignored: set[str] = set()
    for directive in filter(None, map(read_directive, comments)):
        for entry in directive.entries:
            first.setdefault(entry.key, entry)
            if entry.key == "ignore-file":
                ignored.update(entry.names)
    cpu, wave_size, version = map(first.get, ("mcpu", "wave-size", "llvm-version"))
    shape = None
    with suppress(KeyError, ValueError):  # The `invalid-comment` rule reports a bad one.
        shape = parse_workgroup_size(first["workgroup-size"].value)
    comment = Claim(
        Origin.COMMENT,
        cpu.value if cpu else None,
        wave_size.number if wave_size else None,
        workgroup_size=shape,
    )
    claims = [comment, *claims_of_run_lines(comments)]
    return FileOptions(claims, version.number if version else None, frozenset(ignored))
