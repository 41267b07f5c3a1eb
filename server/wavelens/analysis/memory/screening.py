"""Decides quickly that a function has no finding on its accesses, which keeps an edit quick.

Triton turns one `tl.store` into up to hundreds of stores with one layout, so the first few stand for all.
"""

from collections import Counter

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import Lanes, library_function
from wavelens.analysis.launch import is_kernel
from wavelens.analysis.memory.accesses import accesses_of
from wavelens.analysis.memory.costs import authors_costs, authors_operations, costs_of_accesses
from wavelens.analysis.memory.judgement import is_uncoalesced
from wavelens.analysis.memory.narrow import narrow_sets
from wavelens.analysis.memory.triton import is_from_triton

_LANE_NUMBERS = ("workitem.id.x", "workitem.id.y", "workitem.id.z", "mbcnt.lo")
_COPIES_SAMPLED = 16


def may_have_findings(facts: Facts) -> bool:
    return _knows_its_lanes(facts) and not (facts.get(is_from_triton) and _has_clean_sample(facts))


def _knows_its_lanes(facts: Facts) -> bool:
    """Most functions of a library cannot tell their lanes apart."""
    if facts.target.processor is None:
        return False
    for name, calls in facts.function.callees.items():
        if not name or name.startswith("llvm."):
            if intrinsic_of(calls[0]) in _LANE_NUMBERS:
                return True
        elif library_function(name) or is_kernel(facts.function):
            return True
    return False


def _has_clean_sample(facts: Facts) -> bool:
    """False too if there are too few copies to be worth sampling."""
    operations, sample = facts.get(authors_operations), []
    copies: Counter[str | None] = Counter()
    for instruction, operation in operations:
        place = instruction.attachments.get("dbg")
        copies[place] += 1
        if place is None or copies[place] <= _COPIES_SAMPLED:
            sample.append((instruction, operation))
    if len(sample) == len(operations):
        return False
    costs = costs_of_accesses(accesses_of(sample, facts), facts)
    trial = facts.supposing(Lanes, facts.get(Lanes)).supposing(authors_costs, costs)
    return not (any(is_uncoalesced(each, trial) for each in costs) or any(narrow_sets(trial)))
