"""How names and strings are spelled."""

import re

NAME = r'(?:[-a-zA-Z$._0-9]++|"[^"]*+")'
LACKS_EQUALS = r"(?=[ \t]++(?!(?:to|unwind)\b)[a-z!])"
"""What follows the name in a definition whose `=` is missing."""
BARE_OR_QUOTED = re.compile(NAME)
LOCAL_NAME = re.compile(rf"%({NAME})")
GLOBAL_NAME = re.compile(f"@({NAME})")
SIGIL_AND_NAME = re.compile(f"([%@!]{NAME})")
STRING = re.compile(r'"[^"]*"')

_MAX_NUMBER_DIGITS = 18
_BARE = re.compile(r"[-a-zA-Z$._][-a-zA-Z$._0-9]*")
_ESCAPE = re.compile(rb"\\(\\|[0-9a-fA-F]{2})")
_NEEDS_ESCAPE = re.compile(r'["\\\x00-\x1f\x7f\udc80-\udcff]')


def unquote(literal: str) -> str:
    """The content of a quoted string, with its escapes read."""
    content = literal[1:-1]
    if "\\" not in content:
        return content
    # Only an editor can send a lone surrogate that is not an escaped byte.
    raw = re.sub("[\ud800-\udc7f\udd00-\udfff]", "\ufffd", content).encode("utf-8", "surrogateescape")
    raw = _ESCAPE.sub(lambda escape: b"\\" if escape[1] == b"\\" else bytes([int(escape[1], 16)]), raw)
    return raw.decode("utf-8", "surrogateescape")


def spell_name(content: str) -> str:
    """A name without its sigil, quoted only if it must be. Digits are quoted: `%"7"` is not `%7`."""
    if _BARE.fullmatch(content):
        return content
    return '"' + _NEEDS_ESCAPE.sub(lambda char: f"\\{ord(char[0]) & 0xFF:02X}", content) + '"'


def is_bare(name: str) -> bool:
    """Whether it is a name that needs no quotes, rather than a number."""
    return bool(_BARE.fullmatch(name))


def number_in(name: str) -> int:
    """7 for the name of `%7`; -1 for a name that is not a number."""
    return int(name) if name.isdigit() and len(name) <= _MAX_NUMBER_DIGITS else -1


def canonical(name: str) -> str:
    """One spelling for all those that name the same thing, without the sigil."""
    if name[0] == '"':
        return spell_name(unquote(name))
    return (name.lstrip("0") or "0") if name[0] == "0" and name.isdigit() else name


def spellings_of(key: str) -> re.Pattern[str]:
    """Matches at least every way to write the key: `!7` as `!007`, `@f` as `@"f"` or `@"\\66"`."""
    sigil, name = re.escape(key[0]), re.escape(key[1:].strip('"').partition("\\")[0])
    if name.isdigit():
        name = f"0*{name}(?![0-9])"
    return re.compile(rf'{sigil}(?:"?{name}|"[^"\\]*+\\)')
