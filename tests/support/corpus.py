"""Real .ll files, read in place."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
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
        import fcntl  # Late, since Windows lacks it.

        # Each of pytest's workers needs the list, and only one should make it.
        with open(self._cache.mkdir("corpus") / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            accepted = self._cache.get(key, None)
            if accepted is None:
                paths, run = [path for path, _ in stamps], Llvm().run
                with ThreadPoolExecutor(2) as pool:
                    ran = pool.map(lambda path: run("llvm-as", "-disable-output", path), paths)
                    accepted = [path for path, each in zip(paths, ran, strict=True) if not each.returncode]
                self._cache.set(key, accepted)
        return set(accepted)
