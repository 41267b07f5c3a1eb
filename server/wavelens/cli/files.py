"""Finds, reads and rewrites IR files, keeping every byte that a fix does not change."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wavelens.cli.errors import UsageError
from wavelens.text.limits import MAX_FILE_BYTES, TOO_LARGE

STDIN = "-"

_SUFFIXES = (".ll", ".llir")
_BOM = "\ufeff"
_REFUSALS = (
    ((b"BC\xc0\xde", b"\xde\xc0\x17\x0b"), "LLVM bitcode, not text; convert it with llvm-dis"),
    ((b"\xff\xfe", b"\xfe\xff"), "UTF-16 text, which LLVM does not read; save it as UTF-8"),
    ((b"\x7fELF",), "an ELF object, not LLVM IR"),
)


class Source(NamedTuple):
    path: str
    text: str
    bom: str


def ir_files_in(path: str, problems: list[str]) -> Iterator[str]:
    """A folder's IR files, outside hidden folders; anything else stands for itself."""
    if path == STDIN or not os.path.isdir(path):
        yield path
        return
    for folder, folders, names in os.walk(
        path, onerror=lambda error: problems.append(_describe(error.filename, error))
    ):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found = (os.path.join(folder, name) for name in sorted(names) if name.endswith(_SUFFIXES))
        yield from (each.removeprefix(f".{os.sep}") for each in found)


def read_source(path: str) -> Source:
    try:
        if path != STDIN and os.path.getsize(path) > MAX_FILE_BYTES:
            raise UsageError(f"{path}: {TOO_LARGE}")
        with open(sys.stdin.fileno() if path == STDIN else path, "rb", closefd=path != STDIN) as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(_describe(path, error)) from None
    if len(data) > MAX_FILE_BYTES:
        raise UsageError(f"{path}: {TOO_LARGE}")
    for signatures, refusal in _REFUSALS:
        if data.startswith(signatures):
            raise UsageError(f"{path}: {refusal}")
    text = data.decode("utf-8", "surrogateescape")
    return Source(path, text.removeprefix(_BOM), _BOM * text.startswith(_BOM))


def write_source(source: Source) -> None:
    """Replaces the file in one step, so that an interruption leaves the old or the new, never a part."""
    target = Path(source.path).resolve()
    try:
        if not target.is_file() or not os.access(target, os.W_OK):
            raise UsageError(f"{source.path}: not a writable file, so it was not fixed")
        descriptor, temporary = tempfile.mkstemp(dir=target.parent, prefix=".wavelens-")
        try:
            with open(descriptor, "wb") as stream:
                stream.write((source.bom + source.text).encode("utf-8", "surrogateescape"))
                stream.flush()
                os.fsync(descriptor)
            shutil.copymode(target, temporary)
            os.replace(temporary, target)
        finally:
            Path(temporary).unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"{_describe(source.path, error)}, so it was not fixed") from None


def _describe(path: str, error: OSError) -> str:
    return f"{path}: {(error.strerror or str(error)).lower()}"
