"""The LDS variables that llc allocates for a function."""

from collections.abc import Iterator

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.amdgpu.conventions import KERNELS, convention_name, system_of
from wavelens.analysis.call_graph import reachable_from, summary_of
from wavelens.analysis.facts import Facts, ModuleView
from wavelens.analysis.kept_code import is_kept
from wavelens.ir.instructions import Instruction
from wavelens.ir.locating import globals_named

Sizes = dict[str, int]
"""Bytes, by the variable's name."""


def globals_used(facts: Facts) -> dict[str, list[Instruction]]:
    """For `facts.get`, so that the function is searched once."""
    return globals_named(facts.function)


def lds_reached(facts: Facts) -> Iterator[tuple[Instruction, Sizes]]:
    """The instructions that name a variable, or for a kernel call a function that leads to some."""
    function = facts.function
    if convention_name(function.calling_convention) in KERNELS:
        yield from _lds_named(facts)
        for name, calls in function.callees.items():
            reached = facts.ask(_lds_below, name) if name and not name.startswith("llvm.") else None
            if reached and is_kept(calls[0], facts):
                yield calls[0], reached
    else:
        # Outside HSA and PAL, a shader's external variables are placed by the driver's linker.
        is_linked_later = system_of(facts.target.triple) in ("mesa3d", "")
        yield from _lds_named(facts, skips_external=is_linked_later)


def _lds_named(facts: Facts, skips_external: bool = False) -> Iterator[tuple[Instruction, Sizes]]:
    scope = facts.function.scope
    for name, users in facts.get(globals_used).items():
        variable = scope.variable(name)
        if not variable or variable.address_space != AddressSpace.LDS or variable.is_constant:
            continue
        if skips_external and variable.linkage == "external":
            continue
        size = scope.data_layout.alloc_size(variable.value_type)
        if size and (user := next((each for each in users if is_kept(each, facts)), None)):
            yield user, {name: size}


def _own_lds(facts: Facts) -> Sizes:
    return {name: size for _, sizes in _lds_named(facts) for name, size in sizes.items()}


def _lds_below(module: ModuleView, callee: str) -> Sizes:
    """The variables that a function names, itself or through its callees."""
    summaries = (module.ask(summary_of, _own_lds, name) for name in module.ask(reachable_from, callee))
    return {name: size for sizes in summaries if sizes for name, size in sizes.items()}
