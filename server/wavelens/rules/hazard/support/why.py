"""Turns the chain from a divergent value to its source into a finding's notes."""

from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.explain import explain, explain_use
from wavelens.ir.instructions import Local, Operand
from wavelens.rules.rule import Note

_KEPT_AT_EACH_END = 4
# Thousands of warnings, each at the end of a chain of thousands, would take quadratic time.
_MAX_STEPS_PER_FUNCTION = 20_000


class _Effort:
    """How many steps the chains of one function have had so far."""

    def __init__(self, facts: Facts) -> None:
        self.steps = 0


def chain_notes(facts: Facts, subject: Operand | Local) -> list[Note]:
    effort = facts.get(_Effort)
    if effort.steps > _MAX_STEPS_PER_FUNCTION:
        return []
    steps = (explain_use(facts, subject) if isinstance(subject, Operand) else explain(facts, subject)).steps
    effort.steps += len(steps)
    skipped = len(steps) - 2 * _KEPT_AT_EACH_END - 1
    if skipped > 1:
        gap = steps[_KEPT_AT_EACH_END]
        gap = gap._replace(text=f"{gap.text}, and so on for {skipped} more steps")
        steps = (*steps[:_KEPT_AT_EACH_END], gap, *steps[-_KEPT_AT_EACH_END:])
    return [Note(step.value.span, step.text) for step in steps]
