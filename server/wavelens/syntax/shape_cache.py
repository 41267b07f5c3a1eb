"""Remembers, for each statement shape, an answer that all its statements share."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from wavelens.caches import register_cache
from wavelens.syntax.statement import Shape, Statement

_T = TypeVar("_T")
_MAX_SHAPES = 20_000


class ShapeCache(Generic[_T]):
    """Unlike with `lru_cache`, the answer may be worked out from the first statement that has the shape."""

    def __init__(self, answer: Callable[[Statement], _T]) -> None:
        self._answer = answer
        self._known: dict[Shape, _T] = {}
        register_cache(self._known.clear)

    def answers(self, statements: list[Statement]) -> list[_T]:
        known = self._known
        try:
            return [known[statement.shape] for statement in statements]
        except KeyError:
            self._learn(statements)
            return [known[statement.shape] for statement in statements]

    def _learn(self, statements: Iterable[Statement]) -> None:
        if len(self._known) > _MAX_SHAPES:
            self._known.clear()
        for statement in statements:
            if statement.shape not in self._known:
                self._known[statement.shape] = self._answer(statement)
