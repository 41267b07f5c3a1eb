"""Swaps a fixed file in for the old one in one step, so that no kill or power cut leaves half of either."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path

from wavelens.cli.errors import UsageError
from wavelens.cli.signals import uninterrupted


class _Refusal(Exception):
    """Its message completes "not fixed, because ..."."""


def fingerprint(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def save(path: str, data: bytes, expected: bytes) -> None:
    """Raises UsageError, with the file as it was, unless it still has the `expected` fingerprint."""
    try:
        target = Path(path).resolve()
        _require_replaceable(target)
        with uninterrupted():
            _replace(target, data, expected)
    except _Refusal as refusal:
        raise UsageError(f"{path}: not fixed, because {refusal}") from None
    except OSError as error:
        raise UsageError(f"{path}: {(error.strerror or str(error)).lower()}, so it was not fixed") from None


def _require_replaceable(target: Path) -> None:
    if not target.is_file() or not os.access(target, os.W_OK):
        raise _Refusal("it is not a writable file")
    if (links := target.stat().st_nlink) > 1:
        raise _Refusal(f"it has {links} hard links, which a new file would part; fix a copy, or use --diff")
    if not os.access(target.parent, os.W_OK):
        raise _Refusal("its folder is read-only, so it cannot be replaced in one step; use --diff")


def _replace(target: Path, data: bytes, expected: bytes) -> None:
    descriptor, temporary = tempfile.mkstemp(dir=target.parent, prefix=".wavelens-")
    try:
        with open(descriptor, "wb") as stream:
            _copy_owner(target, temporary)
            shutil.copystat(target, temporary)  # Access control lists too. Writing then renews the time.
            stream.write(data)
            stream.flush()
            os.fsync(descriptor)
        if fingerprint(target.read_bytes()) != expected:
            raise _Refusal("it changed while it was being checked; run --fix again")
        os.replace(temporary, target)
    finally:
        Path(temporary).unlink(missing_ok=True)


def _copy_owner(original: Path, copy: str) -> None:
    wanted, own = original.stat(), os.stat(copy)
    if (own.st_uid, own.st_gid) != (wanted.st_uid, wanted.st_gid):
        try:
            os.chown(copy, wanted.st_uid, wanted.st_gid)
        except OSError:
            raise _Refusal("a new file could not be given its owner and group; use --diff") from None
