"""Which builds were made from a source file, and whether each still holds for its text."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from wavelens.engine.steps import Steps
from wavelens.ir.debug_info import Frame, Frames, is_absolute
from wavelens.toolchain.builds.folders import own_folder, triton_folders
from wavelens.toolchain.builds.history import Digests, History
from wavelens.toolchain.builds.search import MOST_FOLDERS, BuildSearch
from wavelens.toolchain.builds.stored import Fault, StoredBuild, without_dumped_copies
from wavelens.toolchain.debug_summary import DebugSummary
from wavelens.toolchain.files import COPYING_SECONDS
from wavelens.toolchain.source_text import Places, SourceText
from wavelens.toolchain.sources import SourceMap, is_library, own_frame, read_source_text, recorded_paths

_COPYING_NS = COPYING_SECONDS * 10**9


class Standing(Enum):
    """Each value is shown to the user."""

    CURRENT = "current"
    UNCONFIRMED = "built before the file was last saved"
    """It fits the text, but nothing shows that no constant has changed."""
    SUPERSEDED = "superseded"
    """It fits the text, but the file has been edited since, and the kernel has been built again."""
    STALE = "stale"


class SourceBuild(NamedTuple):
    stored: StoredBuild
    recorded: frozenset[str]
    """The paths by which its debug information names the source."""
    kernels: dict[str, Frame]
    """Those that the source defines. There are none if it only has functions that they call."""
    standing: Standing

    @property
    def is_shown(self) -> bool:
        return self.standing in (Standing.CURRENT, Standing.UNCONFIRMED)

    def may_have_line(self, line: int) -> bool:
        """Only Triton's builds are skimmed for their lines."""
        places = self.stored.summary.places if self.stored.summary else {}
        lines = {number for path in self.recorded for number, _ in places.get(path, ())}
        return not lines or line in lines or any(each.line == line for each in self.kernels.values())

    def frames_here(self, frames: Frames) -> Frames:
        return tuple(each for each in frames if each.line and each.path in self.recorded)

    def frame_here(self, frames: Frames) -> Frame | None:
        return own_frame(self.frames_here(frames))


class Survey(NamedTuple):
    builds: list[SourceBuild]
    """The newest first."""
    skipped: list[tuple[Path, Fault]]
    remark: str | None = None


def default_places(source: Path, workspace: Sequence[Path]) -> list[Path]:
    if source.suffix.lower() == ".py":
        return triton_folders()
    inside = [each for each in workspace if source.absolute().is_relative_to(each)]
    return [own_folder(source), *(inside or [source.parent])]


class BuildsOfSource:
    """Asking again reads only the builds that have changed."""

    def __init__(self, source: Path, search: BuildSearch | None = None) -> None:
        self._source = Path(os.path.realpath(source))
        self._search = search or BuildSearch()
        self._history = History(source)
        self._surveyed: list[StoredBuild] = []

    def have_changed(self, places: Sequence[Path]) -> Steps[bool]:
        """Whether any build, of whichever source, has come, gone or changed since the last survey."""
        return (yield from self._search.builds_in(places)) != self._surveyed

    def survey(self, text: SourceText, places: Sequence[Path], source_map: SourceMap = ()) -> Steps[Survey]:
        """`text` may have edits that are not saved."""
        matcher, builds, skipped = _Matcher(self._source, text, source_map), [], []
        self._surveyed = yield from self._search.builds_in(places)
        for stored in without_dumped_copies(self._surveyed):
            if stored.summary and stored.summary.kernels:
                build = matcher.match(stored, stored.summary)
                if build and stored.fault is None:
                    builds.append(build)
                elif build and stored.fault:
                    skipped.append((stored.path, stored.fault))
            elif not stored.is_ir_alone and text.line_defining(stored.path.stem):
                is_whole = stored.stamp.ir and stored.kernels and stored.kernels[0].place is None
                skipped.append(
                    (stored.path, stored.fault or (Fault.NO_LINES if is_whole else Fault.UNFINISHED))
                )
            yield
        builds.sort(key=lambda build: build.stored.written_ns, reverse=True)
        remark = f"the search for builds stopped after {MOST_FOLDERS:,} folders"
        return Survey(
            self._dated(builds, text) if text.is_python else builds,
            skipped,
            remark if self._search.was_cut_short else None,
        )

    def _dated(self, builds: list[SourceBuild], text: SourceText) -> list[SourceBuild]:
        """A Python file can change and keep every position, as when a block size does. Only times tell."""
        try:
            saved_ns = self._source.stat().st_mtime_ns
        except OSError:
            saved_ns = 0
        saved = read_source_text(self._source) or text
        # A copy of the file with its builds gives them all new times, in any order.
        is_copy = all(each.stored.written_ns < saved_ns + _COPYING_NS for each in builds)
        rivals: dict[object, list[tuple[SourceBuild, Digests | None]]] = defaultdict(list)
        dated = {}
        for build in builds:
            stored, digests = build.stored, self._history.of(build.stored)
            if digests is None and stored.written_ns >= saved_ns:
                self._history.note(stored, digests := _digests(saved, build))
            elif digests is None and is_copy and stored.written_ns >= saved_ns - _COPYING_NS:
                digests = _digests(saved, build)
            if digests and digests.of_kernel != _digests(text, build).of_kernel:
                dated[stored] = Standing.STALE
            elif build.is_shown:
                assert stored.summary
                rivals[tuple(stored.summary.kernels.values()), stored.mcpu].append((build, digests))
        self._history.save()
        for group in rivals.values():
            dated.update(_standings(group, saved.digest))
        return [each._replace(standing=dated.get(each.stored, each.standing)) for each in builds]


