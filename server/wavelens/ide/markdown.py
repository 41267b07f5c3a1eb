"""Builds Markdown in which text from the user's file stays text."""

import re
from urllib.parse import quote

from wavelens.syntax.names import SIGIL_AND_NAME

_SPECIAL = re.compile(r"[\\`*_{}\[\]()<>#+!|~&$:@]|(?<=www)\.")
_MAX_LINE_LENGTH = 400


def plain(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", re.sub(r"\s+", " ", text))


def code(text: str) -> str:
    text = " ".join(clipped(text).splitlines())
    ticks = "`" * (_longest_run(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text or not text else f"`{text}`"


def sentence(message: str) -> str:
    """For messages, which are plain text with code in backticks."""
    return _alternating(re.split(r"`([^`]+)`", message))


def with_names(text: str) -> str:
    """For plain text in which `%names`, `@names` and `!names` should read as code."""
    return _alternating(SIGIL_AND_NAME.split(text))


def _alternating(pieces: list[str]) -> str:
    # Two code spans with nothing between them would pair their backticks up differently.
    return "".join(
        code(piece) if index % 2 else plain(piece) or " " * (0 < index < len(pieces) - 1)
        for index, piece in enumerate(pieces)
    )


def fenced(text: str, language: str = "llvm") -> str:
    fence = "`" * max(3, _longest_run(text) + 1)
    return "\n".join((f"{fence}{language}", *map(clipped, text.rstrip().splitlines()), fence))


def line_link(uri: str, line: int) -> str:
    """`line` counts from 0."""
    return f"[line {line + 1}]({quote(uri, safe='/:%@+', errors='replace')}#L{line + 1})"


def clipped(text: str, length: int = _MAX_LINE_LENGTH) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
