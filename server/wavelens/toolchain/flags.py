"""The flags for compiling a module. Each is spelled from our own tables, never from the file's text."""

from collections.abc import Sequence

from wavelens.amdgpu.target import Origin, is_amdgpu_triple
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import Convention, launch_of
from wavelens.toolchain.errors import ToolchainError

_SYSTEMS = {"amdhsa": "amdgcn-amd-amdhsa", "amdpal": "amdgcn-amd-amdpal", "mesa3d": "amdgcn-mesa-mesa3d"}
FIRST_WITH_AMDGPU_TRIPLES = 23


def flags_for(functions: Sequence[Facts], llc_version: int) -> list[str]:
    """For a module with at least one function. Raises ToolchainError if a GPU is unknown."""
    targets = [facts.target for facts in functions]
    for facts in functions:
        if facts.target.processor is None:
            named = facts.target.cpu_name
            fault = f"is for `{named}`, which is no known GPU" if named else "names no GPU"
            raise ToolchainError(
                f"@{facts.function.name} {fault}; choose one with --mcpu, the editor's picker "
                "or `; wavelens: mcpu=GPU`"
            )
    # The flags are for the functions whose attributes leave the target open.
    target = next((each for each in targets if each.cpu_origin is not Origin.ATTRIBUTE), targets[0])
    flags = [f"-mcpu={target.processor}", "-o", "-"]
    if triple := _triple(functions, llc_version):
        flags.insert(0, f"-mtriple={triple}")
    # llc adds -mattr to every function, so it is only given if all of them agree.
    wants_64 = (
        each.wave_size_origin is not Origin.ATTRIBUTE and each.processor and each.processor.major >= 10
        for each in targets
    )
    if all(each.wave_size == 64 for each in targets) and any(wants_64):
        flags.append("-mattr=+wavefrontsize64")
    return flags


def _triple(functions: Sequence[Facts], llc_version: int) -> str | None:
    """None if llc can use the module's own."""
    own = functions[0].function.scope.triple or ""
    if own.startswith("amdgcn") or (own.startswith("amdgpu") and llc_version >= FIRST_WITH_AMDGPU_TRIPLES):
        return None
    if triple := own if is_amdgpu_triple(own) else functions[0].target.triple:
        return next((known for system, known in _SYSTEMS.items() if system in triple), "amdgcn--")
    has_shader = any(facts.get(launch_of).convention is Convention.SHADER for facts in functions)
    return _SYSTEMS["amdpal" if has_shader else "amdhsa"]
