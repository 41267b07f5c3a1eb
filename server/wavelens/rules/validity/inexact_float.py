from collections.abc import Iterator

from wavelens.amdgpu.processors import processor_of_triple
from wavelens.ir import traits
from wavelens.ir.slips.screening import slips_in
from wavelens.ir.slips.slip import Topic
from wavelens.rewrite.plan import Fix, Plan
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.text.span import SegmentEdit


@segment_check(Severity.ERROR, for_any_target=True, needs=[traits.SLIP])
def inexact_float(facts: SegmentFacts) -> Iterator[Finding]:
    """A decimal is not exactly a value of its type.

    LLVM 22 does not round `float 0.1`, and refuses the file. The fix writes the nearest value in a form that
    every version reads.

    GPUs: all, and files for other targets.

    Not when: the file comes from a later LLVM, which rounds: the triple names a GPU, or the decimal is in
    LLVM's own form, as `1.000000e-01`. With `llvm-version` set, `unreadable-syntax` decides.

    Before:
        @tenth = constant float 0.1

    After:
        @tenth = constant float 0x3FB99999A0000000
    """
    for slip in () if facts.llvm_version else slips_in(facts.outline, facts.scope, Topic.FLOAT):
        triple = facts.target.triple
        if slip.replacement and not (triple and processor_of_triple(triple)):
            plan = Plan(facts.scope, text_edits=[SegmentEdit(slip.span, slip.replacement)])
            remedy = f"write `{slip.replacement}`, or set `llvm-version` if yours is later"
            yield Finding(slip.span, f"{slip.message}; {remedy}", Fix(f"Write {slip.replacement}", plan))
