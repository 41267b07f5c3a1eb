"""What a Python file held when each of its builds was made.

Triton records no checksum. But a build that is newer than the file was made from the text that the file has
now, so that text's digests are noted then, and they show any later edit.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wavelens.toolchain.builds.folders import keep, own_folder
from wavelens.toolchain.builds.stored import StoredBuild
from wavelens.toolchain.files import read_ordinary_file

_FILE_NAME = "history.json"
_MAX_BYTES = 20_000_000
_MOST_BUILDS = 10_000


class Digests(NamedTuple):
    of_kernel: str
    """With the functions that it calls in the same file."""
    of_file: str


class History:
    """If its file cannot be read or written, it only knows less."""

    def __init__(self, source: Path) -> None:
        self._source = source
        self._digests: dict[str, Digests] = {}
        self._is_saved = True
        with suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
            stored = json.loads(read_ordinary_file(own_folder(source) / _FILE_NAME, _MAX_BYTES))
            self._digests = {key: Digests(*map(str, digests)) for key, digests in stored.items()}

    def of(self, build: StoredBuild) -> Digests | None:
        return self._digests.get(_key(build))

    def note(self, build: StoredBuild, digests: Digests) -> None:
        self._digests[_key(build)] = digests
        self._is_saved = False

    def save(self) -> None:
        if not self._is_saved:
            self._is_saved = True
            self._digests = dict(list(self._digests.items())[-_MOST_BUILDS:])
            with suppress(OSError):
                keep(self._source, _FILE_NAME, json.dumps(self._digests))


def _key(build: StoredBuild) -> str:
    return f"{build.written_ns} {build.path}"
