"""Finds and quotes the source files that debug information names.

A recorded path is untrusted, and often comes from another machine. So a file is quoted only on
evidence that it is the one that was compiled.
"""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from wavelens.caches import bounded_cache
from wavelens.ir.debug_info import Frame, Frames, is_absolute
from wavelens.text.limits import MAX_FILE_BYTES
from wavelens.toolchain.debug_summary import summary_of
from wavelens.toolchain.files import read_ordinary_bytes, read_ordinary_file
from wavelens.toolchain.source_text import MAX_SOURCE_BYTES, SourceText

SourceMap = Sequence[tuple[str, str]]

_MAX_QUOTE_LENGTH = 200
_MAX_TAIL_PARTS = 8
_KERNEL_SUFFIXES = (".py", ".hip", ".cl", ".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".h", ".hpp")
_SOURCE_SUFFIX = re.compile(
    r"\.(?:py|hip|cuh?|cl|clcpp|[ch](?:pp|xx)?|cc|hh|inc|inl|ipp|tcc|f(?:90|95|03)?|rs|jl|zig|d|mojo"
    r"|mlir|ttg?ir|ll|llir|ptx|[gh]lsl|comp|frag|vert|slang|wgsl)",
    re.IGNORECASE,
)
_LIBRARY = re.compile(
    r"(?:^|/)(?:(?:site|dist)-packages|triton/(?:language|experimental)|lib/clang|include/(?:hip|c\+\+)"
    r"|device-libs|\.cargo/registry)/|^/(?:usr/(?:local/)?(?:include|lib)|opt/rocm|rustc/)"
)


class Doubt(Enum):
    """Why a line is not quoted. Each value is shown to the user."""

    MISSING = "the file is missing"
    CHANGED = "the file has changed since it was compiled"
    UNCONFIRMED = "nothing shows that the file is the one that was compiled"


class SourceLine(NamedTuple):
    """Its line and column count from 1, and a column of 0 is unknown."""

    path: str
    """Of the file on this machine if it was found, and otherwise as recorded."""
    line: int
    column: int
    function: str
    is_found: bool
    text: str | None
    """The line itself, trimmed and perhaps cut short."""
    doubt: Doubt | None = None

    @property
    def quotation(self) -> str:
        """What follows the place: `: ` and the line, or the reason why it is not quoted."""
        if self.doubt:
            return f" ({self.doubt.value})"
        return f": {self.text}" if self.text else ""

    @property
    def label(self) -> str:
        """Such as `kernel.py:17`."""
        return f"{os.path.basename(self.path)}:{self.line}"


def own_frame(frames: Frames) -> Frame | None:
    """The innermost frame in the user's own code, or failing that the outermost."""
    placed = [frame for frame in frames if frame.line]
    outermost = placed[-1] if placed else None
    own = (
        frame
        for frame in placed
        # The kernel's own file is the user's, even if it is installed among libraries.
        if frame[:2] == placed[-1][:2] or not is_library(frame)
        # Names such as `__syncthreads` belong to the implementation, wherever they are defined.
        if not frame.function.startswith("__")
    )
    return next(own, outermost)


def is_kernel_source(path: str) -> bool:
    """By its name: whether it is Python, HIP or OpenCL, whose builds can be checked."""
    return os.path.splitext(path)[1].lower() in _KERNEL_SUFFIXES


def is_library(frame: Frame) -> bool:
    return _LIBRARY.search(frame.path) is not None


def recorded_paths(recorded: str, folders: Sequence[Path], source_map: SourceMap) -> Iterator[Path]:
    """Where a recorded path leads on this machine, if it is mapped or taken as it is."""
    for old, new in source_map:
        prefix = posixpath.normpath(old.replace("\\", "/")).rstrip("/") + "/"
        if recorded.startswith(prefix):
            mapped = Path(os.path.expanduser(new), recorded.removeprefix(prefix))
            yield from [mapped] if mapped.is_absolute() else (each / mapped for each in folders)
    if not is_absolute(recorded):
        yield from (folder / recorded for folder in folders)
    # Merely looking at `//host/share` would make Windows contact that host.
    elif not recorded.startswith("//"):
        yield Path(recorded)


def read_source_text(path: Path) -> SourceText | None:
    """None for anything but an ordinary file of text that is named as a source file."""
    try:
        # A link named like a source file may lead to anything.
        if not _is_named_as_source(path) or not _is_named_as_source(real := Path(os.path.realpath(path))):
            return None
        data = read_ordinary_bytes(real, MAX_SOURCE_BYTES)
    except (OSError, ValueError):
        return None
    return None if b"\0" in data else _source_text(data, path.suffix.lower() == ".py")


class _Found(NamedTuple):
    path: str
    text: SourceText | None
    doubt: Doubt | None


class Sources:
    """The sources of one IR file. It remembers what it reads, so make a new one for each request."""

    def __init__(self, ir_path: Path | None, roots: Sequence[Path] = (), source_map: SourceMap = ()) -> None:
        self._ir_path = ir_path
        self._folders = [*([ir_path.parent] if ir_path else []), *roots]
        self._source_map = source_map
        self._texts: dict[Path, SourceText | None] = {}
        self._found: dict[Frame, _Found] = {}

    def own_line(self, frames: Frames) -> SourceLine | None:
        frame = own_frame(frames)
        return self.line_of(frame) if frame else None

    def line_of(self, frame: Frame) -> SourceLine:
        function = frame._replace(line=0, column=0)
        if function not in self._found:
            self._found[function] = self._find(function)
        path, text, doubt = self._found[function]
        quoted = text.line(frame.line).strip()[:_MAX_QUOTE_LENGTH] if text else ""
        is_found = doubt is not Doubt.MISSING
        return SourceLine(path, frame.line, frame.column, frame.function, is_found, quoted or None, doubt)

    def _find(self, frame: Frame) -> _Found:
        stated = list(recorded_paths(frame.path, self._folders, self._source_map))
        doubtful = []
        for path in (*stated, *self._namesakes(frame.path)):
            if path not in self._texts:
                self._texts[path] = read_source_text(path)
            if (text := self._texts[path]) is None:
                continue
            shown = os.path.realpath(path) if ".." in path.parts else str(path.absolute())
            places = self._places.get(frame.path, frozenset()) if text.is_python else frozenset()
            if text.is_source_of(frame, places):
                return _Found(shown, text, None)
            # Any other file of that name may be quite unrelated.
            if (is_absolute(frame.path) and path in stated) or text.line_defining(frame.function):
                has_evidence = frame.checksum or frame.function_line
                doubtful.append(_Found(shown, None, Doubt.CHANGED if has_evidence else Doubt.UNCONFIRMED))
        return doubtful[0] if doubtful else _Found(frame.path, None, Doubt.MISSING)

    def _namesakes(self, recorded: str) -> Iterator[Path]:
        parts = [part for part in recorded.split("/") if part not in ("", "..") and ":" not in part]
        for start in range(max(len(parts) - _MAX_TAIL_PARTS, 0), len(parts)):
            yield from (folder.joinpath(*parts[start:]) for folder in self._folders)

    @cached_property
    def _places(self) -> dict[str, frozenset[tuple[int, int]]]:
        try:
            summary = self._ir_path and summary_of(read_ordinary_file(self._ir_path, MAX_FILE_BYTES))
        except OSError:
            return {}
        return summary.places if summary else {}


@bounded_cache(16)
def _source_text(data: bytes, is_python: bool) -> SourceText:
    """Parsing Python takes too long to repeat for each hover."""
    return SourceText(data, is_python)


def _is_named_as_source(path: Path) -> bool:
    return bool(_SOURCE_SUFFIX.fullmatch(path.suffix))
