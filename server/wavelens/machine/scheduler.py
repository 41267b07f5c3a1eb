"""Runs one work-group: decides which lanes run which part next, and carries out each part's exit.

All waves start as one cohort, so that one NumPy operation serves them all. A cohort is split only when some
of its waves must wait for the others, at a barrier or in a loop that polls memory.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from wavelens.machine import parts
from wavelens.machine.cohort import Cohort, Frame, Hold, LoopProbe, contents_of
from wavelens.machine.endings import Ending, Stop, not_modelled
from wavelens.machine.events import Use
from wavelens.machine.lanes import bits_of, bits_where
from wavelens.machine.launch import MAX_CALL_DEPTH, Order
from wavelens.machine.memory.addresses import GLOBAL
from wavelens.machine.memory.regions import Region
from wavelens.machine.operations.stack import copy_for_callee
from wavelens.machine.operations.synchronisation import fence, is_library_barrier
from wavelens.machine.outcome import Standing
from wavelens.machine.parts import Edge, Part
from wavelens.machine.program import Program
from wavelens.machine.watching import Watchers
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.values import LaneValue, in_every_lane, merge

# A prime, so that in a nest of loops each has its turn at being probed.
_REPEATS_BETWEEN_PROBES = 61


class Scheduler:
    def __init__(self, program: Program, group: WorkGroup, watchers: Watchers, arguments: list[Any]) -> None:
        self.returned: LaneValue = None
        self.returned_lanes = 0
        self.awaited: set[Region] = set()
        """The regions that were polled in a loop in which nothing changed."""
        self._program = program
        self._group = group
        self._watchers = watchers
        self._alive = group.launched.bits
        code = program.code_of(program.facts.function.name)
        registers = [*arguments, *code.registers[len(arguments) :]]
        whole = Cohort([Frame(code, registers, {code.entry: self._alive}, ())], self._alive)
        self._cohorts = [whole] if group.launch.order is Order.TOGETHER else self._one_for_each_wave(whole)
        self._cohorts = [cohort for cohort in self._cohorts if cohort.bits]
        self._current: Cohort | None = None
        self._exits: dict[type, Callable[[Cohort, Frame, Part, Any, int], None]] = {
            parts.GoOn: self._go_on,
            parts.Jump: self._jump,
            parts.Branch: self._branch,
            parts.Switch: self._switch,
            parts.Return: self._return,
            parts.Enter: self._enter,
            parts.BarrierWait: self._wait,
            parts.Leave: self._leave,
        }

    def advance(self, until: int) -> bool:
        """Runs until the group has taken that many steps. Returns whether it has ended."""
        group, watchers = self._group, self._watchers
        while group.steps < until:
            cohort = self._current or self._choose()
            if cohort is None:
                return True
            frame = cohort.frames[-1]
            waiting = frame.waiting
            if not waiting:
                self._pop_frame(cohort)
                continue
            key, code, registers = min(waiting), frame.code, frame.registers
            part = code.parts.get(key) or code.part(key)
            if cohort.probe and self._is_stuck(cohort, part):
                continue
            bits = waiting.pop(key)
            if len(registers) < len(code.registers):
                registers += code.registers[len(registers) :]
            if bits != group.lanes.bits:
                group.activate(group.lane_sets.of(bits))
            group.callers, group.has_company = frame.callers, bool(waiting)
            if part.block:
                for hook in group.hooks.block_entered:
                    hook(part.block, group.lanes)
            for group.instruction, operation, result, fetch in watchers.steps_of(part):
                registers[result] = operation(group, *fetch(registers))
            group.steps += len(part.steps) + 1
            group.instruction = part.last
            self._exits[type(part.exit)](cohort, frame, part, part.exit, bits)
        return not self._alive

    def standings(self) -> list[Standing]:
        group, found = self._group, []
        for cohort in self._cohorts:
            placed = 0
            for frame in reversed(cohort.frames):
                for key, bits in sorted(frame.waiting.items()):
                    if lanes := bits & ~placed:
                        doing = Hold.NONE if placed else cohort.hold
                        found.append(
                            Standing(self._waves(lanes), frame.code.instruction_at(key), doing.value)
                        )
                        placed |= group.lane_sets.of(lanes).whole_waves
        if ended := group.launched.bits & ~group.lane_sets.of(self._alive).whole_waves:
            found.append(Standing(self._waves(ended), None, "ended"))
        return sorted(found, key=lambda standing: standing.waves)

    def _waves(self, bits: int) -> tuple[int, ...]:
        return tuple(np.flatnonzero(self._group.lane_sets.of(bits).waves).tolist())

    def _one_for_each_wave(self, whole: Cohort) -> list[Cohort]:
        group = self._group
        wave = (1 << group.wave_size) - 1
        cohorts = [whole.split_off(wave << first) for first in range(0, group.size, group.wave_size)]
        return cohorts if group.launch.order is Order.FIRST_TO_LAST else cohorts[::-1]

    def _choose(self) -> Cohort | None:
        group = self._group
        for cohort in self._cohorts:
            if cohort.hold is Hold.BARRIER:
                waiting = cohort.frames[-1].waiting
                if not group.barrier.passable(group.lane_sets.of(waiting[min(waiting)]).waves).any():
                    continue
            elif cohort.hold is Hold.MEMORY:
                if cohort.changes_seen == group.memory.changes:
                    continue
                group.memory.watchers -= 1
            cohort.hold = Hold.NONE
            self._current = cohort
            return cohort
        if self._cohorts:
            raise self._deadlock()
        return None

    def _deadlock(self) -> Stop:
        frame = self._cohorts[0].next_frame()
        self._group.instruction = frame.code.instruction_at(min(frame.waiting))
        is_global = any(region.space is GLOBAL.space and not region.is_guessed for region in self.awaited)
        if is_global and self._group.launch.grid != (1, 1, 1):
            return not_modelled("a wait for another work-group, since they run one after another here")
        return Stop(Ending.NEVER_ENDS, "it can never end")

    def _pop_frame(self, cohort: Cohort) -> None:
        frame = cohort.frames.pop()
        if cohort.probe and cohort.probe.frame is frame:
            self._end_probe(cohort)
        if not cohort.frames:
            self._cohorts.remove(cohort)
            self._current = None

    def _go_on(self, cohort: Cohort, frame: Frame, part: Part, exit: parts.GoOn, bits: int) -> None:
        frame.waiting[exit.key] = bits

    def _jump(self, cohort: Cohort, frame: Frame, part: Part, exit: parts.Jump, bits: int) -> None:
        self._follow(cohort, frame, exit.edge, bits, has_company=bool(frame.waiting))

    def _branch(self, cohort: Cohort, frame: Frame, part: Part, exit: parts.Branch, bits: int) -> None:
        group = self._group
        taken = bits_where(bits, group.used(Use.BRANCH, frame.registers[exit.condition], group.lanes))
        has_company = bool(frame.waiting) or taken not in (0, bits)
        if taken:
            self._follow(cohort, frame, exit.if_true, taken, has_company)
        if taken != bits:
            self._follow(cohort, frame, exit.if_false, bits ^ taken, has_company)

    def _switch(self, cohort: Cohort, frame: Frame, part: Part, exit: parts.Switch, bits: int) -> None:
        group = self._group
        condition = group.used(Use.BRANCH, frame.registers[exit.condition], group.lanes)
        left = bits
        for case, edge in exit.cases:
            if taken := bits_where(left, condition == case):
                self._follow(cohort, frame, edge, taken, bool(frame.waiting) or taken != bits)
                left ^= taken
                if not left:
                    return
        self._follow(cohort, frame, exit.default, left, bool(frame.waiting))

    def _follow(self, cohort: Cohort, frame: Frame, edge: Edge, bits: int, has_company: bool) -> None:
        """Sets the phis of the edge's target, all at once, and has the lanes wait there."""
        registers, earlier = frame.registers, frame.waiting.get(edge.key, 0)
        if edge.phis:
            values = edge.incoming(registers)
            if earlier or (has_company and edge.leads_into_cycle):
                mask = self._group.lane_sets.of(bits).mask
                values = [
                    _merged(mask, new, registers[phi]) for phi, new in zip(edge.phis, values, strict=True)
                ]
            for phi, value in zip(edge.phis, values, strict=True):
                registers[phi] = value
        frame.waiting[edge.key] = earlier | bits
        if edge.repeats is not None:
            cohort.repeats += 1
            if cohort.repeats % _REPEATS_BETWEEN_PROBES == 0 and cohort.probe is None:
                cohort.probe = LoopProbe(frame, edge.repeats, edge.key)
                self._group.memory.watchers += 1
                self._group.polled.clear()

    def _is_stuck(self, cohort: Cohort, part: Part) -> bool:
        """Follows a probe through one pass. Returns whether the cohort has to give way to the others."""
        probe, group = cohort.probe, self._group
        if probe is None or cohort.frames[-1] is not probe.frame:
            return False
        if part.key not in probe.keys:
            self._end_probe(cohort)
        if part.key != probe.header:
            return False
        lanes = group.lane_sets.of(probe.frame.waiting[part.key])
        phis = [contents_of(probe.frame.registers[phi.index], lanes) for phi in part.phis]
        state = lanes.bits, group.memory.changes, phis
        if probe.state is None:
            probe.state = state
            return False
        self._end_probe(cohort)
        if state == probe.state:
            cohort.hold, cohort.changes_seen = Hold.MEMORY, group.memory.changes
            group.memory.watchers += 1
            self.awaited |= group.polled
        elif not group.polled:
            return False
        # The loop may wait for a wave that stands elsewhere, so all others get a turn before it goes on.
        self._set_aside(cohort, ~lanes.whole_waves)
        self._cohorts.remove(cohort)
        self._cohorts.append(cohort)
        self._current = None
        return True

    def _end_probe(self, cohort: Cohort) -> None:
        cohort.probe = None
        self._group.memory.watchers -= 1

    def _set_aside(self, cohort: Cohort, bits: int) -> None:
        if cohort.bits & bits:
            self._cohorts.insert(self._cohorts.index(cohort) + 1, cohort.split_off(bits))

    def _wait(self, cohort: Cohort, frame: Frame, part: Part, exit: parts.BarrierWait, bits: int) -> None:
        group = self._group
        lanes = group.lanes
        passing = group.barrier.passable(lanes.waves)
        is_alone = len(self._cohorts) == 1
        # Among several cohorts, the last to arrive does not run on, so that they keep their order.
        if passing.tobytes() == lanes.waves.tobytes() and (is_alone or part.is_resumption):
            group.barrier.let_pass(lanes.waves)
            for hook in group.hooks.barrier_passed:
                hook(part.last, lanes)
            if is_library_barrier(part.last):
                fence(group)
            self._watchers.passed(part.last, None)
            frame.waiting[exit.then] = frame.waiting.get(exit.then, 0) | bits
            return
        frame.waiting[part.key | 1] = bits
        if cohort.probe:
            self._end_probe(cohort)
        held = lanes.waves & ~passing
        if held.any():
            self._set_aside(cohort, ~bits_of(np.repeat(held, group.wave_size)))
        cohort.hold = Hold.BARRIER
        self._current = None

    def _enter(self, cohort: Cohort, frame: Frame, part: Part, exit: parts.Enter, bits: int) -> None:
        group = self._group
        if len(cohort.frames) == MAX_CALL_DEPTH:
            raise Stop(Ending.MEMORY_LIMIT, f"its calls go more than {MAX_CALL_DEPTH} deep")
        name = exit.callee
        if isinstance(name, int):
            pointers = in_every_lane(group.used(Use.ADDRESS, frame.registers[name], group.lanes), group.size)
            first = pointers[group.lanes.indices[0]]
            if int(first) not in self._program.symbols.functions:
                raise Stop(Ending.NOT_MODELLED, "it calls through a pointer that leads to no function")
            name = self._program.symbols.functions[int(first)]
            if others := bits_where(bits, pointers != first):
                frame.waiting[part.key | 1] = others
                bits ^= others
                group.activate(group.lane_sets.of(bits))
        code = self._program.code_of(name)
        arguments = [
            copy_for_callee(group, place, value) if exit.is_by_value[place] else value
            for place, value in enumerate(exit.arguments(frame.registers))
        ]
        expected = [argument.type for argument in code.function.arguments]
        if [argument.type for argument in exit.call.arguments] != expected:
            raise Stop(Ending.NOT_MODELLED, f"the arguments of this call are not those of `@{name}`")
        declared = code.function.prototype.type
        if declared is None or declared.result != exit.call.type:
            raise Stop(Ending.NOT_MODELLED, f"the result type of this call is not that of `@{name}`")
        frame.waiting[exit.then] = frame.waiting.get(exit.then, 0) | bits
        registers = [*arguments, *code.registers[len(arguments) :]]
        cohort.frames.append(Frame(code, registers, {code.entry: bits}, (*frame.callers, exit.call)))

    def _return(self, cohort: Cohort, frame: Frame, part: Part, exit: parts.Return, bits: int) -> None:
        group = self._group
        value = None if exit.value is None else frame.registers[exit.value]
        if frame.callers:
            call, outer = frame.callers[-1], cohort.frames[-2]
            value = self._watchers.passed(call, value)
            is_only_caller = not frame.waiting and list(outer.waiting.values()) == [bits]
            old = None if is_only_caller else outer.registers[call.index]
            outer.registers[call.index] = _merged(group.lanes.mask, value, old)
            return
        if value is not None:
            group.report_marks(Use.RETURN, value, group.lanes)
            self.returned = _merged(group.lanes.mask, value, self.returned)
        self.returned_lanes |= bits
        self._retire(cohort, bits)

    def _leave(self, cohort: Cohort, frame: Frame, part: Part, exit: parts.Leave, bits: int) -> None:
        group, staying = self._group, 0
        if exit.condition is not None:
            staying = bits_where(bits, group.used(Use.BRANCH, frame.registers[exit.condition], group.lanes))
        if staying:
            frame.waiting[exit.then] = staying
        self._retire(cohort, bits ^ staying)

    def _retire(self, cohort: Cohort, bits: int) -> None:
        group = self._group
        cohort.drop(bits)
        self._alive &= ~bits
        live = group.lane_sets.of(self._alive).waves
        ended = group.barrier.live & ~live
        if ended.any():
            group.barrier.live = live
            for hook in group.hooks.waves_ended:
                hook(ended)


def _merged(mask: Any, new: LaneValue, old: LaneValue) -> LaneValue:
    return new if old is None else merge(mask, new, old)
