"""The machine code that an open file has at present: that of Triton's cache, or of the last run of llc."""

from pathlib import Path

from wavelens.engine.analyzer import Analyzer
from wavelens.engine.steps import Steps
from wavelens.lsp.disk import stamp_of
from wavelens.text.buffer import Buffer, split_lines, without_end
from wavelens.text.limits import MAX_FILE_BYTES
from wavelens.toolchain.build import Build
from wavelens.toolchain.errors import ToolchainError
from wavelens.toolchain.files import read_ordinary_file
from wavelens.toolchain.triton_cache import cached_build


class CompiledCode:
    def __init__(self, path: Path | None) -> None:
        self.build: Build | None = None
        self.is_from_llc = False
        self._is_placed = False
        """Whether the build still has lines and spans in the text."""
        self.is_watched = False
        """Whether the client has asked for the listing, and so wants to hear when it changes."""
        self._cached_ir = path if path and path.suffix == ".llir" else None
        self.has_unread_cache = self._cached_ir is not None
        self._stamps: object = None
        self._was_edited = False
        self._problem: str | None = None

    @property
    def is_current_from_llc(self) -> bool:
        return self.is_from_llc and self.build is not None and not self.build.is_stale

    def adopt(self, build: Build) -> None:
        """Takes the result of a run of llc on the present text."""
        self.build, self.is_from_llc = build, True
        self._is_placed = True

    def outdate(self) -> bool:
        """Call after an edit. Says whether that changed what there is to show."""
        self._was_edited = True
        was_placed, self._is_placed = self._is_placed, False
        if self.build and was_placed:
            self.build = self.build.outdated()
        return was_placed

    def drop(self) -> None:
        """Call when the target changes, since the code was compiled for the old one."""
        self.build, self.is_from_llc, self._is_placed = None, False, False
        self.has_unread_cache = self._cached_ir is not None

    def look_at_disk(self, buffer: Buffer) -> bool:
        """Says whether the cache must be read again: it was rewritten, or the edits were undone or saved."""
        was_edited, self._was_edited = self._was_edited, False
        if self._cached_ir is None or self.has_unread_cache:
            return False
        self.has_unread_cache = self._stamps != _stamps_around(self._cached_ir) or (
            was_edited and _is_saved(buffer, self._cached_ir)
        )
        return self.has_unread_cache

    def read_cache(self, analyzer: Analyzer) -> Steps[str | None]:
        """Gives a message if the assembly is malformed, once for as long as that lasts."""
        assert self._cached_ir
        stamps, problem = _stamps_around(self._cached_ir), None
        try:
            is_edited = not _is_saved(analyzer.document.buffer, self._cached_ir)
            cached = yield from cached_build(analyzer, self._cached_ir, is_edited)
        except ToolchainError as error:
            cached, problem = None, str(error)
        # What the user had llc compile gives way only to code that is more up to date.
        if not self.is_from_llc or (cached and not cached.is_stale and not self.is_current_from_llc):
            self.build, self.is_from_llc, self._is_placed = cached, False, cached is not None
        self._stamps, self.has_unread_cache = stamps, False
        is_news, self._problem = problem != self._problem, problem
        return problem if is_news else None


def _stamps_around(path: Path) -> object:
    return stamp_of(path), stamp_of(path.with_suffix(".amdgcn"))


def _is_saved(buffer: Buffer, path: Path) -> bool:
    """Editors may change the line ends as they load a file, and add one at its end."""
    try:
        saved = split_lines(read_ordinary_file(path, MAX_FILE_BYTES).rstrip())
    except OSError:
        return False
    shown = split_lines(buffer.text.rstrip())
    return len(saved) == len(shown) and list(map(without_end, saved)) == list(map(without_end, shown))
