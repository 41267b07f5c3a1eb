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

    def printed_by_llvm(self):
        """What llvm-dis-22 makes of each accepted file. That is nothing where it fails."""
        paths, run = self.accepted(), Llvm().run
        bitcode = [self._bitcode_of(path) for path in paths]
        # Starting llvm-dis takes longer than its work, so it gets many files, up to one that fails.
        while missing := [each for each in bitcode if not each.with_suffix(".ll").exists()]:
            if run("llvm-dis", *missing).returncode:
                next(each for each in missing if not each.with_suffix(".ll").exists()).with_suffix(
                    ".ll"
                ).touch()
        printed = (each.with_suffix(".ll").read_text(encoding="latin-1") for each in bitcode)
        return zip(paths, printed, strict=True)

    @cached_property
    def _folder(self):
        """For what LLVM makes of these very files."""
        stamps = [(str(path), path.stat().st_mtime_ns) for path in self.files()]
        return self._cache.mkdir(f"corpus-{_digest(stamps)}")

    def _bitcode_of(self, path):
        return self._folder / f"{_digest(str(path))}.bc"

    @cached_property
    def _accepted(self):
        needs.program("llvm-as-22")
        import fcntl  # Late, since Windows lacks it.

        paths, run, done = self.files(), Llvm().run, self._folder / "done"
        # Each of pytest's workers needs the list, and only one should make it.
        with open(self._folder / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not done.exists():
                with ThreadPoolExecutor(2) as pool:
                    list(pool.map(lambda path: run("llvm-as", "-o", self._bitcode_of(path), path), paths))
                done.touch()
        return {str(path) for path in paths if self._bitcode_of(path).exists()}


def _digest(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
