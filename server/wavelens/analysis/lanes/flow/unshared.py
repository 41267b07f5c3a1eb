"""A quick look for the values on which no evaluator could show that lanes agree.

They come from an atomic or from an unknown argument, by steps that each lane takes alone. Most branches of a
library test such a value, and working out its term would mean following every call behind it for nothing.
"""

from collections.abc import Iterable

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.instructions import Call, Instruction, Local


def from_atomics(facts: Facts) -> set[Local]:
    sources = facts.get(Uniformity).seeds.sources
    return _spread(
        each for each in sources if isinstance(each, Instruction) and each.opcode in ("atomicrmw", "cmpxchg")
    )


def from_atomics_or_arguments(facts: Facts) -> set[Local]:
    arguments = filter(facts.get(Uniformity).is_divergent, facts.function.arguments)
    return facts.get(from_atomics) | _spread(arguments)


def _spread(sources: Iterable[Local]) -> set[Local]:
    pending = list(sources)
    found = set(pending)
    for value in pending:
        for user in value.users:
            if user not in found and (not isinstance(user, Call) or _is_generic(user)):
                found.add(user)
                pending.append(user)
    return found


def _is_generic(call: Call) -> bool:
    """Any other callee may read other lanes."""
    return (called_intrinsic(call) or "").startswith("llvm.")
