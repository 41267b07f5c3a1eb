"""Finds a 32-bit product or sum that wraps, and is then widened into an address or a buffer's size."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from wavelens.analysis.facts import Facts
from wavelens.analysis.widening import WRAPPING, feeding_wide_indexes, is_widening
from wavelens.ir.function import Function
from wavelens.ir.instructions import Instruction
from wavelens.machine.checkers.checker import Checker
from wavelens.machine.checkers.faults import Sink, Site, WrappedIndex
from wavelens.machine.checkers.marks import (
    MOST_FOLLOWED,
    WIDENED,
    WRAPPED_BOTH,
    WRAPPED_SIGNED,
    WRAPPED_UNSIGNED,
)
from wavelens.machine.events import Use
from wavelens.machine.launch import Triple
from wavelens.semantics.arrays.values import (
    Array,
    LaneValue,
    data_of,
    greatest_marks,
    in_every_lane,
    marked,
    marks_of,
)

_BITS = 32
_HIGHEST_SIGNED = (1 << _BITS - 1) - 1
_HIGHEST_UNSIGNED = (1 << _BITS) - 1
# Adding -1 wraps as an unsigned sum, and means to. A number this close below 2**32 is taken as negative.
_MOST_NEGATIVE_STEP = -(1 << 28)
_EXACTLY: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "shl": lambda a, b: a * 2**b,
}
# After these the high bits no longer count, as in a hash.
_FOLDING = ("and", "xor", "lshr", "urem", "trunc")


class WrapSpotter(Checker):
    """For a first run, which only has to notice."""

    def __init__(self, facts_of: Callable[[Function], Facts]) -> None:
        self.groups: dict[Instruction, tuple[Triple, Triple]] = {}
        """The first and last work-group in which each wrapped."""
        self._facts_of = facts_of

    def watches(self, instruction: Instruction) -> bool:
        if instruction.opcode not in WRAPPING:
            return False
        return instruction in self._facts_of(instruction.function).get(feeding_wide_indexes)

    def computed(
        self, instruction: Instruction, operands: tuple[LaneValue, ...], result: LaneValue
    ) -> LaneValue:
        left, right = data_of(operands[0]), data_of(operands[1])
        highest = _EXACTLY[instruction.opcode](float(left.max()), float(_limited(instruction, right).max()))
        may_wrap = instruction.opcode == "sub" or highest > _HIGHEST_SIGNED
        if may_wrap and self.group.active_among(_wrap_marks(instruction, left, right) > 0).any():
            self.groups[instruction] = self.groups.get(instruction, (self.group.id,))[0], self.group.id
        return result


class WrapChecker(Checker):
    """For a second run, which follows each wrapped value to see what becomes of it."""

    def __init__(self, wrapping: list[Instruction]) -> None:
        self.found: dict[Instruction, WrappedIndex] = {}
        self._numbers = {instruction: number for number, instruction in enumerate(wrapping[:MOST_FOLLOWED])}
        self._seen: dict[int, dict[int, tuple[Site, int, int]]] = {}
        """For each of them and each lane, its site and the operands with which it last wrapped."""

    def watches(self, instruction: Instruction) -> bool:
        opcode = instruction.opcode
        return opcode in WRAPPING or opcode in _FOLDING or is_widening(instruction)

    def computed(
        self, instruction: Instruction, operands: tuple[LaneValue, ...], result: LaneValue
    ) -> LaneValue:
        if instruction.opcode == "getelementptr":
            return _remarked(result, _widened(marks_of(result), is_signed=True))
        inherited = greatest_marks(operands)
        if is_widening(instruction):
            return _remarked(result, _widened(inherited, is_signed=instruction.opcode == "sext"))
        if instruction.opcode in _FOLDING or _cancels(instruction, operands):
            marks = marks_of(result)
            return result if marks is None else _remarked(result, np.where(_is_wrapped(marks), 0, marks))
        if instruction in self._numbers:
            own = self._own_marks(instruction, data_of(operands[0]), data_of(operands[1]))
            inherited = own if inherited is None else np.where(inherited < WRAPPED_UNSIGNED, own, inherited)
        if inherited is None:
            return result
        # With `nsw` the result is poison, which would hide the mark. It is the same fault, so the mark wins.
        marks = marks_of(result)
        return _remarked(result, np.where(_is_wrapped(inherited), inherited, 0 if marks is None else marks))

    def marked_value_used(self, instruction: Instruction, use: Use, marks: Array) -> None:
        if use not in (Use.ADDRESS, Use.BUFFER_SIZE):
            return
        for lane in np.flatnonzero((marks >= WIDENED) & (marks < WIDENED + MOST_FOLLOWED))[:1].tolist():
            by_lane = self._seen[int(marks[lane]) - WIDENED]
            lane = lane if lane in by_lane else min(by_lane)
            site, left, right = by_lane[lane]
            exact = _EXACTLY[site.instruction.opcode](left, right)
            wrapped = exact % (1 << _BITS)
            if _HIGHEST_SIGNED < wrapped == exact or "nsw" in site.instruction.flags:
                wrapped = int(np.uint32(wrapped).astype(np.int32))
            fault = WrappedIndex(site, lane, (left, right), exact, wrapped, Sink(self.site, use))
            self.found.setdefault(site.instruction, fault)

    def _own_marks(self, instruction: Instruction, left: Array, right: Array) -> Array:
        marks, number = _wrap_marks(instruction, left, right), self._numbers[instruction]
        lanes = np.flatnonzero(self.group.active_among(marks > 0))
        if not len(lanes):
            return np.zeros_like(marks)
        size = self.group.size
        element = in_every_lane(marks, size).reshape(size, -1).argmax(axis=1)
        lefts, rights = (
            in_every_lane(_as_meant(each), size).reshape(size, -1)[lanes, element[lanes]].tolist()
            for each in (left, _limited(instruction, right))
        )
        here = self.site
        seen = self._seen.setdefault(number, {})
        seen.update({lane: (here, a, b) for lane, a, b in zip(lanes.tolist(), lefts, rights, strict=True)})
        return np.where(marks > 0, marks + number, 0)


def _limited(instruction: Instruction, right: Array) -> Array:
    return np.minimum(right, _BITS) if instruction.opcode == "shl" else right


def _as_meant(operand: Array) -> Array:
    signed = operand.astype(np.int32).astype(np.int64)
    return np.where(signed >= _MOST_NEGATIVE_STEP, signed, operand.astype(np.int64))


def _wrap_marks(instruction: Instruction, left: Array, right: Array) -> Array:
    """For each element, the kind of wrap, or 0. Doubles are exact enough to compare with the limits."""
    compute, right = _EXACTLY[instruction.opcode], _limited(instruction, right)
    as_signed = compute(*(each.astype(np.int32).astype(np.float64) for each in (left, right)))
    as_unsigned = compute(*(_as_meant(each).astype(np.float64) for each in (left, right)))
    wraps_signed = (as_signed > _HIGHEST_SIGNED) | (as_signed < -_HIGHEST_SIGNED - 1)
    wraps_unsigned = as_unsigned > _HIGHEST_UNSIGNED
    kinds = [wraps_signed & wraps_unsigned, wraps_signed, wraps_unsigned]
    return np.select(kinds, [WRAPPED_BOTH, WRAPPED_SIGNED, WRAPPED_UNSIGNED]).astype(np.int32)


def _is_wrapped(marks: Array) -> Array:
    return (marks >= WRAPPED_UNSIGNED) & (marks < WIDENED + MOST_FOLLOWED)


def _cancels(instruction: Instruction, operands: tuple[LaneValue, ...]) -> bool:
    """The difference of two values that have both wrapped is usually right again."""
    marks = map(marks_of, operands)
    return instruction.opcode == "sub" and all(each is not None and _is_wrapped(each).any() for each in marks)


def _widened(marks: Array | None, is_signed: bool) -> Array | None:
    """A wrap that this kind of extension undoes, such as 3e9 as a signed product under `zext`, is none."""
    if marks is None:
        return None
    number = marks % MOST_FOLLOWED
    kind, is_narrow = marks - number, _is_wrapped(marks) & (marks < WIDENED)
    matters = (kind == WRAPPED_BOTH) | (kind == (WRAPPED_SIGNED if is_signed else WRAPPED_UNSIGNED))
    return np.where(is_narrow, np.where(matters, WIDENED + number, 0), marks)


def _remarked(value: LaneValue, marks: Array | None) -> LaneValue:
    return value if marks is None else marked(data_of(value), marks.astype(np.int32))
