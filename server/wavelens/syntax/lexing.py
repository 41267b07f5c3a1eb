"""Cuts any text into tokens, half-typed or not. The grammar says what each word is."""

import re
from enum import Enum, auto
from typing import NamedTuple

from wavelens.caches import bounded_cache
from wavelens.syntax import grammar

_NAME = r'(?:[-a-zA-Z$._0-9]++|"[^"]*+"?)'

TOKEN = re.compile(
    rf"""[ \t]*+(?:
      (?P<local>%{_NAME}?)
    | (?P<mark>[,=(){{}}\[\]<>*|])
    | (?P<label>(?:[-a-zA-Z$._0-9]++|"[^"]*+")(?=:))
    | (?P<string>[c!]?"[^"]*+"?)
    | (?P<number>[-+]?(?:[usf](?=0x))?[0-9](?:[eEpP][-+]|[0-9a-zA-Z.])*+|[-+](?:inf|[qs]?nan))
    | (?P<word>[a-zA-Z_][a-zA-Z_0-9]*+)
    | (?P<global>@{_NAME}?)
    | (?P<metadata>![-a-zA-Z$._0-9\\]*+|\^[0-9]++)
    | (?P<record>\#dbg_[a-z_]*+)
    | (?P<group>\#[0-9]*+)
    | (?P<comment>;[^\r\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?)
    | (?P<comdat>\${_NAME})
    | (?P<other>[\s\S]|\Z)
    )""",
    re.VERBOSE,
)
"""`lastgroup` is the kind of token, and that group its text. An unclosed string runs to the end."""


class Token(NamedTuple):
    kind: str
    """The name of its group in `TOKEN`."""
    text: str
    start: int


def tokens_in(text: str, start: int, end: int) -> list[Token]:
    """Without comments and line ends."""
    found = ((match.lastgroup or "", match) for match in TOKEN.finditer(text, start, end))
    return [
        Token(kind, match[kind], match.start(kind))
        for kind, match in found
        if kind != "comment" and match[kind].strip()
    ]


class Word(Enum):
    TYPE = auto()
    CONSTANT = auto()
    KEYWORD = auto()
    ATTRIBUTE = auto()
    """Any word that is not reserved: a flag, predicate, linkage or calling convention too."""


_WORDS = {
    "SIMPLE_TYPE": Word.TYPE,
    **dict.fromkeys(("WORD", "NUMBERED_ATTRIBUTE", "ORDERING"), Word.ATTRIBUTE),
    "KEYWORD_CONSTANT": Word.CONSTANT,
}
_TYPE_WORDS = frozenset({"ptr", "void", "label", "metadata"})


@bounded_cache(4096)
def kind_of_word(word: str) -> Word:
    return Word.TYPE if word in _TYPE_WORDS else _WORDS.get(terminal_of(word), Word.KEYWORD)


def terminal_of(word: str) -> str:
    return grammar.first_terminal(word, 0, len(word))
