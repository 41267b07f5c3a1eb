"""The marks that the checkers put on values. A result keeps only the greatest, so their order matters."""

from enum import IntEnum

import numpy as np

from wavelens.semantics.arrays.values import NOTED, ORIGIN_MASK, UNDEFINED, Array, LaneValue, add_marks

MOST_FOLLOWED = 1024
"""How many instructions' results one run can tell apart, for each of the purposes below."""


class Guess(IntEnum):
    """How a value depends on what a guessed launch made up."""

    NONE = 0
    GROUP = NOTED | 1
    """It comes from the work-group's id, which is no guess by itself."""
    GRID = NOTED | 2
    """It comes from the number of work-groups."""
    CHOSEN = NOTED | 3
    """A guess chose among a few values that the code spells out, such as the halves of a double buffer."""
    COUNTED = NOTED | 4
    """It grows in each pass of a loop whose length is a guess."""
    VALUE = NOTED | 5
    """It is computed from a guessed argument or guessed memory."""
    EDGE = NOTED | 6
    """A test such as `global_id < n`, on which all lanes agree. Only the last work-group would not."""
    BOUND = NOTED | 7
    """A test such as `n > 4`, which a precondition may rule out."""
    LANES = NOTED | 8
    """A test such as `id < n` or `flags[id]`, which decides lane by lane."""


SIGNAL = NOTED | 9
"""It was read by an atomic or volatile access, so another wave may be saying something with it."""
SIGNAL_BY_LANE = NOTED | 10
"""A test of such a value that decides lane by lane."""

WRAPPED_UNSIGNED = NOTED | MOST_FOLLOWED
WRAPPED_SIGNED = NOTED | 2 * MOST_FOLLOWED
WRAPPED_BOTH = NOTED | 3 * MOST_FOLLOWED
WIDENED = NOTED | 4 * MOST_FOLLOWED
"""To each of these four, add the number of the instruction that wrapped."""

RACY = UNDEFINED | (ORIGIN_MASK + 1 - MOST_FOLLOWED)
"""Add the number of the load that raced. The machine's own origins all lie below."""


def with_mark(value: LaneValue, mark: int) -> LaneValue:
    """In every lane."""
    return add_marks(value, np.array([mark], np.int32)) if mark and value is not None else value


def is_from_machine(marks: Array) -> Array:
    """Which marks stand for unwritten memory, an absent lane and the like."""
    return (marks >= UNDEFINED) & ((marks & ORIGIN_MASK) < (RACY & ORIGIN_MASK))
