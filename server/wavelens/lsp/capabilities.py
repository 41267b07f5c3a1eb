"""What the client says that it can do.

They are kept as plain JSON. lsprotocol's classes reject values from a later version of the protocol, such as
a new symbol kind, and the specification says to ignore those.
"""

from functools import cache
from typing import Any

from wavelens.lsp.inbox import Json

_POSITION_ENCODINGS = ("utf-8", "utf-16", "utf-32")
# A client that lists no kinds of symbol or completion knows those of the protocol's first version.
_FIRST_KINDS = range(1, 19)


class Capabilities:
    def __init__(self, declared: object = None) -> None:
        self._declared = declared
        self.position_encoding: str = self.first_of(
            "general.positionEncodings", _POSITION_ENCODINGS, "utf-16"
        )

    def has(self, path: str) -> bool:
        """Whether the client declares the capability at a path such as `window.workDoneProgress`."""
        value = self._at(path)
        return value is True or isinstance(value, dict)

    def has_command(self, name: str) -> bool:
        """Whether the client implements one of the commands that open a view or ask the user."""
        return name in self.values("experimental.commands")

    def values(self, path: str) -> list[Any]:
        value = self._at(path)
        return value if isinstance(value, list) else []

    def first_of(self, path: str, known: tuple[str, ...], default: str) -> str:
        """The client's first preference among the values that the server knows."""
        return next((each for each in self.values(path) if each in known), default)

    def knows_kind(self, path: str, kind: int) -> bool:
        return kind in _FIRST_KINDS or kind in self.values(path)

    def for_pygls(self) -> Json:
        """The part from which pygls works out the server's own capabilities."""
        return {
            "general": {"positionEncodings": [self.position_encoding]},
            "textDocument": {"rename": {"prepareSupport": self.has("textDocument.rename.prepareSupport")}},
        }

    def _at(self, path: str) -> object:
        value = self._declared
        for key in _keys(path):
            value = value.get(key) if isinstance(value, dict) else None
        return value


@cache
def _keys(path: str) -> list[str]:
    return path.split(".")
