"""Finds the definition to blame when numbers do not rise through a function."""

from typing import NamedTuple

from wavelens.ir.function import Block, Function
from wavelens.ir.instructions import Local
from wavelens.syntax.names import number_in
from wavelens.text.span import SegmentSpan

Named = Local | Block


class NumberingFault(NamedTuple):
    culprit: Named
    neighbour: Named
    """The numbered definition that it is out of order with: the next if it is too high, else the last."""
    is_too_high: bool
    covered: list[Named]
    """The definitions that look wrong because of this fault."""


def is_implicit(named: Named) -> bool:
    """Whether it has a number that is not written."""
    if isinstance(named, Block):
        return named.label is None
    return named.name_span is None


def name_span(named: Named) -> SegmentSpan:
    return named.span if isinstance(named, Block) else named.name_span or named.span


def numbering_faults(function: Function) -> list[NumberingFault]:
    """One for each place where the numbers fall, and for each clash with an implicit number."""
    if not (function.misnumbered or function.redefinitions):
        return []
    numbered = [each for each in function.named() if number_in(each.name or "") >= 0]
    numbers = [int(each.name or "") for each in numbered]
    faults: list[NumberingFault] = []
    for place in range(1, len(numbered)):
        if numbers[place] <= numbers[place - 1]:
            fault = _blame(numbered, numbers, place)
            if not (faults and faults[-1].culprit is fault.culprit):
                faults.append(fault)
    return faults


def _blame(numbered: list[Named], numbers: list[int], place: int) -> NumberingFault:
    """The number at `place` is not above the one before it, so one of those two is wrong.

    In `%1 %9 %3 %4` the rest is in order without `%9`, so that is blamed. In `%1 %2 %2` it is the last.
    """
    high, low = numbers[place - 1], numbers[place]
    earlier = numbers[place - 2] if place > 1 else -1
    stop = place + 1
    while stop < len(numbers) and numbers[stop - 1] < numbers[stop] <= high:
        stop += 1
    run = numbered[place:stop]
    # Blaming the high one is right if the rest is in order without it, and leaves it a number to have.
    is_too_high = earlier < low < high and (len(run) > 1 or earlier + 1 < low)
    if is_too_high:
        return NumberingFault(numbered[place - 1], run[0], True, run)
    return NumberingFault(run[0], numbered[place - 1], False, run)
