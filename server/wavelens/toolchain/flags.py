"""The flags for compiling a module: its target from our own tables, and a RUN line's harmless choices."""

import re
from collections.abc import Iterator, Sequence

from wavelens.amdgpu.processors import find_processor
from wavelens.amdgpu.target import Origin, Target, is_amdgpu_triple
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import Convention, launch_of
from wavelens.ir.scope import Scope
from wavelens.syntax.run_lines import Command, read_run_lines
from wavelens.toolchain.errors import Remedy, ToolchainError
from wavelens.toolchain.harmless_flags import as_argument, is_harmless

FIRST_WITH_AMDGPU_TRIPLES = 23

_SYSTEMS = {"amdhsa": "amdgcn-amd-amdhsa", "amdpal": "amdgcn-amd-amdpal", "mesa3d": "amdgcn-mesa-mesa3d"}
_SHAPES_THE_CODE = re.compile(
    r"O[0-3]?|global-isel(?:-abort)?|new-reg-bank-select|amdhsa-code-object-version|amdgpu-.*"
)
_FEATURE = re.compile(r"[-+]?(?!wavefrontsize|help|cpuhelp)[a-z0-9][-a-z0-9.]*", re.IGNORECASE)


def flags_for(functions: Sequence[Facts], llc_version: int) -> list[str]:
    """For a module with at least one function. Raises ToolchainError if a GPU is unknown."""
    for facts in functions:
        if facts.target.processor is None:
            named = facts.target.cpu_name
            fault = f"is for `{named}`, which is no known GPU" if named else "names no GPU"
            raise ToolchainError(f"@{facts.function.name} {fault}", Remedy.CHOOSE_GPU)
    has_shader = any(facts.get(launch_of).convention is Convention.SHADER for facts in functions)
    targets = [facts.target for facts in functions]
    return flags_for_targets(functions[0].function.scope, targets, llc_version, has_shader)


def flags_for_targets(
    scope: Scope, targets: Sequence[Target], llc_version: int, has_shader: bool = False
) -> list[str]:
    # The flags are for the functions whose attributes leave the target open.
    target = next((each for each in targets if each.cpu_origin is not Origin.ATTRIBUTE), targets[0])
    flags = ["-o", "-"]
    if target.processor:
        flags.insert(0, f"-mcpu={target.processor}")
    if triple := _triple(scope.triple or "", target, has_shader, llc_version):
        flags.insert(0, f"-mtriple={triple}")
    if command := _llc_command(scope, target):
        flags += _chosen_by(command, target)
    # llc adds -mattr to every function, so it is only given if all of them agree.
    wants_64 = (
        each.wave_size_origin is not Origin.ATTRIBUTE and each.processor and each.processor.major >= 10
        for each in targets
    )
    if all(each.wave_size == 64 for each in targets) and any(wants_64):
        flags.append("-mattr=+wavefrontsize64")
    return flags


def _llc_command(scope: Scope, target: Target) -> Command | None:
    """Of the RUN lines that run llc, the first for this GPU, or else the first of all."""
    run_lines = read_run_lines(scope.module.document.directives)
    run_lines.sort(key=lambda each: each.number != target.run_line)
    commands = [each for run_line in run_lines for each in run_line.commands if each.tool == "llc"]
    return min(commands, key=lambda command: not _is_for(command, target), default=None)


def _is_for(command: Command, target: Target) -> bool:
    return all(find_processor(name) == target.processor for name in command.values("mcpu"))


def _chosen_by(command: Command, target: Target) -> Iterator[str]:
    for flag in command.flags:
        if _SHAPES_THE_CODE.fullmatch(flag.name) and is_harmless(flag, "llc"):
            yield as_argument(flag)
    # Features go with their own GPU. The wave size is left out, since the target has settled it.
    listed = ",".join(command.values("mattr")) if _is_for(command, target) else ""
    if features := list(filter(_FEATURE.fullmatch, listed.split(","))):
        yield f"-mattr={','.join(features)}"


def _triple(own: str, target: Target, has_shader: bool, llc_version: int) -> str | None:
    """None if llc can use the module's own."""
    if own.startswith("amdgcn") or (own.startswith("amdgpu") and llc_version >= FIRST_WITH_AMDGPU_TRIPLES):
        return None
    if triple := own if is_amdgpu_triple(own) else target.triple:
        return next((known for system, known in _SYSTEMS.items() if system in triple), "amdgcn--")
    return _SYSTEMS["amdpal" if has_shader else "amdhsa"]
