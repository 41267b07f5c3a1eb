"""Keeps each file's outcome in the user's cache folder, under a digest of all that it depends on.

The cache only saves time. Whatever goes wrong with it counts as a miss, and is not reported.
"""

import hashlib
import os
import pickle
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

import wavelens
from wavelens.cli.check_file import Job, Outcome
from wavelens.cli.compiled import may_be_in_cache
from wavelens.cli.files import STDIN
from wavelens.text.limits import MAX_FILE_BYTES
from wavelens.toolchain.files import read_ordinary_bytes

MAX_BYTES = 100 * 2**20

# A file takes up whole blocks, however small it is.
_BLOCK_BYTES = 4096
_DIGEST_BYTES = hashlib.sha256().digest_size
_NEIGHBOURS = (".json", ".ttgir", ".amdgcn")


def key_of(job: Job) -> str | None:
    """None if the job does more than read an ordinary file."""
    if job.fix or job.diff or job.llc or job.path == STDIN:
        return None
    path = Path(job.path)
    try:
        parts: list[object] = [_program(), job, _digest_of(path)]
        if may_be_in_cache(job.path):
            present = [each for each in map(path.with_suffix, _NEIGHBOURS) if os.path.lexists(each)]
            # The times count too, since assembly that is older than its IR is stale.
            parts += ((each.suffix, _digest_of(each), each.stat().st_mtime_ns) for each in present)
            parts.append(path.stat().st_mtime_ns)
    except OSError:
        return None
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def find(key: str) -> Outcome | None:
    entry = _folder() / key
    try:
        data = entry.read_bytes()
    except OSError:
        return None
    digest, payload = data[:_DIGEST_BYTES], data[_DIGEST_BYTES:]
    if digest != _seal(key, payload):
        return None
    with suppress(OSError):
        os.utime(entry)  # So that `trim` keeps what is in use.
    outcome: Outcome = pickle.loads(payload)
    return outcome


def keep(key: str, outcome: Outcome) -> None:
    payload = pickle.dumps(outcome)
    with suppress(OSError):
        _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=_folder(), delete=False) as file:
            file.write(_seal(key, payload) + payload)
        os.replace(file.name, _folder() / key)


def trim() -> None:
    """Deletes the entries that have gone unused for longest, until the rest fit in `MAX_BYTES`."""
    entries = []
    with suppress(OSError), os.scandir(_folder()) as listing:
        for entry in listing:
            with suppress(OSError):
                status = entry.stat(follow_symlinks=False)
                entries.append((status.st_mtime_ns, max(status.st_size, _BLOCK_BYTES), entry.path))
    room = MAX_BYTES
    for _, size, path in sorted(entries, reverse=True):
        room -= size
        if room < 0:
            with suppress(OSError):
                os.unlink(path)


def _folder() -> Path:
    return user_cache_path("wavelens", appauthor=False) / "results"


def _seal(key: str, payload: bytes) -> bytes:
    return hashlib.sha256(key.encode() + payload).digest()


def _digest_of(path: Path) -> bytes:
    return hashlib.sha256(read_ordinary_bytes(path, MAX_FILE_BYTES)).digest()


@cache
def _program() -> bytes:
    """Changes with any file of wavelens, since a checkout changes without a new version number."""
    stamps = []
    for folder, subfolders, names in os.walk(os.path.dirname(wavelens.__file__)):
        subfolders[:] = (each for each in subfolders if each != "__pycache__")
        for path in (os.path.join(folder, name) for name in names):
            status = os.stat(path)
            stamps.append((path, status.st_size, status.st_mtime_ns))
    return hashlib.sha256(ascii((wavelens.__version__, sys.version, sorted(stamps))).encode()).digest()
