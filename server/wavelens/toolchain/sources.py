"""Finds and quotes the source files that debug information names.

A recorded path is untrusted, and often comes from another machine.
"""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from wavelens.ir.debug_info import Frame, Frames
from wavelens.text.buffer import split_lines
from wavelens.toolchain.files import read_ordinary_file

MAX_SOURCE_BYTES = 4_000_000

_MAX_QUOTE_LENGTH = 200
_MAX_TAIL_PARTS = 8
_SOURCE_SUFFIX = re.compile(
    r"\.(?:py|hip|cuh?|cl|clcpp|[ch](?:pp|xx)?|cc|hh|inc|inl|ipp|tcc|f(?:90|95|03)?|rs|jl|zig|d|mojo"
    r"|mlir|ttg?ir|ll|llir|ptx|[gh]lsl|comp|frag|vert|slang|wgsl)",
    re.IGNORECASE,
)
_LIBRARY = re.compile(
    r"(?:^|/)(?:(?:site|dist)-packages|triton/(?:language|experimental)|lib/clang|include/(?:hip|c\+\+)"
    r"|device-libs|\.cargo/registry)/|^/(?:usr/(?:local/)?(?:include|lib)|opt/rocm|rustc/)"
)
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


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

    @property
    def label(self) -> str:
        """Such as `kernel.py:17`."""
        return f"{os.path.basename(self.path)}:{self.line}"


def recorded_path(frame: Frame) -> str:
    directory, filename = (each.replace("\\", "/") for each in (frame.directory, frame.filename))
    return posixpath.normpath(filename if _ABSOLUTE.match(filename) else posixpath.join(directory, filename))


def own_frame(frames: Frames) -> Frame | None:
    """The innermost frame in the user's own code, or failing that the outermost."""
    placed = [frame for frame in frames if frame.line]
    outermost = placed[-1] if placed else None
    own = (
        frame
        for frame in placed
        # The kernel's own file is the user's, even if it is installed among libraries.
        if frame[:2] == placed[-1][:2] or not _LIBRARY.search(recorded_path(frame))
        # Names such as `__syncthreads` belong to the implementation, wherever they are defined.
        if not frame.function.startswith("__")
    )
    return next(own, outermost)


class Sources:
    """The sources of one IR file. It remembers what it reads, so make a new one for each request."""

    def __init__(
        self, ir_path: Path | None, roots: Sequence[Path] = (), source_map: Sequence[tuple[str, str]] = ()
    ) -> None:
        self._folders = [*([ir_path.parent] if ir_path else []), *roots]
        self._source_map = source_map
        self._files: dict[str, tuple[str, list[str]] | None] = {}

    def own_line(self, frames: Frames) -> SourceLine | None:
        frame = own_frame(frames)
        return self.line_of(frame) if frame else None

    def line_of(self, frame: Frame) -> SourceLine:
        recorded = recorded_path(frame)
        if recorded not in self._files:
            self._files[recorded] = next(filter(None, map(_read_source, self._candidates(recorded))), None)
        found = self._files[recorded]
        path, lines = found or (recorded, [])
        text = lines[frame.line - 1].strip()[:_MAX_QUOTE_LENGTH] if 0 < frame.line <= len(lines) else None
        return SourceLine(path, frame.line, frame.column, frame.function, found is not None, text or None)

    def _candidates(self, recorded: str) -> Iterator[Path]:
        for old, new in self._source_map:
            prefix = posixpath.normpath(old.replace("\\", "/")).rstrip("/") + "/"
            if recorded.startswith(prefix):
                mapped = Path(os.path.expanduser(new), recorded.removeprefix(prefix))
                yield from [mapped] if mapped.is_absolute() else (each / mapped for each in self._folders)
        if not _ABSOLUTE.match(recorded):
            yield from (folder / recorded for folder in self._folders)
        # Merely looking at `//host/share` would make Windows contact that host.
        elif not recorded.startswith("//"):
            yield Path(recorded)
        parts = [part for part in recorded.split("/") if part not in ("", "..") and ":" not in part]
        for start in range(max(len(parts) - _MAX_TAIL_PARTS, 0), len(parts)):
            yield from (folder.joinpath(*parts[start:]) for folder in self._folders)


def _read_source(path: Path) -> tuple[str, list[str]] | None:
    try:
        # A link named like a source file may lead to anything.
        if not _is_named_as_source(path) or not _is_named_as_source(real := Path(os.path.realpath(path))):
            return None
        text = read_ordinary_file(real, MAX_SOURCE_BYTES)
    except (OSError, ValueError):
        return None
    return None if "\0" in text else (str(real if ".." in path.parts else path.absolute()), split_lines(text))


def _is_named_as_source(path: Path) -> bool:
    return bool(_SOURCE_SUFFIX.fullmatch(path.suffix))
