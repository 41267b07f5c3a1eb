"""Real .ll files, read in place."""

import hashlib
from functools import cached_property

from tests.support import needs
from tests.support.llvm import Llvm


class Corpus:
    def __init__(self, root, cache):
        self.root = root
        self._cache = cache

    def files(self, folder="."):
        found = sorted((self.root / folder).rglob("*.ll"))
        assert found, f"no .ll files under {folder}"
        return found

    def triton(self):
        return self.files("triton-3.6") + self.files("triton-3.9")

    def accepted(self, folder="."):
        """The files that llvm-as-22 accepts."""
        return [path for path in self.files(folder) if str(path) in self._accepted]

    @staticmethod
    def read(path):
        return path.read_bytes().decode("utf-8", "surrogateescape")

    @cached_property
    def _accepted(self):
        needs.program("llvm-as-22")
        stamps = [(str(path), path.stat().st_mtime_ns) for path in self.files()]
        key = "corpus/" + hashlib.sha256(repr(stamps).encode()).hexdigest()
        accepted = self._cache.get(key, None)
        if accepted is None:
            run = Llvm().run
            accepted = [path for path, _ in stamps if not run("llvm-as", "-disable-output", path).returncode]
            self._cache.set(key, accepted)
        return set(accepted)
