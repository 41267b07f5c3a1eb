from collections.abc import Iterator

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.conventions import KERNELS, convention_name
from wavelens.analysis.call_graph import reachable_from, summary_of
from wavelens.analysis.facts import Facts, ModuleView
from wavelens.analysis.launch import ID_DIMENSIONS, launch_of
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.shared.selection import is_compiled

_INPUTS = (
    *(f"{kind}.id.{axis}" for kind in ("workitem", "workgroup") for axis in "xyz"),
    *("dispatch.ptr", "dispatch.id", "queue.ptr", "implicitarg.ptr"),
)
_DENIALS = {name: f"amdgpu-no-{name.replace('.', '-')}" for name in _INPUTS}
_ALWAYS_GIVEN_TO_KERNELS = ("workitem.id.x", "workgroup.id.x")


@function_check(Severity.WARNING, needs=_DENIALS.values())
def stale_attribute(facts: Facts) -> Iterator[Finding]:
    """A function reads an id or a pointer that its attributes say it never reads.

    The optimiser adds `"amdgpu-no-workitem-id-y"` and its like, so that the hardware need not set those
    registers up. If code is added or linked in afterwards, the attribute stays, and the read gets whatever
    the register held. Remove the attribute, from every caller too.

    GPUs: all.

    Not when: a kernel reads an x id, which it always gets, or an id that its required size makes zero. A
    direct read of the implicit arguments is left to `absent-implicit-arguments`.

    Example:
        define amdgpu_kernel void @row(ptr addrspace(1) %p) "amdgpu-no-workgroup-id-y" {
          %y = call i32 @llvm.amdgcn.workgroup.id.y()
          store i32 %y, ptr addrspace(1) %p
          ret void
        }
    """
    strings = facts.function.attributes.strings
    denied = {name for name, attribute in _DENIALS.items() if attribute in strings} if strings else None
    if not denied:
        return
    for calls in facts.function.callees.values():
        for name, reader in _denied_reads(calls[0], denied, facts):
            call = next((each for each in calls if is_compiled(each, facts)), None)
            if call and _matters(name, facts):
                denied.remove(name)
                subject = f"`@{reader}`, which it calls," if reader else "it"
                message = f'the function says `"{_DENIALS[name]}"`, yet {subject} reads `{name}`'
                yield Finding(call, f"{message}; llc need not set that value up, so remove the attribute")


def _denied_reads(call: Call, denied: set[str], facts: Facts) -> list[tuple[str, str | None]]:
    """Each with the function that reads it, or None if the call itself does."""
    name = call.callee_name
    if name is None or name.startswith("llvm."):
        read = intrinsic_of(call) or ""
        return [(read, None)] if read in denied and read != "implicitarg.ptr" else []
    callee = call.prototype
    if callee is None or callee.is_declaration:
        return []
    # A callee that makes the same promise gets the finding itself.
    promised = callee.attributes.strings
    open_to_doubt = {each for each in denied if _DENIALS[each] not in promised}
    below = facts.ask(_inputs_below, name) if open_to_doubt else {}
    return [(each, reader) for each, reader in below.items() if each in open_to_doubt]


def _matters(name: str, facts: Facts) -> bool:
    if name in _ALWAYS_GIVEN_TO_KERNELS and convention_name(facts.function.calling_convention) in KERNELS:
        return False
    return name not in ID_DIMENSIONS or facts.get(launch_of).highest_id(ID_DIMENSIONS[name]) > 0


def _own_inputs(facts: Facts) -> tuple[str, ...]:
    reads = (call for call in facts.function.calls if call.users)
    return tuple(dict.fromkeys(name for name in map(intrinsic_of, reads) if name and name in _DENIALS))


def _inputs_below(module: ModuleView, callee: str) -> dict[str, str]:
    """Each input that is read from this function down, with the nearest function to read it."""
    names = reversed(module.ask(reachable_from, callee))
    return {each: name for name in names for each in module.ask(summary_of, _own_inputs, name) or ()}
