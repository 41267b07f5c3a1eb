"""Lets listeners see, and mark, the results of the instructions that they watch."""

from collections.abc import Sequence

from wavelens.ir.instructions import Instruction
from wavelens.machine import parts
from wavelens.machine.code import KeepingOldLanes
from wavelens.machine.fusion import fuse
from wavelens.machine.listener import Listener, listening_to
from wavelens.machine.parts import Part, Step, fetching
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.group import Operation
from wavelens.semantics.arrays.values import LaneValue


class Watchers:
    def __init__(self, group: WorkGroup, listeners: Sequence[Listener]) -> None:
        self._group = group
        self._listeners = listening_to("watches", listeners)
        self._watching: dict[Instruction, tuple[Listener, ...]] = {}
        self._steps: dict[Part, list[Step]] = {}

    def steps_of(self, part: Part) -> list[Step]:
        steps = self._steps.get(part)
        if steps is None:
            steps = self._steps[part] = self._plan(part)
        return steps

    def passed(self, instruction: Instruction, result: LaneValue) -> LaneValue:
        """For a call that has returned, or a barrier that is over."""
        if self._listeners and (listeners := self._of(instruction)):
            self._group.instruction = instruction
            for listener in listeners:
                result = listener.computed(instruction, (), result)
        return result

    def _of(self, instruction: Instruction) -> tuple[Listener, ...]:
        if instruction not in self._watching:
            self._watching[instruction] = tuple(each for each in self._listeners if each.watches(instruction))
        return self._watching[instruction]

    def _plan(self, part: Part) -> list[Step]:
        if part.is_resumption:
            return []
        everything = [*part.phis, *(step[0] for step in part.steps), part.last]
        unasked = [each for each in dict.fromkeys(everything) if each not in self._watching]
        self._watching.update(dict.fromkeys(unasked, ()))
        for listener in self._listeners:
            for instruction in filter(listener.watches, unasked):
                self._watching[instruction] += (listener,)
        watched = set(filter(self._watching.get, everything))
        if not watched:
            if part.fused is None:
                part.fused = fuse(part.steps, watched)
            return part.fused
        steps: list[Step] = [
            (phi, self._showing_phi(phi), phi.index, fetching([phi.index]))
            for phi in part.phis
            if phi in watched
        ]
        is_told_later = isinstance(part.exit, parts.Enter | parts.BarrierWait)
        for instruction, operation, result, fetch in fuse(part.steps, watched):
            if instruction in watched and not (is_told_later and instruction is part.last):
                operation = self._showing(instruction, operation)
            steps.append((instruction, operation, result, fetch))
        if part.last in watched and not is_told_later and not (steps and steps[-1][0] is part.last):
            operand = getattr(part.exit, "condition", getattr(part.exit, "value", None))
            fetch = fetching([] if operand is None else [operand])
            steps.append((part.last, self._showing(part.last, lambda *_: None), part.last.index, fetch))
        return steps

    def _showing(self, instruction: Instruction, operation: Operation) -> Operation:
        if isinstance(operation, KeepingOldLanes):
            return KeepingOldLanes(self._showing(instruction, operation.inner))
        listeners = self._of(instruction)

        def showing(group: WorkGroup, *operands: LaneValue) -> LaneValue:
            result = operation(group, *operands)
            for listener in listeners:
                result = listener.computed(instruction, operands, result)
            return result

        return showing

    def _showing_phi(self, phi: Instruction) -> Operation:
        return lambda _, value: self.passed(phi, value)
