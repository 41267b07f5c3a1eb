"""Rewords a message on IR for a reader of the source, to whom the compiler's numbering means nothing."""

import re
from collections.abc import Sequence

from wavelens.syntax.cxx_names import source_name

_NUMBERED = re.compile(r"`%([0-9]{1,9})`")
_SYMBOL = re.compile(r"`@([\w.$]++)`")
# In these places, the sentence does without the number.
_OF_A_BLOCK = re.compile(r"\b(branch|loop) (?:in|at) `%[0-9]++`")
_AFTER_ITS_NOUN = re.compile(r"\b(address|callee|condition|descriptor|index|offset|pointer) `%[0-9]++`")
_AS_THE_SUBJECT = re.compile(r"^`%[0-9]++`")
_CODE = re.compile(r"`[^`]*+`")
_FIGURE = re.compile(r"gfx[-\w]++|[0-9]++(?:[,.][0-9]++)*+")


def for_the_source(message: str, arguments: Sequence[str] = ()) -> str:
    """`arguments` are the names of `%0`, `%1` and so on, where those are known."""

    def named(value: re.Match[str]) -> str:
        return f"`{arguments[int(value[1])]}`" if int(value[1]) < len(arguments) else value[0]

    message = _OF_A_BLOCK.sub(r"\1", _NUMBERED.sub(named, message))
    message = _AS_THE_SUBJECT.sub("a value here", _AFTER_ITS_NOUN.sub(r"\1", message))
    return _SYMBOL.sub(lambda symbol: f"`{source_name(symbol[1])}`", message)


def is_about_ir(note: str) -> bool:
    """Such as the step `%10 uses %8` of a chain."""
    return re.search(r"%[0-9]", _CODE.sub("", note)) is not None


def gist_of(message: str) -> str:
    """What the copies of an unrolled loop, and the builds for other GPUs, have in common."""
    return _FIGURE.sub("", _CODE.sub("", message))


def figures_in(message: str) -> tuple[str, ...]:
    return tuple(_FIGURE.findall(_CODE.sub("", message)))
