"""Finds and reads IR files, keeping every byte."""

import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wavelens.cli.errors import UsageError, describe
from wavelens.cli.not_ir import HOW_TO_GET_IR, refusal_of
from wavelens.text.limits import MAX_FILE_BYTES, TOO_LARGE

STDIN = "-"

_SUFFIXES = (".ll", ".llir")
_BOM = "\ufeff"


class Source(NamedTuple):
    path: str
    text: str
    bom: str

    @property
    def data(self) -> bytes:
        return (self.bom + self.text).encode("utf-8", "surrogateescape")


def path_of(path: str) -> Path | None:
    return None if path == STDIN else Path(path)


def current_folder() -> Path | None:
    """None if it has been deleted."""
    try:
        return Path.cwd()
    except FileNotFoundError:
        return None


def folder_of(path: str) -> Path | None:
    if os.path.isabs(path):
        return Path(os.path.normpath(path)).parent
    current = current_folder()
    return current if current is None or path == STDIN else Path(os.path.abspath(path)).parent


def ir_files_in(path: str, problems: list[str]) -> list[str]:
    """A folder's ordinary, visible IR files; anything else stands for itself."""
    if path == STDIN or not os.path.isdir(path):
        return [path]
    found = list(_search(path, problems))
    if not found:
        problems.append(f"{path}: this folder holds no .ll or .llir file; {HOW_TO_GET_IR}")
    return found


def _search(path: str, problems: list[str]) -> Iterator[str]:
    for folder, folders, names in os.walk(
        path, onerror=lambda error: problems.append(describe(error.filename, error))
    ):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        wanted = (name for name in sorted(names) if name.endswith(_SUFFIXES) and not name.startswith("."))
        found = (os.path.join(folder, name) for name in wanted)
        yield from (each.removeprefix(f".{os.sep}") for each in found if _is_ordinary(each))


def _is_ordinary(path: str) -> bool:
    """A file that cannot be looked at counts, so that reading it reports why. A dangling link does not."""
    try:
        return stat.S_ISREG(os.stat(path).st_mode)
    except OSError as error:
        return isinstance(error, PermissionError)


def read_source(path: str) -> Source:
    try:
        if path != STDIN and os.path.getsize(path) > MAX_FILE_BYTES:
            raise UsageError(f"{path}: {TOO_LARGE}")
        with open(sys.stdin.fileno() if path == STDIN else path, "rb", closefd=path != STDIN) as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(describe(path, error)) from None
    if len(data) > MAX_FILE_BYTES:
        raise UsageError(f"{path}: {TOO_LARGE}")
    if refusal := refusal_of(path, data):
        raise UsageError(f"{path}: {refusal}")
    text = data.decode("utf-8", "surrogateescape")
    return Source(path, text.removeprefix(_BOM), _BOM if text.startswith(_BOM) else "")
