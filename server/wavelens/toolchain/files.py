"""Reads files whose names come from untrusted input."""

import errno
import os
import stat
from pathlib import Path


def read_ordinary_file(path: Path, max_bytes: int) -> str:
    """Raises OSError for a device, a pipe, a folder or a file that is too large, without opening it."""
    _require_ordinary(path.stat(), max_bytes)
    # Should the file be swapped for a pipe just now, opening it still must not wait for a writer.
    with open(
        path, "rb", opener=lambda name, flags: os.open(name, flags | getattr(os, "O_NONBLOCK", 0))
    ) as file:
        _require_ordinary(os.fstat(file.fileno()), max_bytes)
        return file.read(max_bytes).decode("utf-8-sig", "replace")


def _require_ordinary(status: os.stat_result, max_bytes: int) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "not an ordinary file")
    if status.st_size > max_bytes:
        raise OSError(errno.EFBIG, f"larger than {max_bytes:,} bytes")
