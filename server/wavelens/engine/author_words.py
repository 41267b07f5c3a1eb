"""Puts a finding in the author's words: `stride_cm`, where the IR says `%8`."""

import re

from wavelens.analysis.author_names import SourceNames
from wavelens.analysis.facts import Facts
from wavelens.rules.rule import Finding, Rule, Severity

_NUMBERED_VALUE = re.compile(r"`%[0-9]")


def use_source_names(rule: Rule, finding: Finding, facts: Facts) -> None:
    """An error is about the IR's own text, and so is a rewrite that only shortens it."""
    if rule.severity is Severity.ERROR or (rule.severity is Severity.INFO and finding.fix):
        return

    def reworded(text: str) -> str:
        return facts.get(SourceNames).in_message(text) if _NUMBERED_VALUE.search(text) else text

    finding.message = reworded(finding.message)
    finding.notes = [note._replace(message=reworded(note.message)) for note in finding.notes]