def _standings(
    rivals: list[tuple[SourceBuild, Digests | None]], present: str
) -> Iterator[tuple[StoredBuild, Standing]]:
    """Of one kernel's builds for one GPU, those of the present file count, or else those of the latest."""
    versions = [digests and digests.of_file for _, digests in rivals]
    wanted = present if present in versions else versions[0]
    for (build, digests), version in zip(rivals, versions, strict=True):
        if version != wanted:
            yield build.stored, Standing.SUPERSEDED
        elif digests is None:
            yield build.stored, Standing.UNCONFIRMED


def _digests(text: SourceText, build: SourceBuild) -> Digests:
    assert build.stored.summary
    places = build.stored.summary.places.get(min(build.recorded), frozenset())
    return Digests(text.digest_of_functions_at(places), text.digest)


class _Matcher:
    """For one survey. Many builds name the same files, which are then looked at once."""

    def __init__(self, source: Path, text: SourceText, source_map: SourceMap) -> None:
        self._source = source
        self._text = text
        self._source_map = source_map
        self._real_paths: dict[str, Path | None] = {}
        self._texts: dict[Path, SourceText | None] = {}

    def match(self, stored: StoredBuild, summary: DebugSummary) -> SourceBuild | None:
        verdicts = {file: self._fit_of(file, stored, summary) for file in summary.files}
        fits = {file.path: fit for file, fit in verdicts.items() if fit is not None}
        if not fits:
            return None
        others = (each for each in summary.files if each.path not in fits and not is_library(each))
        is_current = all(fits.values()) and not any(
            self._has_changed(each, stored, summary) for each in others
        )
        kernels = {name: place for name, place in summary.kernels.items() if place.path in fits}
        return SourceBuild(
            stored, frozenset(fits), kernels, Standing.CURRENT if is_current else Standing.STALE
        )

    def _fit_of(self, file: Frame, stored: StoredBuild, summary: DebugSummary) -> bool | None:
        """Whether the build fits the source's text. None if `file` is not the source at all."""
        text, path = self._text, file.path
        kernels = [each for each in summary.kernels.values() if each.path == path]
        is_namesake = posixpath.basename(path) == self._source.name
        defines_one = any(text.line_defining(each.function) for each in kernels)
        if not (is_namesake or defines_one):
            return None
        fits, found = _fits(text, file, summary), self._located(file, stored)
        if found == self._source:
            return fits
        # Triton's cache goes by a kernel's text and not its path, so a copied or moved file keeps its builds.
        if fits and (file.checksum or kernels):
            places, original = summary.places.get(path, frozenset()), found and self._text_of(found)
            is_variant = original and not file.checksum and _differ_at(places, original, text)
            return None if is_variant else True
        # With no such file here, the build is from another machine. Only names are then left to go by.
        return fits if is_namesake and found is None and (defines_one or fits) else None

    def _has_changed(self, file: Frame, stored: StoredBuild, summary: DebugSummary) -> bool:
        """For a header or a module that the kernel also uses."""
        found = self._located(file, stored) if file.checksum or file.path in summary.places else None
        text = self._text_of(found) if found else None
        return text is not None and not _fits(text, file, summary)

    def _located(self, file: Frame, stored: StoredBuild) -> Path | None:
        key = file.path if is_absolute(file.path) else os.path.normpath(f"{stored.path}/../{file.path}")
        if key not in self._real_paths:
            found = filter(os.path.isfile, recorded_paths(file.path, [stored.path.parent], self._source_map))
            self._real_paths[key] = next((Path(os.path.realpath(each)) for each in found), None)
        return self._real_paths[key]

    def _text_of(self, path: Path) -> SourceText | None:
        if path not in self._texts:
            self._texts[path] = read_source_text(path)
        return self._texts[path]


def _fits(text: SourceText, file: Frame, summary: DebugSummary) -> bool:
    places = summary.places.get(file.path, frozenset())
    if file.checksum:
        return text.is_source_of(file)
    if kernels := [each for each in summary.kernels.values() if each.path == file.path]:
        return all(text.is_source_of(each, places) for each in kernels)
    return bool(places) and text.has_code_at(places)


def _differ_at(places: Places, one: SourceText, other: SourceText) -> bool:
    return one.digest_of_functions_at(places) != other.digest_of_functions_at(places)
