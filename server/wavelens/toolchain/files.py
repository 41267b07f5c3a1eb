"""Reads files whose names come from untrusted input."""

import errno
import os
import stat
import sys
from pathlib import Path

from wavelens.toolchain.errors import ToolchainError

# Copying a folder gives its files new times, in any order.
COPYING_SECONDS = 1


def read_neighbour(path: Path, suffix: str, max_bytes: int) -> str | None:
    """The file of the same name with that suffix, if there is one. Raises ToolchainError."""
    try:
        return read_ordinary_file(path.with_suffix(suffix), max_bytes)
    except FileNotFoundError:
        return None
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise ToolchainError(f"{path.with_suffix(suffix)}: {reason}, so it is ignored") from None


def read_ordinary_file(path: Path, max_bytes: int) -> str:
    return read_ordinary_bytes(path, max_bytes).decode("utf-8-sig", "replace")


def read_ordinary_bytes(path: Path, max_bytes: int) -> bytes:
    """Raises OSError for a device, a pipe, a folder or a file that is too large, without opening it."""
    return _read(path, max_bytes, max_bytes)


def read_head(path: Path, length: int) -> bytes:
    return _read(path, sys.maxsize, length)


def _read(path: Path, max_bytes: int, length: int) -> bytes:
    _require_ordinary(path.stat(), max_bytes)
    # Should the file be swapped for a pipe just now, opening it still must not wait for a writer.
    with open(
        path, "rb", opener=lambda name, flags: os.open(name, flags | getattr(os, "O_NONBLOCK", 0))
    ) as file:
        status = os.fstat(file.fileno())
        _require_ordinary(status, max_bytes)
        return file.read(min(status.st_size, length))


def _require_ordinary(status: os.stat_result, max_bytes: int) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "not an ordinary file")
    if status.st_size > max_bytes:
        raise OSError(errno.EFBIG, f"larger than {max_bytes:,} bytes")
