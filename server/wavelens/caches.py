"""Process-wide caches that can be emptied together, so that a closed file's memory really goes back."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])
_clearers: list[Callable[[], None]] = []


def bounded_cache(size: int) -> Callable[[_Function], _Function]:
    """`lru_cache`, for module-level functions whose arguments come from a file."""

    def decorate(function: _Function) -> _Function:
        cached = lru_cache(size)(function)
        register_cache(cached.cache_clear)
        return cast(_Function, cached)

    return decorate


def register_cache(clear: Callable[[], None]) -> None:
    _clearers.append(clear)


def clear_caches() -> None:
    for clear in _clearers:
        clear()
