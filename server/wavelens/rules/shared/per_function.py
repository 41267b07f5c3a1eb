"""Remembers what many calls in one function would each work out."""

from collections.abc import Callable
from typing import TypeVar
from weakref import WeakKeyDictionary

from wavelens.analysis.facts import Facts

_Answer = TypeVar("_Answer")


def per_function(compute: Callable[[Facts], _Answer]) -> Callable[[Facts], _Answer]:
    """The answer goes with the facts, so it must not refer to them."""
    answers: WeakKeyDictionary[Facts, _Answer] = WeakKeyDictionary()

    def remembered(facts: Facts) -> _Answer:
        if facts not in answers:
            answers[facts] = compute(facts)
        return answers[facts]

    return remembered
