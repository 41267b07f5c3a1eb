"""Turns the chain from a divergent value to its source into a finding's notes."""

from wavelens.analysis.explain import Explanation
from wavelens.rules.rule import Note

_KEPT_AT_EACH_END = 4


def chain_notes(explanation: Explanation) -> list[Note]:
    notes = [Note(step.value.span, step.text) for step in explanation.steps]
    skipped = notes[_KEPT_AT_EACH_END:-_KEPT_AT_EACH_END]
    if len(skipped) > 2:
        gap = Note(skipped[0].span, f"{skipped[0].message}, and so on for {len(skipped) - 1} more steps")
        notes[_KEPT_AT_EACH_END:-_KEPT_AT_EACH_END] = [gap]
    return notes
