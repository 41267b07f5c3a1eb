"""Turns the slips of a segment into findings."""

from collections.abc import Iterator

from wavelens.ir.slips.screening import PlacedSlip, slips_in
from wavelens.ir.slips.slip import Topic
from wavelens.ir.versions import AFTER_PROBED
from wavelens.rewrite.plan import Fix, Plan
from wavelens.rules.rule import Finding, SegmentFacts
from wavelens.text.span import SegmentEdit


def slip_findings(facts: SegmentFacts, topic: Topic) -> Iterator[Finding]:
    for slip in slips_in(facts.outline, facts.scope, topic):
        if not slip.may_be_newer:
            yield Finding(slip.span, slip.message, _fix(slip, facts))
        elif facts.llvm_version and facts.llvm_version < AFTER_PROBED:
            yield Finding(slip.span, f"{slip.message} in LLVM {facts.llvm_version}, the chosen version")


def _fix(slip: PlacedSlip, facts: SegmentFacts) -> Fix | None:
    if slip.replacement is None:
        return None
    plan = Plan(facts.scope, text_edits=[SegmentEdit(slip.span, slip.replacement)])
    if slip.replacement:
        return Fix(f"Write {slip.replacement}", plan, risk="the word is a guess")
    return Fix("Remove the word", plan, risk="another word may have been meant")
