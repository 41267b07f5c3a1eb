"""Colour, and keeping a file's control characters away from the terminal."""

import os
import re
from typing import TextIO

_CODES = {
    "error": "1;31",
    "warning": "1;33",
    "info": "1;36",
    "strong": "1",
    "gutter": "34",
    "divergent": "35",
    "added": "32",
    "removed": "31",
}
_UNPRINTABLE = re.compile("[\0-\x08\n-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Style:
    def __init__(self, stream: TextIO) -> None:
        wanted = os.environ.get("FORCE_COLOR") or (stream.isatty() and os.environ.get("TERM") != "dumb")
        self.has_colour = bool(wanted) and not os.environ.get("NO_COLOR")

    def paint(self, role: str, text: str) -> str:
        return f"\x1b[{_CODES[role]}m{text}\x1b[0m" if self.has_colour and text else text


def visible(text: str) -> str:
    """Replaces one character by one, so that columns hold."""
    return _UNPRINTABLE.sub("\ufffd", text)
