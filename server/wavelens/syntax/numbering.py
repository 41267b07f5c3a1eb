"""A statement's text without the numbers that LLVM gives afresh each time that it prints."""

import re

from wavelens.syntax.names import LOCAL_NAME

REFERENCE = re.compile(r"(?:(?P<kind>![-\w.]+|metadata) (?P<node>![0-9]+)|(?P<group>#[0-9]+))\b")
"""A numbered metadata node with what it is attached as, or an attribute group."""

_SLOT = re.compile(r"(?<=[%!#])[0-9]+\b|^\s*[0-9]+(?=:)|\s*; preds = .*")


def without_slots(text: str) -> str:
    """`%7 = load i32, ptr %p, !range !3` becomes `% = load i32, ptr %p, !range !`."""
    return _SLOT.sub("", text).strip()


def without_local_names(text: str) -> str:
    return LOCAL_NAME.sub("%", without_slots(text))
