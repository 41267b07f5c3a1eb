"""Remembers what many calls in one function would each work out."""

from collections.abc import Callable
from typing import TypeVar

from wavelens.analysis.facts import Facts

_Answer = TypeVar("_Answer")


def per_function(compute: Callable[[Facts], _Answer]) -> Callable[[Facts], _Answer]:
    def remembered(facts: Facts) -> _Answer:
        if compute not in facts.remembered:
            facts.remembered[compute] = compute(facts)
        answer: _Answer = facts.remembered[compute]
        return answer

    return remembered
