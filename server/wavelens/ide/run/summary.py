"""Says what ran, what was guessed, and how it ended. Code stands in backticks."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from wavelens.analysis.author_names import SourceNames
from wavelens.engine.execution import Execution
from wavelens.ide.lines import document_span
from wavelens.ide.summary import counted
from wavelens.ir.instructions import Instruction
from wavelens.machine.events import Use
from wavelens.machine.requests import spelled

_MOST_LISTED = 8
_USES = {
    Use.ADDRESS: "takes an address from",
    Use.BRANCH: "branches on",
    Use.GLOBAL_STORE: "stores",
    Use.BUFFER_SIZE: "takes a buffer's size from",
    Use.RETURN: "returns",
}


def headline(execution: Execution) -> str:
    """Short enough for a code lens."""
    outcome = execution.outcome
    if not outcome.is_finished:
        return f"stopped{_on_line(outcome.instruction)}: {outcome.reason}".replace("`", "")
    basis = " on guessed arguments" if execution.launch.guessed else ""
    found = counted(len(execution.results), "finding") if execution.results else "no findings"
    return f"ran {counted(outcome.groups_finished, 'work-group')}{basis}, {found}"


def sentences(execution: Execution) -> list[str]:
    return [*ending(execution), *reservations(execution)]


def ending(execution: Execution) -> list[str]:
    """The first sentence says how it ended. For a launch that did not end, the rest say where waves stand."""
    launch, outcome, function = execution.launch, execution.outcome, execution.facts.function
    if outcome.is_finished:
        groups = counted(launch.group_count, "work-group")
        if launch.only_group:
            groups = f"work-group {spelled(launch.only_group, 0)}"
        reached = sum(block in execution.recorder.blocks for block in function.blocks)
        return [
            f"Ran `@{function.name}`: {groups} of {counted(launch.work_items, 'work-item')}, "
            f"{counted(outcome.steps, 'step')}, {reached:,} of {counted(len(function.blocks), 'block')}."
        ]
    where = f" in work-group {spelled(outcome.group, 0)}" if launch.group_count > 1 else ""
    reason = "it waits for memory whose contents are not known" if outcome.waits_on_guess else outcome.reason
    lines = [f"`@{function.name}` stopped{_on_line(outcome.instruction)}{where}: {reason}."]
    for waves, instruction, doing in outcome.standings:
        lines.append(f"{waves_text(waves).capitalize()}: {doing}{_on_line(instruction)}.")
    return lines


def guesses(execution: Execution) -> Iterator[str]:
    launch, facts = execution.launch, execution.facts
    names = facts.get(SourceNames)
    arguments = []
    for place in sorted(launch.guessed):
        value, name = launch.arguments[place], names.text(facts.function.arguments[place])
        arguments.append(f"`{name}` = {value}" if isinstance(value, int | float) else f"`{name}`")
    if arguments:
        yield f"Guessed {_listed(arguments)}."
    if launch.is_shape_guessed:
        yield f"Guessed the work-group's shape: {spelled(launch.shape, 1)}."
    if facts.target.wave_size is None:
        yield f"Guessed the wave size: {launch.wave_size}."


def reservations(execution: Execution) -> Iterator[str]:
    """What the result rests on, or may differ in from a GPU's."""
    yield from guesses(execution)
    for source, cause, user, use in execution.doubts[:_MOST_LISTED]:
        if user and use:
            yield f"Line {_line(user)} {_USES[use]} an undefined value, from {cause}{_on_line(source)}."
        else:
            yield f"Undefined behaviour{_on_line(source)}: {cause}."
    if approximations := sorted(execution.outcome.approximations):
        yield f"A GPU's last bits may differ in {_listed([f'`{each}`' for each in approximations])}."


def waves_text(waves: Sequence[int]) -> str:
    """Such as `waves 0-2, 5`."""
    runs = [[wave for _, wave in run] for _, run in groupby(enumerate(waves), lambda pair: pair[1] - pair[0])]
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"{'waves' if len(waves) > 1 else 'wave'} {ranges}"


def _listed(items: Sequence[str]) -> str:
    left_out = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (f" and {left_out} more" if left_out > 0 else "")


def _line(instruction: Instruction) -> int:
    return document_span(instruction).line + 1


def _on_line(instruction: Instruction | None) -> str:
    return f" on line {_line(instruction)}" if instruction else ""
