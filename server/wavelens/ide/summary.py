"""One line about a function: its target, what chose it, and how much of it is divergent."""

from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or f'{singular}s'}"


def summary_of(facts: Facts) -> str:
    target = facts.target
    if not target.is_amdgpu:
        return str(target)
    uniformity = facts.get(Uniformity)
    parts = [
        f"{target} ({target.provenance})" if target.provenance else str(target),
        f"{len(uniformity.divergent_values):,} of {counted(len(facts.function.values), 'value')} divergent",
    ]
    if branches := len(uniformity.divergent_branches):
        parts.append(counted(branches, "divergent branch", "divergent branches"))
    return " · ".join(parts)
