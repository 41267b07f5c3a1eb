"""The parts of a hover that say where a line came from, and what it became. Both are Markdown."""

from pathlib import Path
from typing import NamedTuple

from wavelens.engine.analyzer import Analyzer
from wavelens.ide.markdown import code, fenced, plain
from wavelens.ide.summary import counted
from wavelens.ir.debug_info import DebugLines
from wavelens.toolchain.build import Build
from wavelens.toolchain.sources import SourceLine, Sources

_MAX_FRAMES = 8
_MAX_INSTRUCTIONS = 12
_LANGUAGES = {".py": "python", ".rs": "rust", ".jl": "julia", ".ll": "llvm", ".llir": "llvm", ".mlir": "mlir"}


class Became(NamedTuple):
    """In plain text."""

    heading: str
    origin: str
    listing: list[str]


def source_hover(analyzer: Analyzer, line: int, sources: Sources) -> str | None:
    """The inlining chain of that line of IR, and a quotation of the user's own line."""
    frames = DebugLines(analyzer.document).frames_at(line)
    own = sources.own_line(frames)
    if own is None:
        return None
    placed = [frame for frame in frames if frame.line]
    shown = placed if len(placed) <= _MAX_FRAMES else [*placed[: _MAX_FRAMES - 1], placed[-1]]
    steps = [_place(sources.line_of(frame)) for frame in shown]
    if len(shown) < len(placed):
        steps.insert(-1, f"{len(placed) - len(shown)} more")
    chain = f"**Source:** {', inlined at '.join(steps)}"
    language = _LANGUAGES.get(Path(own.path).suffix, "cpp")
    return f"{chain}\n\n{fenced(own.text, language)}" if own.text else chain + plain(own.quotation)


def isa_hover(build: Build, line: int) -> str | None:
    became = became_of(build, line)
    if became is None:
        return None
    return f"**{became.heading}** ({plain(became.origin)})\n\n" + fenced("\n".join(became.listing), "asm")


def became_of(build: Build, line: int) -> Became | None:
    """The machine instructions that may come from that line of IR."""
    found = [each.instructions[index] for each in build.functions for index in each.by_line.get(line, ())]
    if not found:
        return None
    origin = f"stale, {build.origin}" if build.is_stale else build.origin
    is_shared = any(len(each.lines) > 1 for each in found)
    subject = "This and other lines of its source expression became" if is_shared else "Became"
    listing = [each.text for each in found[:_MAX_INSTRUCTIONS]]
    if len(found) > _MAX_INSTRUCTIONS:
        listing.append(f"; and {len(found) - _MAX_INSTRUCTIONS:,} more")
    return Became(f"{subject} {counted(len(found), 'instruction')}", origin, listing)


def _place(source: SourceLine) -> str:
    label = plain(source.label)
    if source.is_found:
        label = f"[{label}]({Path(source.path).as_uri()}#L{source.line})"
    return f"{label} in {code(source.function)}" if source.function else label
