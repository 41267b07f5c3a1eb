"""Opens the launch that a user asks for, on the command line, in Python or in an editor."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.analysis.author_names import SourceNames
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import Convention, launch_of
from wavelens.analysis.memory.triton import is_from_triton
from wavelens.ir.instructions import Argument
from wavelens.machine.array_files import locate, read_array
from wavelens.machine.guess import guess_launch
from wavelens.machine.launch import MAX_STEPS, Buffer, Given, Launch, LaunchError, Triple
from wavelens.machine.requests import Request, Written, read_value
from wavelens.syntax.names import canonical
from wavelens.syntax.types import IntType

_TRITON_SCRATCH_POINTERS = 2
_MOST_NAMES_LISTED = 12


def with_files_located(request: Request, folder: Path | None, within: Sequence[Path] | None) -> Request:
    """Reads the values' text. Array files are looked for in `folder`, and must lie `within` any given."""

    def located(value: Written) -> Written:
        if isinstance(value, str):
            return located(read_value(value))
        if isinstance(value, tuple):
            return tuple(map(located, value))
        return locate(value, folder, within) if isinstance(value, Path) else value

    arguments = []
    for which, written in request.arguments:
        try:
            arguments.append((which, located(written)))
        except LaunchError as error:
            raise LaunchError(f"argument {which}: {error}") from None
    return replace(request, arguments=tuple(arguments))


def _with_arrays_read(value: Written) -> Given:
    assert not isinstance(value, str)
    if isinstance(value, tuple):
        return tuple(map(_with_arrays_read, value))
    return read_array(value) if isinstance(value, Path) else value


def open_launch(
    facts: Facts, request: Request, folder: Path | None = None, within: Sequence[Path] | None = None
) -> Launch:
    """What the request leaves out is guessed. Raises LaunchError.

    Pass `within` whenever the request comes from a file: see `with_files_located`.
    """
    function = facts.function
    chosen = {
        argument_called(which, facts): value
        for which, value in with_files_located(request, folder, within).arguments
    }
    # The scratch that Triton adds is as large as the kernel needs.
    given: dict[int, Given] = {
        each.index: Buffer() if each.users else None for each in hidden_arguments(facts)
    }
    for argument, value in chosen.items():
        given[argument.index] = _with_arrays_read(value)
        _hold_to_promises(argument, given[argument.index], facts)
    launch = guess_launch(facts, given)
    guessed = frozenset(place for place in launch.guessed if function.arguments[place].users)
    has_guessed_memory = any(not isinstance(launch.arguments[place], int | float) for place in guessed)
    x, y, z = request.group or (0, 0, 0)
    launch = replace(
        launch,
        grid=request.grid or (x + 1, y + 1, z + 1),
        only_group=request.group,
        guessed=guessed,
        elsewhere=launch.elsewhere if has_guessed_memory else None,
        max_steps=request.max_steps or (launch.max_steps if guessed else MAX_STEPS),
    )
    return _with_shape(launch, request.shape, facts) if request.shape else launch


def hidden_arguments(facts: Facts) -> list[Argument]:
    """The pointers to scratch memory that Triton adds after the author's own arguments."""
    function, recorded = facts.function, facts.target.kernel_names
    if recorded and recorded.function == function.name:
        return function.arguments[len(recorded.arguments) :]
    if launch_of(facts).convention is not Convention.KERNEL or not is_from_triton(facts):
        return []
    last = function.arguments[-_TRITON_SCRATCH_POINTERS:]
    while last and any(address_space_of(each.type) != AddressSpace.GLOBAL or each.users for each in last):
        del last[0]
    return last


def argument_called(which: str, facts: Facts) -> Argument:
    function, names = facts.function, facts.get(SourceNames)
    arguments = function.arguments
    if re.fullmatch("[0-9]{1,9}", which):
        if int(which) < len(arguments):
            return arguments[int(which)]
        raise LaunchError(
            f"@{function.name} has no argument {which}: it takes {len(arguments)}, counted from 0"
        )
    by_ir_name = function.values.get(canonical(which.removeprefix("%"))) if which.strip("%") else None
    found = by_ir_name if isinstance(by_ir_name, Argument) else names.argument_named(which)
    if found is None:
        known = ", ".join(names.text(each) for each in arguments[:_MOST_NAMES_LISTED]) or "none"
        more = ", ..." if len(arguments) > _MOST_NAMES_LISTED else ""
        raise LaunchError(f"@{function.name} has no argument `{which}`: it has {known}{more}")
    return found


def _hold_to_promises(argument: Argument, value: Given, facts: Facts) -> None:
    """Triton compiles a kernel for the arguments that it saw, and the IR does not say what it assumed."""
    about = facts.get(SourceNames).about(argument)
    subject = f"argument {argument.index} (`{about.name}`)"
    multiple = about.divisibility
    if isinstance(value, int) and isinstance(argument.type, IntType) and multiple and value % multiple:
        raise LaunchError(f"{subject} was compiled as a multiple of {multiple}, and {value} is not one")
    element = re.fullmatch(r"\*[a-z]+([0-9]+)\w*", about.type or "")
    item_bytes = getattr(value, "itemsize", 1)
    # An array of bytes may hold anything.
    if element and item_bytes not in (1, int(element[1]) // 8):
        dtype = getattr(value, "dtype", None)
        raise LaunchError(f"{subject} points to `{element[0][1:]}`, but the array holds {dtype}")


def _with_shape(launch: Launch, shape: Triple, facts: Facts) -> Launch:
    entry, spelled = launch_of(facts), ",".join(map(str, shape))
    work_items = shape[0] * shape[1] * shape[2]
    if entry.convention is not Convention.KERNEL:
        # A callable function or a shader runs as one wave, which a smaller shape leaves partly empty.
        return replace(launch, shape=shape) if work_items < launch.wave_size else launch
    if entry.required_size and entry.required_size != shape:
        required = ",".join(map(str, entry.required_size))
        raise LaunchError(f"@{facts.function.name} requires a work-group of {required}, not {spelled}")
    if entry.flat_limit and work_items > entry.flat_limit:
        raise LaunchError(
            f"@{facts.function.name} allows at most {entry.flat_limit} work-items, not {spelled}"
        )
    return replace(launch, shape=shape, is_shape_guessed=False)
