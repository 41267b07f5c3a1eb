"""Writes a fixed file back, keeping its owner, permissions and links, and any save made in the meantime."""

import hashlib
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from wavelens.cli.errors import UsageError, describe
from wavelens.cli.signals import uninterrupted


def fingerprint(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def save(path: str, data: bytes, expected: bytes) -> None:
    """Raises UsageError, with the file as it was, unless it still has the `expected` fingerprint."""
    target = Path(path).resolve()
    try:
        if not target.is_file() or not os.access(target, os.W_OK):
            raise UsageError(f"{path}: not a writable file, so it was not fixed")
        with uninterrupted():
            if not _replace(path, target, data, expected):
                _overwrite(path, target, data, expected)
    except OSError as error:
        raise UsageError(f"{describe(path, error)}, so it was not fixed") from None


def _replace(path: str, target: Path, data: bytes, expected: bytes) -> bool:
    """Swaps in a new file in one step. False if a new file could not be all that the old one is."""
    status = target.stat()
    if status.st_nlink > 1 or not os.access(target.parent, os.W_OK):
        return False
    descriptor, temporary = tempfile.mkstemp(dir=target.parent, prefix=".wavelens-")
    try:
        with open(descriptor, "wb") as stream:
            own = os.fstat(descriptor)
            if (own.st_uid, own.st_gid) != (status.st_uid, status.st_gid):
                try:
                    os.chown(temporary, status.st_uid, status.st_gid)
                except OSError:
                    return False
            shutil.copystat(target, temporary)  # Access control lists too. Writing then renews the time.
            stream.write(data)
            stream.flush()
            os.fsync(descriptor)
        _require_unchanged(path, target.read_bytes(), expected)
        os.replace(temporary, target)
    finally:
        Path(temporary).unlink(missing_ok=True)
    return True


def _overwrite(path: str, target: Path, data: bytes, expected: bytes) -> None:
    """The file grows first, so that a full disk is met before any old byte is lost."""
    with open(target, "r+b", buffering=0) as stream:
        old = stream.read()
        _require_unchanged(path, old, expected)
        try:
            _write_at(stream, len(old), data[len(old) :])
            _write_at(stream, 0, data[: len(old)])
            stream.truncate(len(data))
            os.fsync(stream.fileno())
        except OSError:
            stream.truncate(len(old))
            with suppress(OSError):
                _write_at(stream, 0, old)
            raise


def _write_at(stream: BinaryIO, offset: int, data: bytes) -> None:
    stream.seek(offset)
    while data:
        data = data[stream.write(data) :]


def _require_unchanged(path: str, data: bytes, expected: bytes) -> None:
    if fingerprint(data) != expected:
        raise UsageError(f"{path}: changed while it was being checked, so it was not fixed; run --fix again")
