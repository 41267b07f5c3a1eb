"""Tells which comments were meant as directives, though FileCheck passes over them without a word."""

import re
from enum import Enum, auto
from typing import NamedTuple

from wavelens.syntax.filecheck.directives import MODIFIER, SUFFIX, SUFFIXES
from wavelens.syntax.filecheck.runs import DEFAULT_PREFIX
from wavelens.syntax.lexing import Word, kind_of_word
from wavelens.syntax.near_misses import nearest_word

_FIRST_WORD = re.compile(rf"[ \t]*+;++[ \t]*+([A-Za-z][\w-]{{0,100}}+)({MODIFIER})?+([ \t]*+[:;]?)", re.ASCII)
_PREFIX_AND_SUFFIX = re.compile(rf"(.*?)(?:-({SUFFIX}))?")
_PARTED_SUFFIX = re.compile(rf"[ =.+]({SUFFIX})(?=:)")
_MISSPELT_COUNT = re.compile(r"([A-Z]+)[-_]?([0-9]+)", re.IGNORECASE)
_SWITCHED_OFF = re.compile(
    r"^X|^[a-z]+[A-Z]{2}|FIXME|TODO|XXX|DISABLE|SKIP|FAIL|(?:^|-)(?:X|BUG|OFF|OLD)(?:-|$)"
)
_GPU = re.compile(r"GFX[0-9]")
_BLOCK = re.compile(r"\{\{|\[\[")
_STARTS_LIKE_CODE = re.compile(r"[%@!.;<] ?\w|[A-Za-z]\w*(?::(?: |$)|_[a-z0-9])")
_WORD = re.compile(r"(?<![\w%@.])[A-Za-z][\w']*")
_OF_A_SENTENCE = frozenset(
    """a an and are as but can cannot case checks could did directive directives do does doesn't don't for has
    have if in is isn't it line lines may must needs only or prefix should tests that the this to uses was
    whether will with would""".split()  # noqa: SIM905
)
_SHORTEST_MISSPELT_PREFIX = 3


class Fault(Enum):
    MISSPELT = auto()
    NO_COLON = auto()
    UNKNOWN_PREFIX = auto()


class Stray(NamedTuple):
    fault: Fault
    start: int
    written: str
    meant: str | None
    """What should stand in its place, if that is clear."""


def read_stray(line: str, prefixes: frozenset[str]) -> Stray | None:
    """For a line that has no directive with any of the prefixes."""
    found = _FIRST_WORD.match(line)
    if found is None:
        return None
    word, after, start = found[1], found[3], found.start(1)
    prefix, suffix = _split(word)
    if prefix in prefixes:
        if parted := _PARTED_SUFFIX.match(line, found.end(1)):
            return Stray(Fault.MISSPELT, start, line[start : parted.end()], f"{word}-{parted[1]}")
        rest = line[found.end() :].strip()
        if after.strip() or (suffix and not rest) or (after and _lacks_colon(word, rest)):
            end = found.end() if after.strip() else found.start(3)
            return Stray(Fault.NO_COLON, start, line[start:end], f"{word}{found[2] or ''}:")
        return None
    if after != ":":
        return None
    if suffix and _split(prefix)[1] and _split(prefix)[0] in prefixes:
        return Stray(Fault.MISSPELT, start, word, None)
    if meant := _directive_meant(word, prefixes):
        return Stray(Fault.MISSPELT, start, word, meant)
    if _SWITCHED_OFF.search(prefix):
        return None
    is_capitals = sum(map(str.islower, prefix)) <= 1
    nearest = nearest_word(prefix, prefixes) if suffix or is_capitals else None
    if not suffix and len(nearest or "") < _SHORTEST_MISSPELT_PREFIX:
        nearest = None
    is_kin = is_capitals and (
        prefix == DEFAULT_PREFIX or _GPU.match(prefix) or prefix.split("-")[0] in prefixes
    )
    if nearest or is_kin or (suffix and is_capitals):
        return Stray(Fault.UNKNOWN_PREFIX, start, prefix, nearest)
    return None


def _split(word: str) -> tuple[str, str]:
    parts = _PREFIX_AND_SUFFIX.fullmatch(word)
    assert parts
    return parts[1], parts[2] or ""


def _directive_meant(word: str, prefixes: frozenset[str]) -> str | None:
    for prefix in sorted(prefixes, key=len, reverse=True):
        if word.startswith(prefix) and (suffix := _suffix_meant(word[len(prefix) :].lstrip("-_"))):
            return f"{prefix}-{suffix}"
    return None


def _suffix_meant(written: str) -> str | None:
    if count := _MISSPELT_COUNT.fullmatch(written):
        is_count = count[1] == "COUNT" or nearest_word(count[1], frozenset({"COUNT"}))
        return f"COUNT-{count[2]}" if is_count else None
    # `GFX9-SDAG` is a prefix in its own right, one letter away from `GFX9-DAG`.
    if written == "SDAG" or written.startswith("X"):
        return None
    return written if written in SUFFIXES else nearest_word(written, frozenset(SUFFIXES))


def _lacks_colon(word: str, rest: str) -> bool:
    """`SI v_mov_b32 v0, 0` does, and `SI has no such instruction` is a remark."""
    words = _WORD.findall(rest.lower())
    kinds = [kind_of_word(each) for each in words[:3]]
    is_instruction = kinds[:1] == [Word.KEYWORD] and Word.TYPE in kinds and rest.startswith(words[0])
    if is_instruction or _BLOCK.search(rest):
        return True
    # A remark often starts with the name of a GPU, and seldom with any other prefix.
    if word.split("-")[0] == DEFAULT_PREFIX or _split(word)[1] or word.count("-") > 1:
        return bool(rest) and rest.split(" ")[0].lower() not in _OF_A_SENTENCE
    return bool(_STARTS_LIKE_CODE.match(rest)) and _OF_A_SENTENCE.isdisjoint(words)
