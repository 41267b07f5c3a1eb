"""One mistake in one statement."""

from enum import Enum, auto
from typing import NamedTuple

from wavelens.ir.slips.vocabulary import word_meant
from wavelens.syntax.near_misses import nearest_word

_QUOTED_LENGTH = 60


class Topic(Enum):
    WORD = auto()
    OPERAND = auto()
    METADATA = auto()
    FLOAT = auto()


class Slip(NamedTuple):
    topic: Topic
    start: int
    """An offset into the statement's text, as is `end`."""
    end: int
    message: str
    replacement: str | None = None
    """The likeliest text for that stretch. Empty if it should go."""
    may_be_newer: bool = False
    """LLVM 22 rejects it, but a later version may not."""


def unknown_word(topic: Topic, start: int, written: str, expected: frozenset[str], what: str) -> Slip:
    """`what` completes "is not", as in `an attribute`."""
    meant = word_meant(written, expected) if topic is Topic.WORD else nearest_word(written, expected)
    message, end = f"`{written[:_QUOTED_LENGTH]}` is not {what}", start + len(written)
    if meant is None:
        return Slip(topic, start, end, message, may_be_newer=True)
    return Slip(
        topic, start, end, f"{message}; the nearest word is `{meant}`", meant if meant in expected else None
    )
