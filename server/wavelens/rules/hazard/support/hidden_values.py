"""The words and the fix for a value that is uniform without LLVM knowing it.

Two rules can lead to one such value. They offer the very same fix, so that fix-all reads it only once.
"""

from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import Lanes
from wavelens.analysis.registers.hidden import hidden_uniforms
from wavelens.ir.instructions import Instruction
from wavelens.rewrite.plan import Fix
from wavelens.rules.hazard.support.first_lane import read_first_lane_after


def hidden_fact(value: Instruction, facts: Facts) -> str:
    launch = "" if facts.get(Lanes).layout.shape else " in the usual launch"
    return f"`{value.text}` is the same in every lane{launch}"


def revealing_fixes(facts: Facts) -> dict[Instruction, Fix | None]:
    """Planned once, since an unrolled loop can have hundreds of accesses with one cause."""
    return {value: _fix(value, facts) for value in facts.get(hidden_uniforms)}


def _fix(value: Instruction, facts: Facts) -> Fix | None:
    rewrite = read_first_lane_after(value, facts)
    risk = (
        "the read has a cost of its own" if facts.get(Lanes).layout.shape else "right only with whole waves"
    )
    return rewrite.fix(f"Pass {value.text} through readfirstlane", unsafe=risk) if rewrite else None
