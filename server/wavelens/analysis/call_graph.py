"""Who calls whom. These are questions for `Facts.ask`, and names have no `@`."""

from collections.abc import Callable
from typing import TypeVar

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.analysis.facts import Facts, ModuleView, structural
from wavelens.ir.instructions import Call

_Summary = TypeVar("_Summary")


def summary_of(module: ModuleView, summarise: Callable[[Facts], _Summary], name: str) -> _Summary | None:
    """What `summarise` makes of one function by itself. None unless the module defines the function."""
    facts = module.facts_of(name)
    return facts.get(summarise) if facts else None


@structural
def intrinsics_called(facts: Facts) -> frozenset[str]:
    """By the names that `called_intrinsic` gives. A large kernel has thousands of calls to a few of them."""
    return frozenset(filter(None, [called_intrinsic(calls[0]) for calls in facts.function.callees.values()]))


def direct_callees(facts: Facts) -> tuple[str, ...]:
    """In source order, without intrinsics. Some may only be declared."""
    return tuple(name for name in facts.function.callees if name and not name.startswith("llvm."))


def calls_to_definitions(facts: Facts) -> dict[str, list[Call]]:
    """The function's calls to functions that the module defines, by callee."""
    calls: dict[str, list[Call]] = {}
    for call in facts.function.calls:
        name = call.callee_name
        if name and not name.startswith("llvm.") and (callee := call.prototype) and not callee.is_declaration:
            calls.setdefault(name, []).append(call)
    return calls


def reachable_from(module: ModuleView, name: str) -> tuple[str, ...]:
    """The function itself, then all that it may call directly or through others, nearest first."""
    found = {name: None}
    pending = [name]
    for caller in pending:
        for callee in module.ask(summary_of, direct_callees, caller) or ():
            if callee not in found:
                found[callee] = None
                pending.append(callee)
    return tuple(found)


def path_to(module: ModuleView, test: Callable[[Facts], bool], name: str) -> tuple[str, ...] | None:
    """A shortest chain of calls from the function to one that passes the test, which may be itself."""
    callers: dict[str, str] = {name: name}
    pending = [name]
    for each in pending:
        if module.ask(summary_of, test, each):
            path = [each]
            while path[-1] != name:
                path.append(callers[path[-1]])
            return tuple(reversed(path))
        for callee in module.ask(summary_of, direct_callees, each) or ():
            if callee not in callers:
                callers[callee] = each
                pending.append(callee)
    return None
