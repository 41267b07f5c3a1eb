"""Short lists of lanes and of their values."""

from collections.abc import Sequence
from itertools import groupby

_FEWEST_SHOWN = 6
_MOST_SHOWN = 10
_MOST_RUNS = 4
_SHOWN_AFTER_CHANGE = 3


def first_values(values: Sequence[int]) -> str:
    """The first few, and those where the pattern that they suggest first breaks."""
    runs = [(value, len(list(equal))) for value, equal in groupby(values)]
    first_run = runs[0][1]
    if first_run >= _MOST_SHOWN and len(runs) > 1:
        return _long_runs(runs)
    shown = max(_FEWEST_SHOWN, first_run + 2) if len(runs) > 1 else _FEWEST_SHOWN
    words = _listed(values, shown)
    if surprise := _first_surprise(values, shown):
        words += f"; from lane {surprise}: {_listed(values[surprise:], _SHOWN_AFTER_CHANGE)}"
    return words


def lane_ranges(is_chosen: Sequence[int], most: int = 4, noun: str = "lane") -> str:
    """Such as `lanes 0-3, 8`."""
    words = _ranges(is_chosen)
    plural = "" if sum(map(bool, is_chosen)) == 1 else "s"
    return f"{noun}{plural} {_listed(words, most)}"


def all_lane_ranges(is_chosen: Sequence[int]) -> str:
    """The same, but a list that is cut short says how it ends, as in `16 lanes: 1, 3, 5, 7, ..., 47`."""
    words = _ranges(is_chosen)
    if len(words) <= _MOST_SHOWN:
        return lane_ranges(is_chosen, _MOST_SHOWN)
    return f"{sum(map(bool, is_chosen))} lanes: {_listed(words, _MOST_RUNS)}, {words[-1]}"


def _listed(items: Sequence[object], most: int) -> str:
    words = ", ".join(map(str, items[:most]))
    return f"{words}, ..." if len(items) > most else words


def _ranges(is_chosen: Sequence[int]) -> list[str]:
    runs = (
        list(lanes)
        for chosen, lanes in groupby(range(len(is_chosen)), lambda at: bool(is_chosen[at]))
        if chosen
    )
    return [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]


def _long_runs(runs: list[tuple[int, int]]) -> str:
    """Each run is a value and how many lanes in a row hold it."""
    if len(runs) > _MOST_RUNS:
        (value, length), *later = runs
        following = _listed([each for each, _ in later], _SHOWN_AFTER_CHANGE)
        return f"{value} in lanes 0-{length - 1}, then {following}"
    parts, start = [], 0
    for value, length in runs:
        parts.append(f"{value} in {lane_ranges([False] * start + [True] * length)}")
        start += length
    return ", ".join(parts)


def _first_surprise(values: Sequence[int], shown: int) -> int | None:
    """A reader takes `0, 1, 8, 9, 16, 17` to go on by adding 8 every two lanes. This is where that fails."""
    for period in range(1, min(shown, len(values)) - 1):
        step = values[period] - values[0]
        surprises = (at for at in range(period, len(values)) if values[at] - values[at - period] != step)
        surprise = next(surprises, None)
        if surprise is None or surprise >= shown:
            return surprise
    return None
