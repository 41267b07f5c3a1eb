"""Finds the builds under a folder. An editor keeps asking, so an unchanged folder is not listed again."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from wavelens.engine.steps import Steps
from wavelens.toolchain.builds.stored import StoredBuild, stamp_of_build

MOST_FOLDERS = 100_000

_NOT_SEARCHED = ("node_modules", "site-packages", "__pycache__")
# Some file systems keep times this coarsely, so a folder could change again and keep its time.
_SETTLED_AFTER_NS = 2 * 10**9


class _Listing(NamedTuple):
    changed_ns: int | None
    folders: list[str]
    builds: list[str]


class BuildSearch:
    def __init__(self) -> None:
        self.was_cut_short = False
        self._listings: dict[str, _Listing] = {}
        self._builds: dict[str, StoredBuild] = {}

    def builds_in(self, places: Sequence[Path]) -> Steps[list[StoredBuild]]:
        """A file stands for its own build. An unchanged build is the same object as the last time."""
        listings: dict[str, _Listing] = {}
        builds: dict[str, StoredBuild] = {}
        waiting = list(dict.fromkeys(map(os.path.realpath, reversed(places))))
        named = [_ir_path(each) for each in reversed(waiting) if os.path.isfile(each)]
        builds.update((path, self._build_at(path)) for path in named)
        while waiting and len(listings) < MOST_FOLDERS:
            folder = waiting.pop()
            if folder not in listings:
                listing = listings[folder] = self._listing_of(folder)
                waiting += reversed(listing.folders)
                for path in listing.builds:
                    builds[path] = self._build_at(path)
                    yield
            yield
        self._listings, self._builds, self.was_cut_short = listings, builds, bool(waiting)
        return list(builds.values())

    def _build_at(self, path: str) -> StoredBuild:
        stamp, known = stamp_of_build(path), self._builds.get(path)
        return known if known and known.stamp == stamp else StoredBuild(Path(path), stamp)

    def _listing_of(self, folder: str) -> _Listing:
        try:
            changed_ns = os.stat(folder).st_mtime_ns
            if (known := self._listings.get(folder)) and known.changed_ns == changed_ns:
                return known
            with os.scandir(folder) as scanned:
                entries = sorted(
                    (each for each in scanned if each.name[0] != "."), key=lambda each: each.name
                )
            inner = [each for each in entries if each.is_dir(follow_symlinks=False)]
        except OSError:
            return _Listing(None, [], [])
        builds = (_ir_path(each.path) for each in entries if each.name.endswith((".ll", ".llir", ".amdgcn")))
        return _Listing(
            changed_ns if time.time_ns() - changed_ns > _SETTLED_AFTER_NS else None,
            [each.path for each in inner if each.name not in _NOT_SEARCHED],
            list(dict.fromkeys(builds)),
        )


def _ir_path(path: str) -> str:
    """A build is known by its IR's path, even if only its other files are there."""
    stem, suffix = os.path.splitext(path)
    return path if suffix == ".ll" else f"{stem}.llir"
