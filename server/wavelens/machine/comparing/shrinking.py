"""Makes a counterexample small: few lanes, and inputs that are the same in all lanes, or zero."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import replace

import numpy as np

from wavelens.machine.comparing.judging import Verdict
from wavelens.machine.comparing.refinement import leaves
from wavelens.machine.comparing.trials import Pointer, Trial
from wavelens.semantics.arrays.lane_reads import zeros_like
from wavelens.semantics.arrays.values import Array, LaneValue, Marked, as_bits, data_of, merge, take_lanes

Retry = Callable[[Trial], Generator[None, None, Verdict | None]]
"""Gives None for a trial that the header does not allow, or once the time for shrinking is spent."""


class Shrinking:
    def __init__(self, verdict: Verdict, retry: Retry, all_lanes: int | None) -> None:
        self.verdict = verdict
        self._retry = retry
        self._all_lanes = all_lanes

    @property
    def _trial(self) -> Trial:
        return self.verdict.before.trial

    @property
    def _lane(self) -> int:
        difference = self.verdict.difference
        return (difference.lane or 0) if difference else 0

    def run(self) -> Generator[None, None, None]:
        if self._trial.group != (0, 0, 0):
            yield from self._try(replace(self._trial, group=(0, 0, 0)))
        if self._trial.exec_mask != self._all_lanes:
            yield from self._shrink_mask()
        for index in range(len(self._trial.arguments)):
            yield from self._shrink_argument(index)

    def _try(self, trial: Trial) -> Generator[None, None, bool]:
        verdict = yield from self._retry(trial)
        if verdict and verdict.difference:
            self.verdict = verdict
        return self.verdict is verdict

    def _try_argument(self, index: int, value: LaneValue | Pointer) -> Generator[None, None, bool]:
        arguments = (*self._trial.arguments[:index], value, *self._trial.arguments[index + 1 :])
        return self._try(replace(self._trial, arguments=arguments))

    def _shrink_mask(self) -> Generator[None, None, None]:
        """A full wave is the plainest, since it shows that the mask plays no part."""
        for mask in (self._all_lanes, 1 << self._lane):
            if (yield from self._try(replace(self._trial, exec_mask=mask))):
                return
        for lanes in _halves(self._trial.wave_size):
            mask = self._trial.exec_mask or 0
            fewer = mask & ~((1 << lanes.stop) - (1 << lanes.start))
            if fewer not in (0, mask):
                yield from self._try(replace(self._trial, exec_mask=fewer))

    def _shrink_argument(self, index: int) -> Generator[None, None, None]:
        value = self._trial.arguments[index]
        if isinstance(value, Pointer):
            if value.owner != index:
                yield from self._try_argument(index, value._replace(owner=index))
            return
        if value is None or _is_zero(value) or (yield from self._try_argument(index, zeros_like(value))):
            return
        varies = any(len(each) > 1 for each in _arrays(value))
        if varies and (yield from self._try_argument(index, take_lanes(value, np.array([self._lane])))):
            value, varies = self._trial.arguments[index], False
        if type(value) is not tuple and data_of(value).ndim == 1:
            numbers = np.arange(self._trial.wave_size) if varies else np.ones(1, np.intp)
            fits = data_of(value).dtype.kind != "b" and (
                data_of(value).dtype.kind != "u" or data_of(value).max() >= numbers.max() or not varies
            )
            if fits and (yield from self._try_argument(index, numbers.astype(data_of(value).dtype))):
                return
        for lanes in _halves(self._trial.wave_size) if varies else ():
            value, is_chosen = self._trial.arguments[index], np.isin(np.arange(self._trial.wave_size), lanes)
            if not _is_zero(take_lanes(value, np.array(lanes))):
                yield from self._try_argument(index, merge(is_chosen, zeros_like(value), value))


def _halves(size: int) -> Iterator[range]:
    """The halves of a wave, then its quarters, and so on down to single lanes."""
    length = size // 2
    while length:
        yield from (range(start, start + length) for start in range(size - length, -1, -length))
        length //= 2


def _arrays(value: LaneValue) -> Iterator[Array]:
    for leaf in leaves(value):
        yield from (as_bits(leaf.data), leaf.marks) if type(leaf) is Marked else (as_bits(leaf),)


def _is_zero(value: LaneValue) -> bool:
    return not any(map(np.count_nonzero, _arrays(value)))
