"""Runs a launch, one work-group after another."""

from collections.abc import Generator, Sequence
from time import perf_counter

import numpy as np

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.catalogue import check_call
from wavelens.ir.instructions import Call, Instruction
from wavelens.machine.binding import Binding, check_launch
from wavelens.machine.endings import Ending, Stop, not_modelled
from wavelens.machine.launch import Launch
from wavelens.machine.listener import Listener, listening_to
from wavelens.machine.observed_group import Hooks
from wavelens.machine.outcome import Outcome
from wavelens.machine.program import Program
from wavelens.machine.scheduler import Scheduler
from wavelens.machine.watching import Watchers
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.errors import NotModelled

_SLICE_SECONDS = 0.003
_STEPS_BETWEEN_CLOCK_READINGS = 100


def run(
    program: Program, launch: Launch, listeners: Sequence[Listener] = ()
) -> Generator[None, None, Outcome]:
    """Yields every few milliseconds. Raises LaunchError if the launch does not fit the function."""
    check_launch(program.facts.function, launch)
    group = WorkGroup(launch, _hooks_of(listeners), program.symbols.variable_at)
    watchers, outcome = Watchers(group, listeners), Outcome()
    try:
        binding = Binding(program, group)
        outcome.arrays, outcome.regions = binding.arrays, binding.regions
        for outcome.group in launch.groups():
            group.begin(outcome.group)
            yield from _run_group(program, group, watchers, outcome)
            outcome.groups_finished += 1
    except (Stop, NotModelled) as error:
        stop = error if isinstance(error, Stop) else not_modelled(str(error))
        outcome.ending, outcome.reason = stop.ending, stop.reason
        outcome.instruction = getattr(group, "instruction", None)
    except (TypeError, ValueError, LookupError, AttributeError):
        # An operation takes its operands' types on trust, since looking them up would slow every run.
        outcome.instruction = getattr(group, "instruction", None)
        if not _misfits_its_intrinsic(outcome.instruction):
            raise
        outcome.ending, outcome.reason = (
            Ending.NOT_MODELLED,
            "these are not the types that the intrinsic takes",
        )
    outcome.approximations = group.approximations
    return outcome


def _misfits_its_intrinsic(instruction: Instruction | None) -> bool:
    if not isinstance(instruction, Call) or (name := intrinsic_of(instruction)) is None:
        return False
    return check_call(name, instruction.type, instruction.signature.arguments) is not None


def _run_group(
    program: Program, group: WorkGroup, watchers: Watchers, outcome: Outcome
) -> Generator[None, None, None]:
    hooks, scheduler = group.hooks, None
    for hook in hooks.group_started:
        hook(group)
    try:
        arguments = list(group.arguments)
        for hook in hooks.argument_bound:
            arguments = list(map(hook, program.facts.function.arguments, arguments))
        scheduler = Scheduler(program, group, watchers, arguments)
        while not _run_slice(scheduler, group):
            yield
        outcome.returned, outcome.returned_lanes = scheduler.returned, scheduler.returned_lanes
    except Stop as stop:
        if scheduler and stop.ending in (Ending.NEVER_ENDS, Ending.STEP_LIMIT):
            outcome.standings = scheduler.standings()
            outcome.waits_on_guess = any(region.is_guessed for region in scheduler.awaited)
        raise
    finally:
        outcome.steps += group.steps
        for hook in hooks.group_ended:
            hook()
    yield


def _run_slice(scheduler: Scheduler, group: WorkGroup) -> bool:
    """Returns whether the group has ended."""
    limit, deadline = group.launch.max_steps, perf_counter() + _SLICE_SECONDS
    # NumPy's error state belongs to the thread, so it must not be held across a `yield`.
    with np.errstate(all="ignore"):
        while not scheduler.advance(min(limit, group.steps + _STEPS_BETWEEN_CLOCK_READINGS)):
            if group.steps >= limit:
                raise Stop(Ending.STEP_LIMIT, f"a work-group was still running after {limit:,} steps")
            if perf_counter() > deadline:
                return False
    return True


def _hooks_of(listeners: Sequence[Listener]) -> Hooks:
    return Hooks(*([getattr(each, name) for each in listening_to(name, listeners)] for name in Hooks._fields))
